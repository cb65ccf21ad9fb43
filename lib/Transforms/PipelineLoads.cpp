//===- PipelineLoads.cpp - Load the next trip's data during this one ------===//
//
//   for (k...) {          v = p[first];
//     v = p[k];      ->   for (k...) {
//     use(v);               next = p[k + 1] if any; use(v); v = next;
//   }                     }
//
// A launch with few threads cannot hide a load's latency behind other warps. Only loads of memory
// that the kernel never writes move, and they are masked off past the last trip. Triton's own
// pipeliner goes through shared memory, which is slower for these loops.
//
//===----------------------------------------------------------------------===//

#include "weft/Analysis/AliasAnalysis.h"
#include "weft/Analysis/LoopNest.h"
#include "weft/Analysis/Spaces.h"
#include "weft/Transforms/Passes.h"

using namespace mlir;

namespace weft::simt {
namespace {

/// Finds the loads of a loop whose operands follow from the counter alone, and the ops that compute
/// those operands.
SmallVector<Operation *> findEarlyOps(scf::ForOp loop, const AliasAnalysis &aliases) {
  SmallVector<Operation *> early;
  DenseSet<Value> known = {loop.getInductionVar()};
  for (Operation &op : loop.getBody()->without_terminator()) {
    if (op.getNumRegions() || !llvm::all_of(op.getOperands(), [&](Value operand) {
          return known.contains(operand) || isInvariantIn(operand, loop);
        }))
      continue;
    auto load = dyn_cast<LoadOp>(op);
    if (isMemoryEffectFree(&op))
      known.insert_range(op.getResults());
    else if (!load || load.getIsVolatile() || !isGlobalMemory(load.getRoot()) ||
             !aliases.isReadOnly(load.getRoot()))
      continue;
    early.push_back(&op);
  }
  return early;
}

void pipeline(scf::ForOp loop, ArrayRef<Operation *> early) {
  ScalarBuilder builder(loop);
  auto loadTrip = [&](Value counter, Value exists) {
    IRMapping mapping;
    mapping.map(loop.getInductionVar(), counter);
    SmallVector<Value> values;
    for (Operation *op : early)
      if (auto load = dyn_cast<LoadOp>(builder.clone(*op, mapping))) {
        load.getMaskMutable().assign(ScalarBuilder(load).logicalAnd(load.getMask(), exists));
        llvm::append_range(values, load.getValues());
      }
    return values;
  };
  auto isBelow = [&](Value a, Value b) { return builder.compare(arith::CmpIPredicate::slt, a, b); };
  SmallVector<Value> first =
      loadTrip(loop.getLowerBound(), isBelow(loop.getLowerBound(), loop.getUpperBound()));
  Value lastStart = builder.sub(loop.getUpperBound(), loop.getStep());
  builder.setInsertionPointToStart(loop.getBody());
  Value following = builder.addNoWrap(loop.getInductionVar(), loop.getStep());
  SmallVector<Value> next = loadTrip(following, isBelow(loop.getInductionVar(), lastStart));

  IRRewriter rewriter(loop.getContext());
  auto carryNext = [&](OpBuilder &, Location, ArrayRef<BlockArgument> carried) {
    for (Operation *load : llvm::make_filter_range(early, llvm::IsaPred<LoadOp>)) {
      load->replaceAllUsesWith(ValueRange(carried.take_front(load->getNumResults())));
      carried = carried.drop_front(load->getNumResults());
    }
    return next;
  };
  (void)loop.replaceWithAdditionalYields(rewriter, first, /*replaceInitOperandUsesInLoop=*/false,
                                         carryNext);
}

} // namespace

void pipelineLoads(Kernel kernel) {
  uint64_t threads = kernel.get(Kernel::Property::MinThreads);
  if (kernel.isForCpu() || !threads || threads >= mediumLaunch || kernel.hasSpreadLoops())
    return;
  IndexAnalysis indices(kernel);
  AliasAnalysis aliases(kernel, indices);
  for (scf::ForOp loop : collect<scf::ForOp>(kernel)) {
    if (!isInnermostLoop(loop) || contains<DotOp>(loop))
      continue;
    SmallVector<Operation *> early = findEarlyOps(loop, aliases);
    int64_t bytes = 0;
    for (Operation *op : early)
      if (auto load = dyn_cast<Access>(op))
        bytes += load.getSizeBytes();
    // Fewer bytes are the rest of an unrolled loop, and more would not fit in registers twice.
    if (bytes < 64 || bytes > 384)
      continue;
    kernel.explain(loop.getLoc(), "each trip of this loop loads the data of the next");
    pipeline(loop, early);
  }
}

} // namespace weft::simt
