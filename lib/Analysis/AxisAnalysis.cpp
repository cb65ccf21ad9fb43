//===- AxisAnalysis.cpp - Along which axes of the tile each value varies --===//
//
// An optimistic fixed point: everything starts uniform, and lane positions spread through data
// flow, through the joins of divergent branches and out of divergent loops.
//
// A load is the delicate case. `a[row]` under `row < m && col < n` varies along y alone, provided
// that its mask can do without x. It can when "some lane along x is active" is a scalar that is
// cheap to compute; `Activity::project` decides that.
//
//===----------------------------------------------------------------------===//

#include "weft/Analysis/AxisAnalysis.h"
#include "weft/Analysis/Conditions.h"

#include "weft/Analysis/Cost.h"
#include "weft/Analysis/Spaces.h"

#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace weft::simt {

/// A reduction over some bits of the rank removes the axes that those bits cover.
static AxisSet getAxesAfter(ReduceOp reduce, AxisSet before, const TileShape &tile) {
  uint32_t ranks = 0;
  for (int32_t bit : reduce.getBits())
    ranks |= 1U << bit;
  for (Axis axis : {AxisX, AxisY}) {
    uint32_t combined = ranks % tile[axis];
    if (combined == tile[axis] - 1 && !reduce.getPrefix())
      before &= ~axisBit(axis);
    else if (combined)
      before |= axisBit(axis);
    ranks /= tile[axis];
  }
  return before;
}

AxisSet Activity::getAxes() const {
  AxisSet all = 0;
  for (const Conjunct &conjunct : conjuncts)
    all |= conjunct.axes;
  return all;
}

Activity::Projection Activity::project(AxisSet axes) const {
  // Conjuncts that share an axis stand or fall together. Separate groups are independent.
  auto findGroup = [&](AxisSet group) {
    for (unsigned round = 0; round < axisCount; ++round)
      for (const Conjunct &conjunct : conjuncts)
        if (conjunct.axes & group)
          group |= conjunct.axes;
    return group;
  };
  struct Group {
    AxisSet axes = 0;
    bool allInhabited = true, allBounds = true;
  };
  // Deep nesting brings many conjuncts, but there are few sets of axes.
  llvm::SmallDenseMap<unsigned, Group> groups;
  auto groupOf = [&](const Conjunct &conjunct) {
    auto [entry, isNew] = groups.try_emplace(conjunct.axes);
    Group &group = entry->second;
    if (!isNew)
      return group;
    group.axes = findGroup(conjunct.axes);
    for (auto [position, member] : llvm::enumerate(conjuncts))
      if (member.axes & group.axes) {
        group.allInhabited &= position < inhabited;
        group.allBounds &= member.bound.has_value();
      }
    return group;
  };
  Projection projection;
  projection.axes = axes;
  for (const Conjunct &conjunct : conjuncts) {
    auto [group, allInhabited, allBounds] = groupOf(conjunct);
    bool isSeparate = group && !(group & axes);
    if (isSeparate && allInhabited)
      continue;
    if (allBounds && (conjunct.axes & ~axes)) {
      projection.atFirstLane.push_back(&conjunct);
      continue;
    }
    projection.kept.push_back(&conjunct);
    projection.axes |= allBounds ? conjunct.axes : group;
  }
  return projection;
}

AxisAnalysis::AxisAnalysis(Kernel kernel)
    : kernel(kernel), threadAxes(kernel.getThreadAxes()), indices(kernel) {
  // With no active lane a loop might never end, and long code is worth the test that skips it. On a
  // GPU that test may cost a reduction across warps.
  uint64_t worthSkipping = kernel.isForCpu() ? 48 : 160;
  // A product's factors may owe their shapes to the test, even once its loop has become one trip.
  auto multiplies = [&](Region &side) {
    return side.walk([](DotOp) { return WalkResult::interrupt(); }).wasInterrupted() &&
           !kernel.hasSpreadLoops();
  };
  for (scf::IfOp branch : collect<scf::IfOp>(kernel))
    for (Region *side : branch.getRegions())
      if (!branch->hasAttr(inhabitedAttr) &&
          (estimateWork(*side, worthSkipping) >= worthSkipping || multiplies(*side)))
        guarded.insert(side);
  do {
    changed = false;
    visit(kernel.getFunction().getBody(), Activity());
  } while (changed);
}

void AxisAnalysis::widen(Value value, AxisSet more) {
  if (more & ~getAxes(value)) {
    axes[value] |= more;
    changed = true;
  }
}

