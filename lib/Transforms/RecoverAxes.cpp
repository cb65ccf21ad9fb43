//===- RecoverAxes.cpp - Number threads by the problem's own axes ---------===//
//
// A launch's x and y are often not the problem's. Where threads are independent, any numbering of
// them is as good as CUDA's, so this finds one in which each axis is a plain index:
//
//   row = blockIdx.x * 32 + threadIdx.x / 32       digits of one id, paired with any block id
//   row = i / n, column = i % n                    a flat index, for a known n
//   for (i = id; i < n; i += all threads)          a loop that only hands out more work
//
// The result is a `simt.thread_space`, whose x axis is the one along which the kernel's stores are
// closest together. A loop's trips become threads only if each point writes its own elements.
//
//===----------------------------------------------------------------------===//

#include "Attempt.h"
#include "IndependentTrips.h"
#include "TilePlan.h"

#include "weft/Analysis/IndexAnalysis.h"
#include "weft/Analysis/LaunchValues.h"
#include "weft/Analysis/LoopNest.h"
#include "weft/Transforms/Passes.h"

using namespace mlir;

namespace weft::simt {
namespace {

/// `threadIdx[dim] / weight % size`, and the axis of the grid whose block id continues it.
struct Digit {
  unsigned dim = 0;
  uint32_t weight = 1, size = 1;
  std::optional<unsigned> gridAxis;
};

template <typename Op>
bool isPosition(Value value, unsigned dim) {
  auto op = value.getDefiningOp<Op>();
  return op && op.getDim() == dim;
}

template <typename Op>
SmallVector<Op> findPositions(Kernel kernel, unsigned dim) {
  return llvm::filter_to_vector(collect<Op>(kernel),
                                [&](Op op) { return op.getDim() == dim && !op->use_empty(); });
}

/// The smallest constant, from `least` on, by which the kernel divides a position.
template <typename Op>
std::optional<int64_t> findDivisor(Kernel kernel, unsigned dim, int64_t least) {
  IndexAnalysis indices(kernel);
  std::optional<int64_t> smallest;
  kernel.getFunction().walk([&](Operation *op) {
    if (!isa<arith::DivUIOp, arith::RemUIOp>(op))
      return;
    LinearForm form = indices.getExactForm(op->getOperand(0));
    std::optional<int64_t> divisor = getConstant(op->getOperand(1));
    if (form.terms.size() == 1 && form.terms[0].coefficient == 1 && form.constant == 0 &&
        isPosition<Op>(form.terms[0].atom, dim) && divisor >= least &&
        indices.getRange(form).getSignedMax().sge(*divisor))
      smallest = std::min(smallest.value_or(*divisor), *divisor);
  });
  return smallest;
}

/// LLVM spells `i / 64 * 256` as `(i << 2) & ~255`.
void spellMasksAsDigits(Kernel kernel) {
  IndexAnalysis indices(kernel);
  for (arith::AndIOp op : collect<arith::AndIOp>(kernel)) {
    unsigned first = 0, count = 0;
    int64_t mask = getConstant(op.getRhs()).value_or(0);
    if (!llvm::isShiftedMask_64(mask, first, count) || first > 30 ||
        op.getType().getIntOrFloatBitWidth() < 32)
      continue;
    ScalarBuilder builder(op);
    Value digit = builder.udiv(op.getLhs(), int64_t(1) << first);
    if (first + count + 1 < op.getType().getIntOrFloatBitWidth())
      digit = builder.urem(digit, int64_t(1) << count);
    else if (mask > 0 && !indices.isNonNegative(op.getLhs()))
      continue;
    op.replaceAllUsesWith(builder.mul(digit, int64_t(1) << first));
  }
}

class AxisRecoverer {
public:
  AxisRecoverer(Kernel kernel, Dim3 block) : kernel(kernel), block(block) {}

  bool run() {
    if (!pairDigits())
      return false;
    do {
      spellMasksAsDigits(kernel);
      simplify(kernel);
    } while (takeStridedLoop() || splitFlatIndex() || takeBlockAxis() || takeOuterLoop());
    if (loopAxes && !tripsAreIndependent(kernel, loopAxes))
      return false;
    orderAxes();
    if (!isRenumbered || !space.getGridAxes() || countAxes() < 2)
      return false;
    if (loopAxes)
      growLaunch();
    if (countAxes() < 3)
      space.getExtentsMutable().append(before().i32(1));
    return true;
  }

private:
  unsigned countAxes() { return space.getExtents().size(); }
  ScalarBuilder before() { return ScalarBuilder(space); }
  ScalarBuilder after() { return ScalarBuilder(space->getNextNode()); }

