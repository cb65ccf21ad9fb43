//===- SizeDependence.cpp - Whether block sizes change a kernel's result --===//
//
// Walks a kernel at two choices of sizes side by side, and gives each value a `TileForm`. The
// result is kept if every access and branch depends only on positions, and the tiles hold the same
// active positions: all that a mask lets through, or with no mask exactly the same ones.
//
// Two things are taken on trust, as they are by whoever tunes a kernel for a GPU. What a loop or an
// atomic accumulates does not depend on how the positions are grouped, nor on lanes that are masked
// off. And arithmetic on a program's id that spans the same range only reorders the programs.
//
//===----------------------------------------------------------------------===//

#include "IndexTrace.h"
#include "TileForm.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"
#include "llvm/Support/FormatVariadic.h"

#include <set>

using namespace mlir;

namespace weft::cpu {
namespace {

constexpr const char *countsTiles = "this counts tiles, whose number depends on a size";

/// One thing in the reference and its counterpart in the candidate.
template <typename T>
struct Twins {
  T reference, candidate;
};
using Ops = Twins<Operation *>;
using Values = Twins<Value>;

Values operand(Ops ops, unsigned number) {
  return {ops.reference->getOperand(number), ops.candidate->getOperand(number)};
}
Values result(Ops ops, unsigned number) {
  return {ops.reference->getResult(number), ops.candidate->getResult(number)};
}
Twins<Block *> body(Ops ops, unsigned number) {
  return {&ops.reference->getRegion(number).front(), &ops.candidate->getRegion(number).front()};
}
Ops terminator(Twins<Block *> blocks) {
  return {blocks.reference->getTerminator(), blocks.candidate->getTerminator()};
}

/// Constants are left out, since Triton may have merged those that are equal at one size.
SmallVector<Operation *> listOps(Operation *root) {
  SmallVector<Operation *> ops;
  root->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (!op->hasTrait<OpTrait::ConstantLike>())
      ops.push_back(op);
  });
  return ops;
}

class Checker {
public:
  Checker(const SizedLaunch &reference, const SizedLaunch &candidate)
      : launches{reference, candidate}, traces{IndexTrace(reference), IndexTrace(candidate)},
        grid(tt::FuncOp(candidate.function)) {}

  std::vector<Obstacle> run() {
    Ops functions = {launches.reference.function, grid};
    if (!pairOps(functions))
      return std::move(obstacles);
    if (launches.reference.grid != launches.candidate.grid)
      varying.push_back(grid);
    Twins<Block *> entry = body(functions, 0);
    for (auto [before, after] :
         llvm::zip(entry.reference->getArguments(), entry.candidate->getArguments()))
      forms[after] =
          measure({before, after}, TileForm(), /*isConstant=*/after.getType().isInteger());
    visitBlock(entry.candidate);
    for (auto [op, count] : digits)
      if (count[0] != count[1] && llvm::is_contained(tileCounts, count))
        refuse(op, countsTiles);
    return std::move(obstacles);
  }

private:
  //===--- Obstacles ------------------------------------------------------===//

  void refuse(Operation *at, const Twine &reason, size_t axis = 0) {
    if (reported.emplace(at, axis).second)
      obstacles.push_back({at->getLoc(), reason.str()});
  }

  /// `form` is settled, and decides something that `at` does to memory.
  void requireIndependent(const TileForm &form, Operation *at, bool mayBePartial = false) {
    if (form.dependence)
      refuse(form.dependence.op, form.dependence.reason);
    if (!form.partialIn.empty() && !mayBePartial)
      refuse(at, "this uses a reduction over only some of the tiles");
    for (const TileAxis &axis : form.axes)
      if (axis.position && axis.position->driver && !axis.position->driver->isAncestor(at))
        refuse(at, "this uses what a loop has gathered in each lane of a tile");
  }

