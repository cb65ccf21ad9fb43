//===- IndexTrace.cpp - Run a launch's index arithmetic on a sample -------===//
//
// A pointer is a number of elements past an argument. Whatever a loop carries is unknown, since the
// import has already made functions of the index out of those that advance evenly.
//
//===----------------------------------------------------------------------===//

#include "IndexTrace.h"

#include "../Place.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/CheckedArithmetic.h"

using namespace mlir;

namespace weft::cpu {
namespace {

using Number = std::optional<APInt>;
/// In a corner's number, these bits stand for the end of the last axis and for that of the others.
constexpr unsigned right = 1, bottom = 2;
using Corners = std::array<Number, 4>;

/// What a loop whose bounds come from memory is taken to run.
constexpr double guessedTrips = 16;

struct Sample {
  int64_t index;
  double weight;
};

/// Both ends of [0, count), and others that stand for the rest. The golden ratio spreads those
/// evenly without falling into step with a kernel's own divisions.
SmallVector<Sample> takeSamples(int64_t count, int64_t most) {
  if (count <= most)
    return llvm::map_to_vector(llvm::seq(count), [](int64_t index) { return Sample{index, 1}; });
  SmallVector<Sample> samples = {{0, 1}, {count - 1, 1}};
  auto inner = static_cast<double>(count - 2);
  for (int64_t number = 1; number <= most - 2; ++number) {
    double fraction = std::fmod(static_cast<double>(number) * llvm::numbers::phi, 1);
    samples.push_back(
        {1 + static_cast<int64_t>(fraction * inner), inner / static_cast<double>(most - 2)});
  }
  return samples;
}

unsigned widthOf(Value value) {
  Type element = getElementTypeOrSelf(value);
  return element.isInteger() ? element.getIntOrFloatBitWidth() : 64;
}

Number apply(Operation *op, const APInt &x, const APInt &y) {
  if (y.isZero() && isa<arith::DivSIOp, arith::DivUIOp, arith::RemSIOp, arith::RemUIOp>(op))
    return std::nullopt;
  unsigned width = widthOf(op->getResult(0));
  return TypeSwitch<Operation *, Number>(op)
      .Case([&](arith::AddIOp) { return x + y; })
      .Case([&](arith::MulIOp) { return x * y; })
      .Case([&](tt::AddPtrOp) { return x + y.sextOrTrunc(width); })
      .Case([&](arith::CmpIOp op) { return APInt(1, applyCmpPredicate(op.getPredicate(), x, y)); })
      .Case([&](arith::SubIOp) { return x - y; })
      .Case([&](arith::AndIOp) { return x & y; })
      .Case([&](arith::OrIOp) { return x | y; })
      .Case([&](arith::XOrIOp) { return x ^ y; })
      .Case([&](arith::DivSIOp) { return x.sdiv(y); })
      .Case([&](arith::DivUIOp) { return x.udiv(y); })
      .Case([&](arith::RemSIOp) { return x.srem(y); })
      .Case([&](arith::RemUIOp) { return x.urem(y); })
      .Case([&](arith::ShLIOp) { return x.shl(y); })
      .Case([&](arith::ShRSIOp) { return x.ashr(y); })
      .Case([&](arith::ShRUIOp) { return x.lshr(y); })
      .Case([&](arith::MinSIOp) { return llvm::APIntOps::smin(x, y); })
      .Case([&](arith::MaxSIOp) { return llvm::APIntOps::smax(x, y); })
      .Case([&](arith::MinUIOp) { return llvm::APIntOps::umin(x, y); })
      .Case([&](arith::MaxUIOp) { return llvm::APIntOps::umax(x, y); })
      .Case([&](arith::ExtUIOp) { return x.zext(width); })
      .Case<arith::ExtSIOp, arith::TruncIOp, arith::BitcastOp, tt::BitcastOp, tt::SplatOp,
            tt::BroadcastOp, tt::ExpandDimsOp, tt::ReshapeOp, tt::TransOp>(
          [&](auto) { return x.sextOrTrunc(width); })
      .Default(std::nullopt);
}

bool changesLastAxis(Operation *op) {
  if (auto transpose = dyn_cast<tt::TransOp>(op))
    return transpose.getOrder().back() + 1 != std::ssize(transpose.getOrder());
  auto expand = dyn_cast<tt::ExpandDimsOp>(op);
  return expand && expand.getAxis() + 1 == expand.getType().getRank();
}

void include(IndexTrace::Range &range, std::optional<int64_t> number) {
  range.isOpen |= !number;
  range.least = std::min(range.least, number.value_or(INT64_MAX));
  range.most = std::max(range.most, number.value_or(INT64_MIN));
}

} // namespace

class IndexTrace::Interpreter {
public:
  Interpreter(IndexTrace &trace, const SizedLaunch &launch) : trace(trace), launch(launch) {}