  Value addAxis(ScalarBuilder &builder, Value extent) {
    space.getExtentsMutable().append(extent);
    return GlobalIdOp::create(builder, countAxes() - 1);
  }

  static void replace(const auto &positions, Value value) {
    for (Operation *op : positions)
      op->getResult(0).replaceAllUsesWith(value);
  }

  bool isDigit(Value atom, const Digit &digit) const {
    if (digit.size == block[digit.dim])
      return isPosition<ThreadIdOp>(atom, digit.dim);
    Operation *op = atom.getDefiningOp();
    bool isLow = digit.weight == 1;
    return op && (isLow ? isa<arith::RemUIOp>(op) : isa<arith::DivUIOp>(op)) &&
           isPosition<ThreadIdOp>(op->getOperand(0), digit.dim) &&
           getConstant(op->getOperand(1)) == (isLow ? digit.size : digit.weight);
  }

  /// The grid axis, not among `taken`, that some sum counts in units of the digit's size.
  std::optional<unsigned> findPartner(const Digit &digit, unsigned taken) {
    IndexAnalysis indices(kernel);
    for (arith::AddIOp sum : collect<arith::AddIOp>(kernel)) {
      LinearForm form = indices.getModularForm(sum);
      LinearForm own = form.filter([&](const auto &term) { return isDigit(term.atom, digit); });
      for (const LinearForm::Term &term : form.terms)
        if (auto id = term.atom.getDefiningOp<BlockIdOp>();
            id && !own.isConstant() && !(taken & (1U << id.getDim())) &&
            term.coefficient == own.times(digit.size).terms[0].coefficient)
          return id.getDim();
    }
    return std::nullopt;
  }

  void findDigits() {
    unsigned taken = 0;
    for (unsigned dim = 0; dim < 3; ++dim) {
      SmallVector<GlobalIdOp> globals = findPositions<GlobalIdOp>(kernel, dim);
      int64_t low = findDivisor<ThreadIdOp>(kernel, dim, 2).value_or(block[dim]);
      if (block[dim] == 1) {
        ScalarBuilder builder(&kernel.getBody().front());
        replace(globals, BlockIdOp::create(builder, dim));
      } else if (!globals.empty()) {
        digits.push_back({dim, 1, block[dim], dim});
        taken |= 1U << dim;
      } else if (auto size = static_cast<uint32_t>(low);
                 size < block[dim] && block[dim] % size == 0) {
        digits.append({{dim, 1, size, std::nullopt}, {dim, size, block[dim] / size, std::nullopt}});
      } else {
        digits.push_back({dim, 1, block[dim], std::nullopt});
      }
    }
    for (Digit &digit : digits) {
      if (!digit.gridAxis)
        digit.gridAxis = findPartner(digit, taken);
      if (digit.gridAxis)
        taken |= 1U << *digit.gridAxis;
    }
  }

  /// Makes an axis of each digit of the thread id, with its block id if it has one.
  bool pairDigits() {
    findDigits();
    // The other axes of a grid are short enough for any block.
    if (digits.size() > 3 || llvm::any_of(digits, [&](const Digit &digit) {
          return digit.gridAxis == 0 && digit.size > block[0];
        }))
      return false;
    SmallVector<GlobalIdOp> oldGlobals = collect<GlobalIdOp>(kernel);
    ScalarBuilder builder(&kernel.getBody().front());
    builder.setLoc(kernel.getLoc());
    space = ThreadSpaceOp::create(builder, ValueRange(), 0, IntegerAttr());
    std::array<Value, 3> threadIds;
    threadIds.fill(builder.i32(0));
    for (auto [axis, digit] : llvm::enumerate(digits)) {
      ScalarBuilder top = before();
      Value blocks = digit.gridAxis ? GridDimOp::create(top, *digit.gridAxis) : top.i32(1);
      Value index = addAxis(builder, top.mul(blocks, digit.size));
      threadIds[digit.dim] = builder.add(
          threadIds[digit.dim], builder.mul(builder.urem(index, digit.size), digit.weight));
      isRenumbered |= digit.gridAxis != axis || digit.dim != axis;
      if (!digit.gridAxis)
        continue;
      space.setGridAxes(space.getGridAxes() | (1U << *digit.gridAxis));
      replace(findPositions<BlockIdOp>(kernel, *digit.gridAxis), builder.udiv(index, digit.size));
      replace(llvm::make_filter_range(oldGlobals,
                                      [&](GlobalIdOp op) { return op.getDim() == digit.dim; }),
              index);
    }
    for (GlobalIdOp op : oldGlobals)
      op.erase();
    for (unsigned dim = 0; dim < 3; ++dim)
      replace(findPositions<ThreadIdOp>(kernel, dim), threadIds[dim]);
    return true;
  }

