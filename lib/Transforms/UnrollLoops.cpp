//===- UnrollLoops.cpp - Unroll innermost loops for a GPU -----------------===//
//
// Triton does not unroll IR that it is handed. Unrolling puts several trips' loads in flight at
// once, and lets MergeAccesses read a thread's own row 16 bytes at a time. The copies keep their
// order, so sums do too.
//
// A counted loop becomes a loop over whole groups of trips, and one for the rest. In the first, the
// mask of a strided loop is known to be true. A divergent `scf.while` votes on leaving only after
// several trips.
//
//===----------------------------------------------------------------------===//

#include "LoopSplitting.h"

#include "weft/Analysis/Cost.h"
#include "weft/Analysis/IndexAnalysis.h"
#include "weft/Analysis/LoopNest.h"
#include "weft/Analysis/Spaces.h"
#include "weft/Transforms/Passes.h"

using namespace mlir;

namespace weft::simt {
namespace {

uint64_t getLanesPerThread(Kernel kernel) {
  return std::max(kernel.countLanes(kernel.getThreadAxes()) / kernel.getHardwareThreads(), 1U);
}

/// The most copies of each loop, if it streams. Triton's time grows at least with the square of a
/// kernel's accesses, so all its loops share one budget.
SmallVector<uint64_t> chooseDeepestFactors(ArrayRef<Operation *> loops) {
  constexpr uint64_t maxAccesses = 96;
  SmallVector<uint64_t> accesses = llvm::map_to_vector(
      loops, [](Operation *loop) -> uint64_t { return collect<Access>(loop).size(); });
  uint64_t total = llvm::sum_of(accesses);
  return llvm::map_to_vector(accesses, [&](uint64_t own) {
    // A kernel that is one loop, with its copy for the boundary, may spend it on each.
    uint64_t charged = loops.size() <= 2 ? own : total;
    return std::clamp<uint64_t>(maxAccesses / std::max<uint64_t>(charged, 1), 4, 32);
  });
}

uint64_t chooseFactor(Kernel kernel, scf::ForOp loop, uint64_t deepest) {
  uint64_t perThread = getLanesPerThread(kernel);
  uint64_t size = std::max<uint64_t>(estimateSize(loop.getRegion()) * perThread, 1);
  constexpr uint64_t wholeBudget = 1024;
  std::optional<uint64_t> trips = getTripCount(loop);
  if (trips && *trips <= wholeBudget / size)
    return *trips;

  uint64_t bytesPerTrip = 0;
  bool walksOwnRow = false;
  IndexAnalysis indices(kernel);
  for (Access load : collect<LoadOp>(loop)) {
    if (!isGlobalMemory(load.getRoot()))
      continue;
    bytesPerTrip += load.getSizeBytes() * perThread;
    int64_t stride =
        indices.getModularForm(load.getOffset()).getCoefficient(loop.getInductionVar());
    walksOwnRow |=
        getConstant(loop.getStep()) == 1 && stride == load.getSizeBytes() &&
        indices.getDivisor(indices.getModularForm(load.getOffset()).filter([&](const auto &term) {
          return term.atom != loop.getInductionVar();
        })) >= 16;
  }
  if (!bytesPerTrip)
    return llvm::bit_floor(std::clamp<uint64_t>(256 / size, 1, 8));
  // Few threads must each keep more bytes in flight, and one that walks its own row takes a cache
  // line at a time. A loop that strides over the grid is as short as the grid is large.
  bool isSparse = kernel.get(Kernel::Property::MinThreads) < largeLaunch;
  std::optional<int64_t> step = getConstant(loop.getStep());
  bool goesDeep = walksOwnRow || (isSparse && step == 1);
  uint64_t maxFactor = goesDeep ? deepest : (step > 1 && perThread <= 2 ? 16 : 4);
  // A tiny launch would spend longer in Triton than it saved.
  if (kernel.get(Kernel::Property::MinThreads) < smallLaunch)
    maxFactor = 4;
  uint64_t wanted = (goesDeep ? 256 : 128) / bytesPerTrip;
  uint64_t budget = walksOwnRow ? 2 * wholeBudget : wholeBudget;
  return llvm::bit_floor(std::clamp<uint64_t>(std::min(wanted, budget / size), 1, maxFactor));
}

/// The tests `counter + headStart < end` that hold in every trip that a whole step follows.
SmallVector<arith::CmpIOp> findStrideTests(Kernel kernel, scf::ForOp loop) {
  IndexAnalysis indices(kernel);
  int64_t step = getConstant(loop.getStep()).value_or(0);
  return llvm::filter_to_vector(loop.getOps<arith::CmpIOp>(), [&](arith::CmpIOp test) {
    if (test.getPredicate() != arith::CmpIPredicate::slt || test.getRhs() != loop.getUpperBound())
      return false;
    LinearForm headStart =
        indices.getModularForm(test.getLhs()).minus(LinearForm::of(loop.getInductionVar()));
    return indices.isWithin(headStart, 0, step - 1);
  });
}

void unrollCounted(Kernel kernel, scf::ForOp loop, uint64_t factor) {
  ScalarBuilder builder(loop);
  auto copyTrips = [&](scf::ForOp source, Value start, ValueRange carried) {
    SmallVector<Value> values(carried);
    for (uint64_t trip = 0; trip < factor; ++trip) {
      Value counter =
          builder.addNoWrap(start, builder.mul(loop.getStep(), static_cast<int64_t>(trip)));
      values = builder.inlineTrip(source, counter, values);
    }
    return values;
  };
  if (getTripCount(loop) == factor) {
    loop.replaceAllUsesWith(copyTrips(loop, loop.getLowerBound(), loop.getInitArgs()));
    return loop.erase();
  }
  // The longer stride must not overflow.
  int64_t maxStep = llvm::maxIntN(loop.getStep().getType().getIntOrFloatBitWidth()) /
                    static_cast<int64_t>(factor);
  Value stride = builder.mul(loop.getStep(), static_cast<int64_t>(factor));
  Value fits = builder.compare(arith::CmpIPredicate::sle, loop.getStep(), maxStep);
  stride = builder.select(fits, stride, loop.getStep());
  Value end =
      builder.select(fits, endOfWholeStrides(builder, kernel, loop, stride), loop.getLowerBound());

  auto unmasked = cast<scf::ForOp>(builder.clone(*loop));
  for (arith::CmpIOp test : findStrideTests(kernel, unmasked))
    test.replaceAllUsesWith(ScalarBuilder(test).boolean(true));
  scf::ForOp whole = builder.loop(
      loop.getLowerBound(), end, stride, loop.getInitArgs(),
      [&](Value start, ValueRange carried) { return copyTrips(unmasked, start, carried); });
  unmasked.erase();
  loop.setLowerBound(end);
  loop.getInitArgsMutable().assign(whole.getResults());
  // Many trips may be left, and each would wait for its own loads.
  if (factor >= 16 && end != loop.getUpperBound())
    unrollCounted(kernel, loop, getConstant(loop.getStep()) == 1 ? 4 : 8);
}

void unrollDivergent(Kernel kernel, scf::WhileOp loop) {
  uint64_t size =
      (estimateSize(loop.getBefore()) + estimateSize(loop.getAfter())) * getLanesPerThread(kernel);
  uint64_t factor = std::min<uint64_t>(256 / size, contains<LoadOp>(loop) ? 2 : 8);
  if (factor < 2 || contains<scf::IfOp, BarrierOp, FenceOp>(loop))
    return;
  ScalarBuilder builder(loop);
  auto original = cast<scf::WhileOp>(builder.clone(*loop));
  scf::ConditionOp exit = loop.getConditionOp();
  builder.setInsertionPoint(exit);
  for (uint64_t trip = 1; trip < factor; ++trip) {
    SmallVector<Value> next = builder.inlineCopy(*original.getAfterBody(), exit.getArgs());
    exit->setOperands(builder.inlineCopy(*original.getBeforeBody(), next));
  }
  original.erase();
}

} // namespace

void unrollLoops(Kernel kernel) {
  if (kernel.isForCpu() || kernel.hasSpreadLoops())
    return;
  SmallVector<Operation *> loops =
      llvm::filter_to_vector(collect<Operation *>(kernel), isInnermostLoop);
  SmallVector<uint64_t> deepestFactors = chooseDeepestFactors(loops);
  for (auto [op, deepest] : llvm::zip(loops, deepestFactors)) {
    if (op->hasAttr(mayOverrunAttr))
      unrollDivergent(kernel, cast<scf::WhileOp>(op));
    else if (auto loop = dyn_cast<scf::ForOp>(op); loop && !contains<DotOp>(loop))
      if (uint64_t factor = chooseFactor(kernel, loop, deepest); factor > 1)
        unrollCounted(kernel, loop, factor);
  }
}

} // namespace weft::simt
