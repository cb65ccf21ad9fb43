//===- PromoteAccumulators.cpp - Keep a sum into memory in a register -----===//
//
//   for (k...) c[i] += a[k];   ->   if (loop runs) { s = c[i]; for (k...) s += a[k]; c[i] = s; }
//
// The load and the store must run on every trip, and everything else in the loop must commute with
// them. Inner loops go first, so a nest accumulates in one register.
//
//===----------------------------------------------------------------------===//

#include "weft/Analysis/AliasAnalysis.h"
#include "weft/Analysis/LoopNest.h"
#include "weft/Transforms/Passes.h"

using namespace mlir;

namespace weft::simt {
namespace {

LoadOp findAccumulator(Kernel kernel, scf::ForOp loop, StoreOp store) {
  if (!isInvariantIn(store.getOffset(), loop))
    return nullptr;
  IndexAnalysis indices(kernel);
  AliasAnalysis aliases(kernel, indices);
  LoadOp found;
  Operation *obstacle = nullptr;
  for (Operation &op : loop.getBody()->without_terminator()) {
    auto load = dyn_cast<LoadOp>(op);
    if (!found && load && load.getRoot() == store.getRoot() && !load.getIsVolatile() &&
        load.getOffset() == store.getOffset() && load->isBeforeInBlock(store) &&
        load.getValues().getTypes() == store.getValues().getTypes())
      found = load;
    else if (&op != store && !obstacle && !aliases.commutes(store, &op))
      obstacle = &op;
  }
  if (found && obstacle)
    kernel.explain(obstacle->getLoc(), "this may touch a sum that the loop keeps in memory; pass "
                                       "separate buffers, or mark the pointers '__restrict__'");
  return obstacle ? nullptr : found;
}

scf::ForOp promote(scf::ForOp loop, LoadOp load, StoreOp store) {
  ScalarBuilder builder(loop);
  Value runs =
      builder.compare(arith::CmpIPredicate::slt, loop.getLowerBound(), loop.getUpperBound());
  scf::IfOp guard = builder.guard(runs, loop.getInitArgs(),
                                  [&] { return SmallVector<Value>(loop.getResults()); });
  loop->replaceUsesWithIf(guard.getResults(),
                          [&](OpOperand &use) { return use.getOwner() != guard.thenYield(); });
  loop->moveBefore(guard.thenYield());
  load->moveBefore(loop);

  IRRewriter rewriter(loop.getContext());
  FailureOr<LoopLikeOpInterface> widened = loop.replaceWithAdditionalYields(
      rewriter, load.getValues(), /*replaceInitOperandUsesInLoop=*/true,
      [&](OpBuilder &, Location, ArrayRef<BlockArgument>) {
        return SmallVector<Value>(store.getValues());
      });
  loop = cast<scf::ForOp>(widened->getOperation());
  store->moveAfter(loop);
  store.getValuesMutable().assign(loop.getResults().take_back(load.getNumResults()));
  return loop;
}

} // namespace

void promoteAccumulators(Kernel kernel) {
  for (scf::ForOp loop : collect<scf::ForOp>(kernel))
    for (StoreOp store : llvm::to_vector(loop.getOps<StoreOp>()))
      if (LoadOp load = findAccumulator(kernel, loop, store)) {
        kernel.explain(store.getLoc(), "this sum stays in a register until its loop ends");
        loop = promote(loop, load, store);
      }
}

} // namespace weft::simt
