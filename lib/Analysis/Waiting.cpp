//===- Waiting.cpp - Whether threads may wait for a change in memory ------===//

#include "weft/Analysis/Waiting.h"
#include "weft/Analysis/LoopNest.h"

#include "weft/Analysis/Spaces.h"

using namespace mlir;

namespace weft::simt {

bool mayPoll(Access access) {
  return isSynchronizing(access) && !access->use_empty() && access->getParentOfType<scf::WhileOp>();
}

bool mayWaitForOthers(Kernel kernel) {
  bool hasWhile = false, hasFence = false, polls = false;
  kernel.getFunction().walk([&](Operation *op) {
    hasWhile |= isa<scf::WhileOp>(op);
    if (auto fence = dyn_cast<FenceOp>(op))
      hasFence |= fence.getScope() == Scope::Device || fence.getScope() == Scope::System;
    if (auto load = dyn_cast<LoadOp>(op))
      polls |= load.getIsVolatile() && isGlobalMemory(load.getRoot()) &&
               op->getParentOfType<scf::WhileOp>();
  });
  return polls || (hasWhile && hasFence);
}

bool mayWaitForBlocks(Kernel kernel) {
  return mayWaitForOthers(kernel) || llvm::any_of(collect<Access>(kernel), [](Access access) {
           // A swap that expects something else on each trip is a retry.
           auto swap = dyn_cast<CompareSwapOp>(*access);
           return mayPoll(access) &&
                  (!swap || isInvariantIn(swap.getExpected(), getEnclosingLoop(swap))) &&
                  isGlobalMemory(access.getRoot());
         });
}

} // namespace weft::simt