  bool takeBlockAxis() {
    for (unsigned dim = 0; dim < 3 && countAxes() < 2; ++dim) {
      SmallVector<BlockIdOp> ids = findPositions<BlockIdOp>(kernel, dim);
      if (ids.empty())
        continue;
      isRenumbered |= dim != countAxes();
      ScalarBuilder top = before();
      ScalarBuilder builder = after();
      replace(ids, addAxis(builder, GridDimOp::create(top, dim)));
      space.setGridAxes(space.getGridAxes() | (1U << dim));
      return true;
    }
    return false;
  }

  bool splitFlatIndex() {
    // Shorter rows would waste most of a tile.
    constexpr int64_t minWidth = 16;
    for (unsigned axis = 0; axis < countAxes() && countAxes() < 3; ++axis) {
      std::optional<int64_t> width = findDivisor<GlobalIdOp>(kernel, axis, minWidth);
      // A bare thread id divides its axis too.
      if (!width || (countAxes() > 1 && axis < digits.size() && *width == digits[axis].size))
        continue;
      SmallVector<GlobalIdOp> flat = findPositions<GlobalIdOp>(kernel, axis);
      Value length = space.getExtents()[axis];
      ScalarBuilder top = before();
      space.getExtentsMutable()[axis].set(top.i32(*width));
      Operation *first = space->getNextNode();
      ScalarBuilder builder = after();
      Value row = addAxis(builder, top.udiv(top.add(length, *width - 1), *width));
      loopAxes |= (loopAxes >> axis & 1) << (countAxes() - 1);
      Value column = GlobalIdOp::create(builder, axis);

      // The last row may be short, and its padding may lie past 2^31.
      auto widen = [&](Value value) { return builder.signedCast(value, builder.getI64Type()); };
      Value position = builder.add(builder.mul(widen(row), *width), widen(column));
      bool isFull = IndexAnalysis(kernel).getExactForm(length).dividedBy(*width).has_value();
      Value exists = isFull ? builder.boolean(true)
                            : builder.compare(arith::CmpIPredicate::slt, position, widen(length));
      builder.setInsertionPointToStart(builder.guardRest(exists, first).thenBlock());
      replace(flat, builder.addNoWrap(builder.mulNoWrap(row, builder.i32(*width)), column));
      return isRenumbered = true;
    }
    return false;
  }

  /// The loop that holds all of the kernel's stores, if the launch decides where it ends.
  scf::ForOp findWorkLoop(IndexAnalysis &indices) {
    SmallVector<scf::ForOp> loops = collect<scf::ForOp>(kernel);
    scf::ForOp loop = loops.empty() ? nullptr : loops.back();
    if (!loop || loop.getNumResults() || loop->getParentOfType<scf::WhileOp>() ||
        !isLaunchValue(kernel, loop.getUpperBound()) ||
        !indices.isWithin(LinearForm::of(loop.getUpperBound()), INT64_MIN, INT32_MAX) ||
        collect<StoreOp>(loop).size() != collect<StoreOp>(kernel).size())
      return nullptr;
    return loop;
  }

  Value countTo(Value end) {
    ScalarBuilder top = before();
    return top.signedCast(top.binary<arith::MaxSIOp>(recompute(top, end), 0), top.getI32Type());
  }

  bool inlineBody(scf::ForOp loop, Value index) {
    ScalarBuilder builder(loop);
    builder.inlineTrip(loop, builder.signedCast(index, loop.getInductionVar().getType()), {});
    loop.erase();
    loopAxes |= 1U << index.getDefiningOp<GlobalIdOp>().getDim();
    return isRenumbered = true;
  }