  void requireCoverage(const Position &position, Operation *at, size_t axis) {
    auto [driver, covered, bound, isConfined] = position;
    if (covered && (*covered)[0] == (*covered)[1])
      return;
    if (!bound)
      return refuse(at, "no mask ends the tiles here, so they must end exactly where the data does",
                    axis);
    if (!covered)
      return;
    if (*bound != Position::unknownBound && (*covered)[1] < *bound)
      return refuse(at,
                    llvm::formatv("the tiles hold {0} elements, but the mask here takes {1}",
                                  (*covered)[1], *bound),
                    axis);
    if (*bound == Position::unknownBound &&
        (!llvm::is_contained(varying, driver) || (*covered)[1] < (*covered)[0]))
      refuse(at, "the tiles must hold all that the mask here takes, which is not known in advance",
             axis);
  }

  //===--- Values ---------------------------------------------------------===//

  static bool areAlike(Value reference, Value candidate) {
    return getElementTypeOrSelf(reference) == getElementTypeOrSelf(candidate) &&
           tt::getShape(reference.getType()).size() == tt::getShape(candidate.getType()).size();
  }

  /// Whether the same ops use each other in the same way.
  bool pairOps(Ops functions) {
    DenseMap<Value, Value> partners;
    auto pair = [&](auto reference, auto candidate) {
      return llvm::all_of_zip(reference, candidate, [&](Value before, Value after) {
        partners[after] = before;
        return areAlike(before, after);
      });
    };
    auto isUsedAlike = [&](Value before, Value after) {
      return partners.lookup(after) == before ||
             (areAlike(before, after) && matchPattern(before, m_Constant()) &&
              matchPattern(after, m_Constant()));
    };
    auto haveSameArguments = [&](Region &before, Region &after) {
      return before.empty() == after.empty() && pair(before.getArguments(), after.getArguments());
    };
    // The last ops are the two returns, so lists of different lengths differ somewhere.
    for (auto [before, after] : llvm::zip(listOps(functions.reference), listOps(grid))) {
      if (before->getName() != after->getName() ||
          !pair(before->getResults(), after->getResults()) ||
          !llvm::all_of_zip(before->getOperands(), after->getOperands(), isUsedAlike) ||
          !llvm::all_of_zip(before->getRegions(), after->getRegions(), haveSameArguments) ||
          (!isa<tt::MakeRangeOp, tt::FuncOp>(after) &&
           before->getPropertiesAsAttribute() != after->getPropertiesAsAttribute())) {
        refuse(after, "the kernel's code differs here from one size to another");
        return false;
      }
      twins[after] = before;
    }
    return true;
  }

  TileForm formOf(Values values) {
    TileForm form(values.reference, values.candidate);
    Attribute before, after;
    if (!matchPattern(values.candidate, m_Constant(&after)) ||
        !matchPattern(values.reference, m_Constant(&before)))
      return forms.lookup(values.candidate);
    APInt x, y;
    auto element = [](Attribute all) {
      auto splat = dyn_cast<SplatElementsAttr>(all);
      return splat ? splat.getSplatValue<Attribute>() : all;
    };
    if (matchPattern(before, m_ConstantInt(&x)) && matchPattern(after, m_ConstantInt(&y)))
      setConstant(form, {x.getSExtValue(), y.getSExtValue()});
    else if (element(before) != element(after))
      form.depend(values.candidate.getDefiningOp(), "this constant is made from a size", false);
    return form;
  }
  TileForm settledOperand(Ops ops, unsigned number) {
    return formOf(operand(ops, number)).settled(ops.candidate);
  }

  static void setConstant(TileForm &form, Both value) {
    form.constant = value;
    form.skew = value[1] - value[0];
    form.rest = {value[1], value[1]};
    form.dependence = {};
  }

  Twins<IndexTrace::Range> rangesOf(Values values) const {
    return {traces.reference.rangeOf(values.reference), traces.candidate.rangeOf(values.candidate)};
  }

  /// Adds what the traces know of a scalar.
  TileForm measure(Values values, TileForm form, bool isConstant) {
    auto [before, after] = rangesOf(values);
    if (!before.isKnown() || !after.isKnown() || !values.candidate.getType().isInteger())
      return form;
    if (isConstant)
      setConstant(form, {before.least, after.least});
    else if (form.isPlain())
      form.rest = {after.least, after.most};
    return form;
  }

