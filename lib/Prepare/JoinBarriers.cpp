//===- JoinBarriers.cpp - Let threads meet at different barriers ----------===//
//
// On NVIDIA's GPUs a barrier opens once every thread has reached any barrier, or has ended. Where
// lockstep would get that wrong, the code from there on is made resumable, and all its barriers
// become one, at the start of each turn.
//
//===----------------------------------------------------------------------===//

#include "Builtins.h"
#include "Passes.h"
#include "ResumableRegion.h"
#include "Simplifier.h"

#include "llvm/IR/Dominators.h"
#include "llvm/Transforms/Utils/Mem2Reg.h"

using namespace llvm;

namespace weft::prepare {

void joinBarriers(Function &kernel, const Assumptions &assumptions, Simplifier &simplifier) {
  SmallVector<Hazard> hazards = findHazards(kernel, Among::Block, assumptions, simplifier).open;
  if (hazards.empty())
    return;
  isolateBarriers(kernel);

  DominatorTree dominators(kernel);
  BasicBlock *above = hazards.front().parting->getParent();
  for (const Hazard &hazard : hazards)
    for (Instruction *involved : {hazard.parting, hazard.exchange, hazard.other})
      above = dominators.findNearestCommonDominator(above, involved->getParent());
  Region region = {above->splitBasicBlock(above->getTerminator()), {}};
  dominators.recalculate(kernel);
  for (BasicBlock &block : kernel)
    if (dominators.dominates(region.entry, &block) && !succ_empty(&block))
      region.blocks.insert(&block);

  SmallVector<CallInst *> barriers =
      filter_to_vector(instructionsOf<CallInst>(kernel), [&](CallInst *call) {
        return isBlockBarrier(*call) && region.blocks.contains(call->getParent());
      });
  demoteValuesAcrossBlocks(kernel);
  SmallVector<BasicBlock *> pauses = joinCalls(region, barriers);
  makeResumable(std::move(region), pauses);
  simplifier.run(kernel, PromotePass());
  normalizeControlFlow(kernel, simplifier);
}

} // namespace weft::prepare