  bool takeStridedLoop() {
    IndexAnalysis indices(kernel);
    scf::ForOp loop = findWorkLoop(indices);
    LinearForm start = loop ? indices.getExactForm(loop.getLowerBound()) : LinearForm();
    auto id = start.isConstant() ? nullptr : start.terms[0].atom.getDefiningOp<GlobalIdOp>();
    if (!id || start.minus(LinearForm::of(id)).constant || start.terms.size() > 1 ||
        start.terms[0].coefficient != 1 || !id->hasOneUse() || !loop.getLowerBound().hasOneUse() ||
        findPositions<GlobalIdOp>(kernel, id.getDim()).size() > 1)
      return false;
    OpOperand &extent = space.getExtentsMutable()[id.getDim()];
    LinearForm gap = indices.getExactForm(loop.getStep()).minus(indices.getExactForm(extent.get()));
    if (!gap.isConstant() || gap.constant)
      return false;
    extent.set(countTo(loop.getUpperBound()));
    return inlineBody(loop, id);
  }

  /// A thread that computes a whole row of results.
  bool takeOuterLoop() {
    IndexAnalysis indices(kernel);
    scf::ForOp loop = findWorkLoop(indices);
    if (countAxes() > 1 || !loop || isInnermostLoop(loop) ||
        getConstant(loop.getLowerBound()) != 0 || getConstant(loop.getStep()) != 1)
      return false;
    Value extent = countTo(loop.getUpperBound());
    ScalarBuilder builder = after();
    return inlineBody(loop, addAxis(builder, extent));
  }

  void orderAxes() {
    SmallVector<StoreOp> stores = collect<StoreOp>(kernel);
    if (stores.empty())
      return;
    SmallVector<uint64_t> strides(countAxes(), UINT64_MAX);
    LinearForm form = IndexAnalysis(kernel).getLikelyForm(stores.back().getOffset());
    for (const LinearForm::Term &term : form.terms)
      if (auto id = term.atom.getDefiningOp<GlobalIdOp>())
        strides[id.getDim()] = llvm::AbsoluteValue(term.coefficient);
    SmallVector<unsigned> order = llvm::to_vector(llvm::seq(countAxes()));
    std::ranges::sort(order, {}, [&](unsigned axis) { return std::pair(strides[axis], axis); });
    isRenumbered |= !llvm::is_sorted(order);
    space.getExtentsMutable().assign(
        llvm::map_to_vector(order, [&](unsigned axis) { return Value(space.getExtents()[axis]); }));
    for (GlobalIdOp id : collect<GlobalIdOp>(kernel))
      id.setDim(llvm::find(order, id.getDim()) - order.begin());
  }

  /// The trips of loops count as threads now, and need enough programs to fill a GPU.
  void growLaunch() {
    constexpr uint64_t programs = 1024, unknownExtent = 1024;
    uint64_t blocks = kernel.get(Kernel::Property::MinThreads) / (block[0] * block[1] * block[2]);
    // More could overflow the grid, and only its x axis is long.
    uint64_t most = space.getGridAxes() & 1 ? block[0] : 1;
    space.setProgramsPerBlock(
        std::clamp<uint64_t>(programs / std::max<uint64_t>(blocks, 1), 1, most));
    uint64_t points = 1;
    for (Value extent : space.getExtents())
      points =
          llvm::SaturatingMultiply<uint64_t>(points, getConstant(extent).value_or(unknownExtent));
    kernel.set(Kernel::Property::MinThreads, std::min(llvm::bit_floor(points), hugeLaunch));
  }

  Kernel kernel;
  Dim3 block;
  /// One for each of the first axes.
  SmallVector<Digit> digits;
  ThreadSpaceOp space;
  /// Whether the numbering differs from CUDA's.
  bool isRenumbered = false;
  /// One bit for each axis along which points were the trips of one thread.
  unsigned loopAxes = 0;
};

} // namespace

bool tryToRecoverAxes(Kernel kernel) {
  std::optional<Dim3> block = kernel.getBlock();
  if (!block || !findFreedom(kernel).isTotal() || kernel.get(Kernel::Property::LocalBytes) ||
      kernel.getSpace() || !AxisRecoverer(kernel, *block).run())
    return false;
  kernel.explain(kernel.getLoc(), "threads are numbered afresh, by the axes of the data");
  return true;
}

void recoverAxes(Kernel kernel) { attempt(kernel, tryToRecoverAxes); }

} // namespace weft::simt