  /// `counter` times a factor that differs between the sizes.
  TileForm startOfTile(Values counter, Both factor, Operation *at) {
    TileForm form = formOf(counter);
    auto [before, after] = rangesOf(counter);
    TileForm start;
    start.driver = form.driver;
    start.rest = {0, 0};
    start.starts.push_back({factor, std::nullopt, form.driver});
    if (before.isKnown() && after.isKnown())
      start.starts.back().count = tileCounts.emplace_back(Both{before.most + 1, after.most + 1});
    if (before.least != 0 || after.least != 0 || !form.driver)
      start.depend(at, "this multiplies a size by something that does not count tiles from zero");
    return start;
  }

  TileForm multiply(Ops ops) {
    for (unsigned side : {0, 1}) {
      std::optional<Both> factor = formOf(operand(ops, side)).constant;
      Values other = operand(ops, 1 - side);
      if (factor && (*factor)[0] == (*factor)[1]) {
        TileForm form = formOf(other);
        form.scale((*factor)[0]);
        return form;
      }
      if (factor && !isa<TensorType>(other.candidate.getType()))
        return startOfTile(other, *factor, ops.candidate);
    }
    return combine(ops);
  }

  /// The first operand plus `sign` times the second.
  TileForm sum(Ops ops, int64_t sign) {
    TileForm form = formOf(operand(ops, 0)), other = formOf(operand(ops, 1));
    other.scale(sign);
    form.add(other, ops.candidate);
    return form;
  }

  /// Any op that works lane by lane.
  TileForm combine(Ops ops) {
    Values value = result(ops, 0);
    Operation *op = ops.candidate;
    TileForm form(value.reference, value.candidate);
    for (unsigned number = 0; number < op->getNumOperands(); ++number)
      form.mergePositions(settledOperand(ops, number), op);
    bool isMask = getElementTypeOrSelf(value.candidate).isInteger(1);
    for (TileAxis &axis : form.axes) {
      if (axis.position && isMask && !isa<arith::AndIOp>(op))
        axis.position->bound.reset();
      if (axis.position && isa<arith::RemSIOp, arith::RemUIOp, arith::MinSIOp, arith::MinUIOp,
                               arith::SelectOp, tt::LoadOp>(op))
        axis.position->isConfined = true;
    }
    return form;
  }

  /// Finds the bound in a mask such as `start + lane < n`.
  TileForm compare(Ops ops, arith::CmpIPredicate predicate) {
    using enum arith::CmpIPredicate;
    // The comparison is true where this is negative, or if `orEqual` zero.
    TileForm excess = sum(ops, -1);
    if (llvm::is_contained({sgt, sge, ugt, uge}, predicate))
      excess.scale(-1);
    bool orEqual = llvm::is_contained({sle, sge, ule, uge}, predicate);
    TileForm form = excess.settled(ops.candidate);
    form.rest.reset();
    auto isUsed = [](const TileAxis &axis) { return axis.position.has_value(); };
    bool isBound = predicate != eq && predicate != ne && llvm::count_if(form.axes, isUsed) == 1;
    for (auto [axis, open] : llvm::zip(form.axes, excess.axes)) {
      if (!axis.position)
        continue;
      axis.position->bound.reset();
      if (isBound && open.laneFactor > 0 && excess.rest && !open.position)
        axis.position->bound = llvm::divideCeilSigned(orEqual - (*excess.rest)[0], open.laneFactor);
      else if (isBound && open.laneFactor >= 0 && !(open.position && open.position->isConfined))
        axis.position->bound = Position::unknownBound;
    }
    // An early return for tiles past the end does nothing where there are none.
    auto [before, after] = rangesOf(result(ops, 0));
    if (predicate != eq && predicate != ne && before == after && after.isKnown() &&
        after.least == after.most)
      form.dependence = {};
    return form;
  }

  //===--- Shapes and reductions ------------------------------------------===//

  /// Axis `i` of the result is axis `sources[i]` of the operand, or is new if that is negative.
  TileForm moveAxes(Ops ops, unsigned number, TileForm form, ArrayRef<int64_t> sources) {
    Values value = result(ops, number);
    auto axes = TileForm(value.reference, value.candidate).axes;
    for (auto [axis, source] : llvm::zip_equal(axes, sources))
      if (source >= 0 && form.axes[source].size == axis.size)
        axis = form.axes[source];
    if (llvm::count_if(axes, std::mem_fn(&TileAxis::varies)) <
            llvm::count_if(form.axes, std::mem_fn(&TileAxis::varies)) ||
        (isa<tt::ReshapeOp>(ops.candidate) && llvm::any_of(llvm::zip(axes, sources), [](auto pair) {
           return std::get<0>(pair).varies() && std::get<1>(pair) < 0;
         })))
      form.depend(ops.candidate, "this moves elements along an axis whose size is open");
    form.axes = axes;
    return form;
  }