  void run() {
    tt::FuncOp function = launch.function;
    for (auto [argument, number] : llvm::zip_equal(function.getArguments(), launch.arguments))
      define(argument, isa<tt::PointerType>(argument.getType()) ? 0 : number);
    const auto &[width, height, depth] = launch.grid;
    for (Sample x : takeSamples(width, height * depth > 1 ? 6 : 24))
      for (Sample y : takeSamples(height, 3))
        for (Sample z : takeSamples(depth, 3)) {
          program = {x.index, y.index, z.index};
          runBlock(function.getBody().front(), x.weight * y.weight * z.weight, /*loopDepth=*/0);
        }
  }

private:
  void define(Value value, Corners corners) {
    if (!isTensor(value))
      include(trace.ranges[value], corners[0] ? corners[0]->trySExtValue() : std::nullopt);
    values[value] = std::move(corners);
  }

  void define(Value value, std::optional<int64_t> number) {
    Number bits;
    if (number && !isa<FloatType>(getElementTypeOrSelf(value)))
      bits = APInt(widthOf(value), *number, /*isSigned=*/true, /*implicitTrunc=*/true);
    define(value, Corners{bits, bits, bits, bits});
  }

  std::optional<int64_t> scalar(Value value) const {
    Number bits = values.lookup(value)[0];
    return bits ? bits->trySExtValue() : std::nullopt;
  }

  void runBlock(Block &block, double weight, unsigned loopDepth) {
    trace.runs[&block] += weight;
    for (Operation &op : block)
      if (auto loop = dyn_cast<scf::ForOp>(op))
        runLoop(loop, weight, loopDepth);
      else if (auto branch = dyn_cast<scf::IfOp>(op))
        runBranch(branch, weight, loopDepth);
      else if (isa<scf::WhileOp>(op))
        for (Region &region : op.getRegions())
          runBlock(region.front(), weight * guessedTrips, loopDepth);
      else
        runOp(&op, weight);
  }

  void runLoop(scf::ForOp loop, double weight, unsigned loopDepth) {
    // Loops below these are not sampled, so that the work does not grow with a power of the depth.
    constexpr unsigned mostDepth = 3;
    std::optional<int64_t> lower = scalar(loop.getLowerBound()),
                           upper = scalar(loop.getUpperBound()), step = scalar(loop.getStep()),
                           count;
    if (lower && upper && step > 0)
      if (std::optional<int64_t> span = llvm::checkedSub(*upper, *lower))
        count = *span > 0 ? (*span - 1) / *step + 1 : 0;
    include(trace.trips[loop], count);
    auto runTrip = [&](std::optional<int64_t> index, double share) {
      define(loop.getInductionVar(), index);
      runBlock(*loop.getBody(), weight * share, loopDepth + 1);
    };
    if (loopDepth >= mostDepth)
      return runTrip(std::nullopt, count ? static_cast<double>(*count) : guessedTrips);
    if (count > 0) {
      for (Sample trip : takeSamples(*count, 3))
        runTrip(*lower + trip.index * *step, trip.weight);
      return;
    }
    runTrip(lower, 0);
    if (!count)
      runTrip(std::nullopt, guessedTrips);
  }

  void runBranch(scf::IfOp branch, double weight, unsigned loopDepth) {
    std::optional<int64_t> condition = scalar(branch.getCondition());
    double taken = condition ? static_cast<double>(*condition != 0) : 0.5;
    runBlock(*branch.thenBlock(), weight * taken, loopDepth);
    if (branch.elseBlock())
      runBlock(*branch.elseBlock(), weight * (1 - taken), loopDepth);
    for (OpResult result : branch.getResults()) {
      scf::YieldOp yield = taken == 1 ? branch.thenYield() : branch.elseYield();
      define(result,
             condition ? values.lookup(yield.getOperand(result.getResultNumber())) : Corners());
    }
  }

  void noteAccess(Operation *access, double weight) {
    if (Extent extent = extents.lookup(maskOf(access)); extent != Extent())
      trace.partialRuns[access][extent] += weight;
    auto [first, endOfRow, startOfLastRow, last] = values.lookup(access->getOperand(0));
    ArrayRef<int64_t> shape = tt::getShape(access->getOperand(0).getType());
    if (first && endOfRow && !shape.empty() && (*endOfRow - *first).ult(shape.back()))
      trace.inRows.insert(access);
    if (first && last && *last - *first + 1 == uint64_t{1} << indexBits(access->getOperand(0)))
      trace.dense.insert(access);
  }

