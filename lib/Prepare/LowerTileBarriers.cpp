//===- LowerTileBarriers.cpp - Let a few warps meet while others wait for the block -===//
//
// A cooperative group of several warps meets at the block's one barrier, which opens once every
// thread has reached any call of it. Threads that wait for the whole block must not go on then:
//
//   tile_barrier()    ->   barrier_count(1)
//   __syncthreads()   ->   while (barrier_count(0) != 0) {}
//
//===----------------------------------------------------------------------===//

#include "Builtins.h"
#include "Passes.h"

#include "llvm/IR/IntrinsicsNVPTX.h"

using namespace llvm;

namespace weft::prepare {

static Value *emitCount(IRBuilder<> &builder, bool isOfTile) {
  return emitBuiltin(builder, "barrier_count", builder.getInt32Ty(), builder.getInt1(isOfTile));
}

static void outwaitTiles(Instruction &barrier) {
  BasicBlock *wait = barrier.getParent()->splitBasicBlock(&barrier, "outwait");
  BasicBlock *after = wait->splitBasicBlock(&barrier);
  wait->getTerminator()->eraseFromParent();
  IRBuilder<> builder(wait);
  builder.SetCurrentDebugLocation(barrier.getDebugLoc());
  builder.CreateCondBr(builder.CreateIsNull(emitCount(builder, false)), after, wait);
  if (barrier.use_empty())
    barrier.eraseFromParent();
}

void lowerTileBarriers(Function &kernel) {
  SmallVector<CallInst *> ofTiles, ofBlock;
  for (CallInst *call : instructionsOf<CallInst>(kernel))
    if (isBlockBarrier(*call))
      (calleeName(*call) == tileBarrier ? ofTiles : ofBlock).push_back(call);
  if (ofTiles.empty())
    return;
  for (CallInst *barrier : ofTiles) {
    IRBuilder<> builder(barrier);
    if (ofBlock.empty())
      builder.CreateIntrinsic(Intrinsic::nvvm_barrier_cta_sync_aligned_all, builder.getInt32(0));
    else
      emitCount(builder, true);
    barrier->eraseFromParent();
  }
  for (CallInst *barrier : ofBlock)
    outwaitTiles(*barrier);
}

} // namespace weft::prepare