  /// An axis survives a reshape if it has the same size and the same number of elements before it.
  static SmallVector<int64_t> matchAxes(const TileForm &from, const TileForm &to) {
    auto extents = [](const TileForm &form) {
      SmallVector<std::pair<Both, Both>> list;
      Both before = {1, 1};
      for (const TileAxis &axis : form.axes) {
        list.emplace_back(before, axis.size);
        before = {before[0] * axis.size[0], before[1] * axis.size[1]};
      }
      return list;
    };
    auto sources = extents(from);
    return llvm::map_to_vector(extents(to), [&](auto extent) -> int64_t {
      auto *found = llvm::find(sources, extent);
      return found == sources.end() ? -1 : found - sources.begin();
    });
  }

  TileForm reshape(Ops ops, unsigned number) {
    Operation *op = ops.candidate;
    Values value = result(ops, number);
    TileForm form = formOf(operand(ops, 0)), shape(value.reference, value.candidate);
    if (isa<tt::JoinOp>(op)) {
      form = form.settled(op);
      form.mergePositions(settledOperand(ops, 1), op);
      form.rest = form.constant = std::nullopt;
    }
    SmallVector<int64_t> sources = matchAxes(form, shape);
    if (auto transpose = dyn_cast<tt::TransOp>(op))
      sources.assign(transpose.getOrder().begin(), transpose.getOrder().end());
    else if (isa<tt::BroadcastOp>(op))
      std::iota(sources.begin(), sources.end(), 0);
    return moveAxes(ops, number, form, sources);
  }

  /// Takes `axis` out of `form`, which `at` reduces along it.
  void reduceAlong(TileForm &form, TileAxis axis, size_t number, Operation *at) {
    if (!axis.varies())
      return;
    if (!axis.position)
      return form.depend(at, "this reduces as many elements as a size says", false);
    requireCoverage(*axis.position, at, number);
    if (Driver driver = axis.position->driver; driver && driver->isAncestor(at))
      form.partialIn.push_back(driver);
  }

  void visitReduction(Ops ops, unsigned axis) {
    Operation *op = ops.candidate;
    // `tl.sum(x)` flattens `x` first.
    if (auto flat = op->getOperand(0).getDefiningOp<tt::ReshapeOp>();
        flat && flat.getType().getRank() == 1 && isa<tt::ReduceOp>(op) &&
        op->getNumOperands() == 1) {
      TileForm whole = settledOperand({twins.lookup(flat), flat}, 0);
      for (auto [number, each] : llvm::enumerate(std::exchange(whole.axes, {})))
        reduceAlong(whole, each, number, op);
      whole.rest = whole.constant = std::nullopt;
      forms[op->getResult(0)] = whole;
      return;
    }
    TileForm form(operand(ops, 0).reference, operand(ops, 0).candidate);
    for (unsigned number = 0; number < op->getNumOperands(); ++number)
      form.mergePositions(settledOperand(ops, number), op);
    reduceAlong(form, form.axes[axis], axis, op);
    if (isa<tt::ReduceOp>(op))
      form.axes.erase(form.axes.begin() + axis);
    else if (cast<tt::ScanOp>(op).getReverse() && form.axes[axis].varies())
      form.depend(op, "this scans from the end of a tile");
    for (Value value : op->getResults())
      forms[value] = form;
  }

  TileForm multiplyMatrices(Ops ops) {
    TileForm form = settledOperand(ops, 2), left = settledOperand(ops, 0),
             right = settledOperand(ops, 1);
    size_t rows = form.axes.size() - 2, columns = rows + 1;
    TileForm depth, other;
    depth.axes = {std::exchange(left.axes[columns], {})};
    other.axes = {std::exchange(right.axes[rows], {})};
    depth.mergePositions(other, ops.candidate);
    form.inherit(depth);
    form.mergePositions(left, ops.candidate);
    form.mergePositions(right, ops.candidate);
    reduceAlong(form, depth.axes.front(), columns + 1, ops.candidate);
    form.rest = form.constant = std::nullopt;
    return form;
  }