AxisSet AxisAnalysis::getOperandAxes(Operation *op) const {
  AxisSet all = 0;
  for (Value operand : op->getOperands())
    all |= getAxes(operand);
  return all;
}

bool AxisAnalysis::isSafeUnmasked(Access access) {
  auto buffer = access.getRoot().getDefiningOp<BufferOp>();
  if (!isa<LoadOp>(*access) || isSynchronizing(access) || !buffer || !buffer.getSize())
    return false;
  // A range may rest on the absence of overflow in active lanes, except for these atoms.
  LinearForm offset = indices.getModularForm(access.getOffset());
  auto isPlainCounter = [&](const LinearForm::Term &term) {
    scf::ForOp loop = getLoopOfCounter(term.atom);
    return loop && getConstant(loop.getLowerBound()) && getConstant(loop.getUpperBound());
  };
  return llvm::all_of(offset.terms, isPlainCounter) &&
         indices.isWithin(offset, 0,
                          static_cast<int64_t>(*buffer.getSize()) - access.getSizeBytes());
}

AxisSet AxisAnalysis::getAxes(Access access) {
  AxisSet shape = getOperandAxes(access);
  auto load = dyn_cast<LoadOp>(*access);
  if (isSynchronizing(access) || (load && load.getRacy()))
    return shape | threadAxes;
  if (!isSafeUnmasked(access))
    shape = getActivity(access->getParentRegion()).project(shape).axes;
  // Every hardware thread runs inline assembly anyway, and one shape saves layout conversions.
  if (shape && isNativeShared(kernel, access.getRoot()))
    shape |= threadAxes;
  return shape;
}

void AxisAnalysis::visit(Region &region, const Activity &activity) {
  activities[&region] = activity;
  for (Block &block : region)
    for (Operation &op : block)
      visit(&op, activity);
}

void AxisAnalysis::visit(Operation *op, const Activity &activity) {
  auto define = [&](AxisSet shape) {
    for (Value result : op->getResults())
      widen(result, shape);
  };
  TypeSwitch<Operation *>(op)
      .Case([&](scf::IfOp branch) { visitIf(branch, activity); })
      .Case([&](scf::ForOp loop) { visitFor(loop, activity); })
      .Case([&](scf::WhileOp loop) { visitWhile(loop, activity); })
      .Case([&](LaneOp lane) {
        define(kernel.getTile()[lane.getDim()] > 1 ? axisBit(lane.getDim()) : 0);
      })
      .Case([&](Access access) { define(getAxes(access)); })
      .Case([&](ShuffleOp shuffle) {
        define((getAxes(shuffle.getValue()) & ~axisBit(AxisX)) | getAxes(shuffle.getLane()));
      })
      .Case([&](ReduceOp reduce) {
        if (!reduce.getBits().empty())
          define(getAxesAfter(reduce, getOperandAxes(op) | activity.getAxes(), kernel.getTile()));
        else if (reduce.getScope() == Scope::Warp)
          define((getOperandAxes(op) | activity.getAxes()) & ~axisBit(AxisX));
      })
      .Case<ClockOp, WarpProductOp>([&](auto) { define(threadAxes); })
      .Case([&](DotOp) { define(threadAxes); })
      .Case([&](FoldOp fold) {
        define((getOperandAxes(op) & ~axisBit(AxisDepth)) |
               (fold.getPrefix() ? axisBit(AxisDepth) : 0));
      })
      .Default([&](Operation *) { define(getOperandAxes(op)); });
}

std::optional<Conjunct::Bound> AxisAnalysis::findBound(Value condition, bool negated) {
  using Predicate = arith::CmpIPredicate;
  auto comparison = condition.getDefiningOp<arith::CmpIOp>();
  if (!comparison)
    return std::nullopt;
  Predicate predicate = comparison.getPredicate();
  if (negated)
    predicate = arith::invertPredicate(predicate);
  Value position = comparison.getLhs();
  Value limit = comparison.getRhs();
  if (isUniform(position)) {
    std::swap(position, limit);
    switch (predicate) {
    case Predicate::sgt:
      predicate = Predicate::slt;
      break;
    case Predicate::sge:
      predicate = Predicate::sle;
      break;
    case Predicate::ugt:
      predicate = Predicate::ult;
      break;
    case Predicate::uge:
      predicate = Predicate::ule;
      break;
    default:
      return std::nullopt;
    }
  }
  if (predicate == Predicate::eq && getConstant(limit) == 0)
    predicate = Predicate::ule;
  bool isUnsigned = predicate == Predicate::ult || predicate == Predicate::ule;
  if (!isUniform(limit) ||
      !(isUnsigned || predicate == Predicate::slt || predicate == Predicate::sle))
    return std::nullopt;

  LinearForm form = indices.getExactForm(position);
  LinearForm lanes = form.filter([&](const auto &term) { return !isUniform(term.atom); });
  for (const LinearForm::Term &term : lanes.terms)
    if (!term.atom.getDefiningOp<LaneOp>() || term.coefficient < 0)
      return std::nullopt;
  if (isUnsigned && !indices.getRange(form.minus(lanes)).isAllNonNegative())
    return std::nullopt;
  return Conjunct::Bound{form, predicate, limit};
}

