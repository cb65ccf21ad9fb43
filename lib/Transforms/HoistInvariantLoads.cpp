//===- HoistInvariantLoads.cpp - Read a loop's bound once -----------------===//
//
//   while (i < starts[row + 1]) ...   ->   end = starts[row + 1]; while (i < end) ...
//
// Only loads at the top of a loop's test move, since those run at least once. That is enough for
// RaiseCountedLoops to see a counted loop.
//
//===----------------------------------------------------------------------===//

#include "weft/Analysis/AliasAnalysis.h"
#include "weft/Analysis/LoopNest.h"
#include "weft/Transforms/Passes.h"

using namespace mlir;

namespace weft::simt {

void hoistInvariantLoads(Kernel kernel) {
  IndexAnalysis indices(kernel);
  AliasAnalysis aliases(kernel, indices);
  for (scf::WhileOp loop : collect<scf::WhileOp>(kernel))
    for (Operation &op : llvm::make_early_inc_range(loop.getBeforeBody()->without_terminator())) {
      if (op.getNumRegions() ||
          !llvm::all_of(op.getOperands(), [&](Value value) { return isInvariantIn(value, loop); }))
        continue;
      auto load = dyn_cast<LoadOp>(op);
      if (isPure(&op) ||
          (load && !load.getIsVolatile() && !aliases.mayChangeIn(load.getRoot(), loop)))
        op.moveBefore(loop);
    }
}

} // namespace weft::simt