  //===--- Memory ---------------------------------------------------------===//

  /// Returns the positions that the access touches, and what it reads there.
  TileForm visitAccess(Ops ops, Value mask, bool accumulates = false) {
    Operation *op = ops.candidate;
    TileForm touched = settledOperand(ops, 0);
    bool isLoad = isa<tt::LoadOp>(op);
    touched.rest.reset();
    for (TileAxis &axis : touched.axes)
      if (axis.position)
        axis.position->bound.reset();
    SmallVector<TileAxis, 2> addressed = touched.axes;
    if (mask)
      touched.mergePositions(settledOperand(ops, isLoad ? 1 : 2), op);
    requireIndependent(touched, op);
    for (auto [number, axis, address] : llvm::enumerate(touched.axes, addressed))
      if (axis.position && !(isLoad && (!address.position || address.position->isConfined)))
        requireCoverage(*axis.position, op, number);
    if (isLoad)
      return touched;

    TileForm stored = touched;
    stored.mergePositions(settledOperand(ops, 1), op);
    requireIndependent(stored, op, accumulates);
    for (Driver driver : varying)
      if (!touched.isDrivenBy(driver) && !llvm::is_contained(stored.partialIn, driver))
        refuse(op, "this is repeated for each tile, however many there are");
    for (auto [axis, written] : llvm::zip(stored.axes, touched.axes))
      if (axis.varies() && !written.position)
        refuse(op, "this is repeated for each lane of a tile");
    stored.depend(op, "what an atomic reads depends on the order of the tiles");
    return stored;
  }

  //===--- Control flow ---------------------------------------------------===//

  void requireSameChoice(Ops ops, unsigned number) {
    requireIndependent(settledOperand(ops, number), ops.candidate);
  }

  /// Merges the operands of `passer`, from `first` on, into `values`. Says whether any changed.
  bool pass(Ops passer, unsigned first, ValueRange values) {
    bool changed = false;
    for (auto [number, value] : llvm::enumerate(values)) {
      Values source = operand(passer, first + number);
      TileForm &form = passed.try_emplace(value, source.reference, source.candidate).first->second;
      auto summarise = [&] { return std::tuple(form.axes, form.dependence.op, form.partialIn); };
      auto before = summarise();
      form.mergePositions(settledOperand(passer, first + number), passer.candidate);
      changed |= before != summarise();
      forms[value] = form;
    }
    return changed;
  }

  void visitIf(Ops ops) {
    requireSameChoice(ops, 0);
    for (Region &region : ops.candidate->getRegions())
      if (!region.empty()) {
        visitBlock(&region.front());
        pass(terminator(body(ops, region.getRegionNumber())), 0, ops.candidate->getResults());
      }
  }

  void visitWhile(Ops ops, scf::WhileOp loop) {
    pass(ops, 0, loop.getBeforeArguments());
    do {
      visitBlock(loop.getBeforeBody());
      Ops test = terminator(body(ops, 0));
      requireSameChoice(test, 0);
      pass(test, 1, loop.getAfterArguments());
      pass(test, 1, loop.getResults());
      visitBlock(loop.getAfterBody());
    } while (pass(terminator(body(ops, 1)), 0, loop.getBeforeArguments()));
  }