void AxisAnalysis::addConjuncts(Activity &activity, Value condition, bool negated) {
  auto varies = [&](Value part) { return !isUniform(part); };
  forEachConjunct(condition, negated, varies, [&](Value part, bool isNegated) {
    if (llvm::none_of(activity.conjuncts, [&](const Conjunct &known) {
          return known.condition == part && known.negated == isNegated;
        }))
      activity.conjuncts.push_back(
          {part, isNegated, nullptr, getAxes(part), findBound(part, isNegated)});
  });
}

void AxisAnalysis::visitIf(scf::IfOp op, const Activity &activity) {
  AxisSet divergence = getAxes(op.getCondition());
  for (Region *side : op.getRegions()) {
    Activity inside = activity;
    if (divergence) {
      addConjuncts(inside, op.getCondition(), /*negated=*/side == &op.getElseRegion());
      bool staysInhabited = op->hasAttr(inhabitedAttr) && side == &op.getThenRegion() &&
                            activity.inhabited == activity.conjuncts.size();
      if (isGuarded(side) || staysInhabited)
        inside.inhabited = inside.conjuncts.size();
    }
    visit(*side, inside);
  }
  for (OpResult result : op.getResults()) {
    Value ifTrue = op.thenYield().getOperand(result.getResultNumber());
    Value ifFalse = op.elseYield().getOperand(result.getResultNumber());
    // Poison stands for "no lane that took this side reads the result".
    bool selects = !ifTrue.getDefiningOp<ub::PoisonOp>() && !ifFalse.getDefiningOp<ub::PoisonOp>();
    widen(result, getAxes(ifTrue) | getAxes(ifFalse) | (selects ? divergence : 0));
  }
}

void AxisAnalysis::visitFor(scf::ForOp op, const Activity &activity) {
  AxisSet start = getAxes(op.getLowerBound()) | getAxes(op.getStep());
  AxisSet divergence = start | getAxes(op.getUpperBound());
  widen(op.getInductionVar(), start);
  for (auto [carried, initial] : llvm::zip(op.getRegionIterArgs(), op.getInitArgs()))
    widen(carried, getAxes(initial));
  Activity inside = activity;
  if (divergence) {
    inside.conjuncts.push_back({nullptr, false, &op.getRegion(), divergence, std::nullopt});
    inside.inhabited = inside.conjuncts.size();
  }
  visit(op.getRegion(), inside);
  for (auto [carried, next, result] :
       llvm::zip(op.getRegionIterArgs(), op.getYieldedValues(), op.getResults())) {
    widen(carried, getAxes(next) | divergence);
    widen(result, getAxes(carried));
  }
}

void AxisAnalysis::visitWhile(scf::WhileOp op, const Activity &activity) {
  auto visitRegion = [&](Region &region) {
    Activity inside = activity;
    if (AxisSet divergence = getAxes(op.getConditionOp().getCondition())) {
      inside.conjuncts.push_back({nullptr, false, &region, divergence, std::nullopt});
      inside.inhabited = inside.conjuncts.size();
    }
    visit(region, inside);
  };
  for (auto [carried, initial] : llvm::zip(op.getBeforeArguments(), op.getInits()))
    widen(carried, getAxes(initial));
  visitRegion(op.getBefore());
  // A counter stays uniform inside the loop, but lanes leave with different values of it.
  scf::ConditionOp exit = op.getConditionOp();
  for (auto [passed, inside, result] :
       llvm::zip(exit.getArgs(), op.getAfterArguments(), op.getResults())) {
    widen(inside, getAxes(passed));
    widen(result, getAxes(passed) | getAxes(exit.getCondition()));
  }
  visitRegion(op.getAfter());
  for (auto [carried, next] : llvm::zip(op.getBeforeArguments(), op.getYieldOp().getOperands()))
    widen(carried, getAxes(next));
}

} // namespace weft::simt