  Number compute(Operation *op, unsigned corner) {
    auto operand = [&](unsigned number) { return values.lookup(op->getOperand(number))[corner]; };
    if (auto range = dyn_cast<tt::MakeRangeOp>(op))
      return APInt(32, corner & right ? range.getEnd() - 1 : range.getStart());
    if (APInt constant; matchPattern(op, m_ConstantInt(&constant)))
      return constant;
    if (isa<tt::ExpandDimsOp>(op) && changesLastAxis(op))
      corner = corner & bottom ? right | bottom : 0;
    else if (changesLastAxis(op))
      corner = (corner & right ? bottom : 0) | (corner & bottom ? right : 0);
    Number first = op->getNumOperands() > 0 ? operand(0) : std::nullopt;
    if (first && isa<arith::SelectOp>(op))
      return operand(first->isZero() ? 2 : 1);
    Number last = first ? operand(op->getNumOperands() - 1) : std::nullopt;
    return last ? apply(op, *first, *last) : std::nullopt;
  }

  /// The share of one side in which a comparison holds, if its operands change evenly.
  double measureSide(arith::CmpIOp comparison, unsigned side) const {
    Corners results = values.lookup(comparison), left = values.lookup(comparison.getLhs()),
            bound = values.lookup(comparison.getRhs());
    if (!llvm::all_of(results, std::mem_fn(&Number::has_value)))
      return 1;
    unsigned from = results[0]->isOne() ? 0 : right | bottom, to = from ^ side;
    if (results[from] == results[to] || results[from]->isZero())
      return results[from]->isOne();
    auto distance = [&](unsigned corner) {
      return std::abs((*left[corner] - *bound[corner]).signedRoundToDouble());
    };
    return distance(from) / (distance(from) + distance(to) + 1);
  }

  Extent measureMask(Operation *op) const {
    if (auto comparison = dyn_cast<arith::CmpIOp>(op))
      return {measureSide(comparison, bottom), measureSide(comparison, right)};
    Extent extent;
    if (isa<arith::AndIOp>(op) || isShapeOp(op))
      for (Value operand : op->getOperands()) {
        Extent own = extents.lookup(operand);
        extent = {std::min(extent.down, own.down), std::min(extent.across, own.across)};
      }
    return changesLastAxis(op) ? Extent{extent.across, extent.down} : extent;
  }

  void runOp(Operation *op, double weight) {
    if (isa<tt::LoadOp, tt::StoreOp, tt::AtomicRMWOp>(op))
      noteAccess(op, weight);
    if (op->getNumResults() != 1 || isa<FloatType>(getElementTypeOrSelf(op->getResult(0))))
      return;
    if (auto id = dyn_cast<tt::GetProgramIdOp>(op))
      define(id, program[static_cast<size_t>(id.getAxis())]);
    else if (auto size = dyn_cast<tt::GetNumProgramsOp>(op))
      define(size, launch.grid[static_cast<size_t>(size.getAxis())]);
    else
      define(op->getResult(0),
             Corners{compute(op, 0), compute(op, 1), compute(op, 2), compute(op, 3)});
    if (getElementTypeOrSelf(op->getResult(0)).isInteger(1))
      extents[op->getResult(0)] = measureMask(op);
  }

  IndexTrace &trace;
  const SizedLaunch &launch;
  std::array<int64_t, 3> program{};
  DenseMap<Value, Corners> values;
  DenseMap<Value, Extent> extents;
};

IndexTrace::IndexTrace(const SizedLaunch &launch) {
  // An empty launch still has constants.
  SizedLaunch some = launch;
  for (int64_t &size : some.grid)
    size = std::max<int64_t>(size, 1);
  Interpreter(*this, some).run();
}

IndexTrace::Coverage IndexTrace::coverageOf(Operation *access, double strips) const {
  ArrayRef<int64_t> shape = tt::getShape(access->getOperand(0).getType());
  double rows =
      shape.empty() ? 1 : static_cast<double>(ShapedType::getNumElements(shape.drop_back()));
  double down = std::min(rows, strips), across = strips / down, all = runsOf(access->getBlock());
  Coverage coverage;
  for (auto [extent, count] : partialRuns.lookup(access)) {
    double share = all > 0 ? count / all : 0;
    double full = std::floor(extent.down * down) * std::floor(extent.across * across);
    double touched = std::ceil(extent.down * down) * std::ceil(extent.across * across);
    coverage.partial += share;
    coverage.full += share * full / strips;
    coverage.empty += share * (1 - touched / strips);
  }
  return coverage;
}

} // namespace weft::cpu