  TileForm describeIndex(Ops ops, scf::ForOp loop) {
    Values index = {body(ops, 0).reference->getArgument(0), loop.getInductionVar()};
    TileForm lower = formOf(operand(ops, 0)), upper = settledOperand(ops, 1),
             step = formOf(operand(ops, 2));
    TileForm form = lower.settled(loop);
    form.rest = form.constant = std::nullopt;
    form.inherit(upper);
    form.driver = lower.driver == grid ? grid : loop;
    if (lower.isPlain() && upper.isPlain() && step.isPlain())
      return measure(index, form, /*isConstant=*/false);
    if (upper.dependence.isOnTile || !step.constant || !form.partialIn.empty())
      refuse(loop, "this loop's bounds depend on how the data is cut into tiles");

    auto [before, after] = rangesOf(index);
    if (lower.starts.size() == 1 && step.constant && before.isKnown() && after.isKnown()) {
      // The programs take turns at the tiles.
      TileStart &start = lower.starts.front();
      auto isWhole = [&](unsigned side) {
        return start.count && start.factor[side] > 0 &&
               (*step.constant)[side] == start.factor[side] * (*start.count)[side];
      };
      if (isWhole(0) && isWhole(1)) {
        start.count = {before.most / start.factor[0] + 1, after.most / start.factor[1] + 1};
        return lower;
      }
    } else if (lower.isPlain() && step.constant && step.skew != 0) {
      before = traces.reference.tripsOf(ops.reference), after = traces.candidate.tripsOf(loop);
      lower.starts.push_back({*step.constant, std::nullopt, loop});
      if (before.isKnown() && after.isKnown())
        lower.starts.back().count = {before.most, after.most};
      lower.constant.reset();
      lower.driver = loop;
      return lower;
    }
    form.depend(loop, countsTiles);
    return form;
  }

  void visitFor(Ops ops, scf::ForOp loop) {
    constexpr unsigned firstInit = 3;
    TileForm index = forms[loop.getInductionVar()] = describeIndex(ops, loop);
    bool isTiled = !index.isPlain() && index.driver == loop;
    if (isTiled)
      varying.push_back(loop);
    pass(ops, firstInit, loop.getRegionIterArgs());
    do {
      if (isTiled)
        for (Value carried : loop.getRegionIterArgs())
          forms[carried].partialIn.push_back(loop);
      visitBlock(loop.getBody());
    } while (pass(terminator(body(ops, 0)), 0, loop.getRegionIterArgs()));
    for (auto [value, carried] : llvm::zip(loop.getResults(), loop.getRegionIterArgs())) {
      TileForm &form = forms[value] = passed.lookup(carried);
      if (!index.isPlain() && !form.isDrivenBy(index.driver) &&
          !llvm::is_contained(form.partialIn, index.driver))
        form.depend(loop, countsTiles);
      llvm::erase(form.partialIn, loop);
    }
    if (!isTiled)
      return;
    varying.pop_back();
    if (!driving.contains(loop))
      refuse(loop, "a size sets the trips of this loop, which does not step through tiles");
  }

  //===--- Ops ------------------------------------------------------------===//

  TileForm describe(Ops ops) {
    Operation *op = ops.candidate;
    Values value = result(ops, 0);
    TileForm form(value.reference, value.candidate);
    if (auto range = dyn_cast<tt::MakeRangeOp>(op)) {
      int64_t start = range.getStartAttr().getInt();
      form.axes[0].laneFactor = form.axes[0].varies();
      form.skew = start - cast<tt::MakeRangeOp>(ops.reference).getStartAttr().getInt();
      form.rest = {start, form.axes[0].varies() ? start : start + form.axes[0].size[1] - 1};
      return form;
    }
    if (auto id = dyn_cast<tt::GetProgramIdOp>(op)) {
      form.driver = grid;
      if (auto axis = static_cast<size_t>(id.getAxis());
          launches.reference.grid[axis] != launches.candidate.grid[axis])
        form.depend(op, countsTiles);
      return form;
    }
    if (auto load = dyn_cast<tt::LoadOp>(op)) {
      visitAccess(ops, load.getMask());
      return combine(ops);
    }
    if (auto atomic = dyn_cast<tt::AtomicRMWOp>(op))
      return visitAccess(ops, atomic.getMask(),
                         atomic.getAtomicRmwOp() != tt::AtomicKind::Exchange);
    if (auto comparison = dyn_cast<arith::CmpIOp>(op))
      return compare(ops, comparison.getPredicate());
    if (isa<arith::AddIOp, arith::SubIOp, tt::AddPtrOp>(op))
      return sum(ops, isa<arith::SubIOp>(op) ? -1 : 1);
    if (isa<arith::MulIOp>(op))
      return multiply(ops);
    if (isa<arith::ExtSIOp, arith::ExtUIOp, arith::BitcastOp>(op) &&
        getElementTypeOrSelf(op->getOperand(0)).isInteger() &&
        getElementTypeOrSelf(value.candidate).isInteger())
      return formOf(operand(ops, 0));
    if (isa<tt::DotOp>(op))
      return multiplyMatrices(ops);
    if (isa<tt::SplatOp, tt::BroadcastOp, tt::ExpandDimsOp, tt::ReshapeOp, tt::TransOp, tt::JoinOp>(
            op))
      return reshape(ops, 0);

    bool movesLanes = !op->hasTrait<OpTrait::Elementwise>();
    if (!isMemoryEffectFree(op))
      refuse(op, "Weft cannot tell what this does at another size");
    for (unsigned number = 0; movesLanes && number < op->getNumOperands(); ++number) {
      TileForm source = settledOperand(ops, number);
      form.inherit(source);
      if (llvm::any_of(source.axes, std::mem_fn(&TileAxis::varies)))
        form.depend(op, "this moves elements within a tile whose size is open");
    }
    return movesLanes ? form : combine(ops);
  }

  void visitOp(Ops ops) {
    Operation *op = ops.candidate;
    if (auto loop = dyn_cast<scf::ForOp>(op))
      return visitFor(ops, loop);
    if (auto loop = dyn_cast<scf::WhileOp>(op))
      return visitWhile(ops, loop);
    if (isa<scf::IfOp>(op))
      return visitIf(ops);
    if (isa<tt::ReduceOp, tt::ScanOp>(op))
      return visitReduction(ops, op->getAttrOfType<IntegerAttr>("axis").getInt());
    if (auto store = dyn_cast<tt::StoreOp>(op))
      visitAccess(ops, store.getMask());
    if (isa<tt::SplitOp>(op))
      for (unsigned half : {0, 1})
        forms[op->getResult(half)] = reshape(ops, half);
    else if (op->getNumResults() > 1)
      refuse(op, "Weft cannot tell what this does at another size");
    if (op->getNumResults() != 1)
      return;

    bool isConstant = isPure(op) && !isa<tt::GetProgramIdOp>(op) &&
                      llvm::all_of(llvm::seq(op->getNumOperands()), [&](unsigned number) {
                        return formOf(operand(ops, number)).constant.has_value();
                      });
    auto [before, after] = rangesOf(result(ops, 0));
    isConstant &= before.isKnown() && after.isKnown() && op->getResult(0).getType().isInteger();
    TileForm form = isConstant ? TileForm() : describe(ops);
    // A program's id may be taken apart into the number of a tile and, say, that of a batch.
    if (isa<arith::DivSIOp, arith::RemSIOp, arith::AddIOp>(op) && after.isKnown() &&
        before == after && form.starts.empty() && form.skew == 0 &&
        std::exchange(form.dependence, {}) && after.least != after.most) {
      auto whole = rangesOf(operand(ops, 0));
      digits.emplace_back(op, Both{whole.reference.most + 1, whole.candidate.most + 1});
    }
    for (const TileAxis &axis : form.axes)
      if (axis.position)
        driving.insert(axis.position->driver);
    forms[op->getResult(0)] = measure(result(ops, 0), form, isConstant);
  }

  void visitBlock(Block *block) {
    for (Operation &op : *block)
      if (Operation *twin = twins.lookup(&op))
        visitOp({twin, &op});
  }

  Twins<SizedLaunch> launches;
  Twins<IndexTrace> traces;
  Driver grid;
  /// These are by the candidate's ops and values.
  DenseMap<Operation *, Operation *> twins;
  DenseMap<Value, TileForm> forms, passed;
  /// The drivers around the current op whose number of tiles depends on a size.
  SmallVector<Driver> varying;
  DenseSet<Driver> driving;
  /// Ops that take a part of a counter, with its count. One that counts only tiles has no other
  /// part.
  SmallVector<std::pair<Operation *, Both>> digits;
  SmallVector<Both> tileCounts;
  std::vector<Obstacle> obstacles;
  std::set<std::pair<Operation *, size_t>> reported;
};

} // namespace

std::vector<Obstacle> findSizeDependence(const SizedLaunch &reference,
                                         const SizedLaunch &candidate) {
  return Checker(reference, candidate).run();
}

} // namespace weft::cpu
