//===- ScheduleLanes.cpp - Let the lanes of a warp wait for each other ----===//
//
// In lockstep, the code after a loop runs once every thread has left it, so the holder of a spin
// lock would never release it; and the two sides of a branch never meet. The largest barrier-free
// region around such code is made resumable. Threads pause at the back edge of a waiting loop, and
// before each warp operation that they may then reach, until its members are all there.
//
// Operations that must meet across a branch first become one, which has one place. Waits that a
// whole block makes together, as at a `cuda::barrier` for all its threads, only need barriers.
//
//===----------------------------------------------------------------------===//

#include "Builtins.h"
#include "Passes.h"
#include "ResumableRegion.h"
#include "Simplifier.h"
#include "Variance.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/PostDominators.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Mem2Reg.h"

using namespace llvm;

namespace weft::prepare {
namespace {

bool hasBarrier(const BasicBlock *block) { return any_of(*block, isBlockBarrier); }

Region barrierFreeRegion(BasicBlock *entry, const DominatorTree &dominators) {
  SmallVector<BasicBlock *> dominated;
  dominators.getDescendants(entry, dominated);
  BlockSet afterBarrier = reachableFrom(filter_to_vector(dominated, hasBarrier),
                                        [&](BasicBlock *block) { return block != entry; });
  Region region = {entry, {}};
  for (BasicBlock *block : dominated)
    if (!afterBarrier.contains(block) && !succ_empty(block))
      region.blocks.insert(block);
  return region;
}

Region largestRegionAround(BasicBlock *block, const DominatorTree &dominators) {
  Region region = barrierFreeRegion(block, dominators);
  for (DomTreeNode *node = dominators[block]->getIDom(); node->getIDom(); node = node->getIDom()) {
    Region larger = barrierFreeRegion(node->getBlock(), dominators);
    if (!larger.blocks.contains(block))
      break;
    region = std::move(larger);
  }
  return region;
}

Value *isBitSet(IRBuilder<> &builder, Value *word, unsigned bit) {
  return builder.CreateIsNotNull(builder.CreateAnd(word, 1U << bit));
}

/// Whether no lane of the warp has a smaller `key`.
Value *isLeastInWarp(IRBuilder<> &builder, Value *key, unsigned bits) {
  Value *isLeast = builder.getTrue();
  for (unsigned bit : reverse(seq(bits))) {
    Value *isClear = builder.CreateNot(isBitSet(builder, key, bit));
    Value *clear = emitBallot(builder, builder.CreateAnd(isClear, isLeast));
    isLeast = builder.CreateAnd(builder.CreateOr(isClear, builder.CreateIsNull(clear)), isLeast);
  }
  return isLeast;
}

/// Whether all of `members` that are still in the region are at `place`, and name the same members.
Value *haveGathered(IRBuilder<> &builder, Value *members, Value *place, unsigned placeBits) {
  constexpr unsigned laneBits = 5;
  Value *self = builder.CreateShl(builder.getInt32(1), emitLaneId(builder));
  Value *group =
      builder.CreateAnd(builder.CreateOr(members, self), emitBallot(builder, builder.getTrue()));
  // Lanes have the same members if they have the same first one, and agree with it.
  Value *leader = builder.CreateBinaryIntrinsic(Intrinsic::cttz, group, builder.getFalse());
  Value *differing =
      emitBallot(builder, builder.CreateICmpNE(emitShuffle(builder, members, leader), members));
  Value *key = builder.CreateOr(builder.CreateShl(place, laneBits), leader);
  for (unsigned bit : seq(placeBits + laneBits)) {
    Value *isSet = isBitSet(builder, key, bit);
    Value *set = emitBallot(builder, isSet);
    differing =
        builder.CreateOr(builder.CreateSelect(isSet, builder.CreateNot(set), set), differing);
  }
  return builder.CreateIsNull(builder.CreateAnd(group, differing));
}

class Scheduler {
public:
  /// Takes the part of `hazards`, and of the blocks that jump back in waiting loops, that lies in
  /// the region. Blocks are split here, before the demotion of values that `schedule` assumes.
  Scheduler(Region around, ArrayRef<BasicBlock *> allBackEdges, ArrayRef<Hazard> hazards)
      : region(std::move(around)), kernel(*region.entry->getParent()),
        members(addLocal(kernel, Type::getInt32Ty(kernel.getContext()), "members")) {
    auto isInside = [&](BasicBlock *block) { return region.blocks.contains(block); };
    backEdges = filter_to_vector(allBackEdges, isInside);
    SmallVector<BasicBlock *> parting(backEdges);
    bool joins = false;
    for (const Hazard &hazard : hazards)
      if (isInside(hazard.exchange->getParent())) {
        BasicBlock *block = hazard.parting->getParent();
        parting.push_back(isInside(block) ? block : region.entry);
        joins |= hazard.kind == Hazard::Kind::SplitExchange;
      }
    BlockSet reached =
        reachableFrom(parting, [&](BasicBlock *block) { return region.continuesInto(block); });
    for (BasicBlock *block : to_vector(ReversePostOrderTraversal<Function *>(&kernel)))
      if (reached.contains(block))
        addPauses(*block, joins);
  }

  void schedule() {
    SmallVector<BasicBlock *> pauses(backEdges);
    append_range(pauses, joinCalls(region, joined));
    append_range(pauses, beforeOperations);
    makeResumable(region, pauses, [&](IRBuilder<> &builder, Value *place, unsigned placeCount) {
      // For the back ends whose threads are in lockstep only where they meet.
      emitBuiltin(builder, "warp_barrier", builder.getVoidTy());
      return buildStays(builder, place, placeCount);
    });
  }

private:
  void addPauses(BasicBlock &block, bool joins) {
    // Lanes that are together at one operation are so at the block's next with the same members.
    Value *together = nullptr;
    for (Instruction *operation : filter_to_vector(make_pointer_range(block), waitsForLanes)) {
      IRBuilder<> builder(operation);
      Value *named = getMembers(*operation);
      Value *awaited = named ? named : builder.getInt32(UINT32_MAX);
      bool isJoined = joins && named;
      if (!isJoined && awaited == together)
        continue;
      together = isJoined ? nullptr : awaited;
      awaitsWholeWarps &= awaited == builder.getInt32(UINT32_MAX);
      builder.CreateStore(awaited, members);
      BasicBlock *before = region.splitBefore(*operation);
      if (isJoined) {
        region.splitBefore(*operation->getNextNode());
        joined.push_back(cast<CallInst>(operation));
      } else {
        beforeOperations.push_back(before);
      }
    }
  }

  /// If no group is complete, some mask names lanes that are not coming. Those at the earliest
  /// place then go on without them.
  Value *buildStays(IRBuilder<> &builder, Value *place, unsigned placeCount) const {
    if (joined.empty() && beforeOperations.empty())
      return nullptr;
    unsigned placeBits = Log2_32_Ceil(placeCount);
    Value *isAtOperation = builder.CreateICmpUGT(place, builder.getInt32(backEdges.size()));
    Value *goesOn = isLeastInWarp(builder, place, placeBits);
    if (!awaitsWholeWarps) {
      Value *named = builder.CreateLoad(builder.getInt32Ty(), members);
      Value *isReady =
          builder.CreateAnd(isAtOperation, haveGathered(builder, named, place, placeBits));
      Value *noneIsReady = builder.CreateIsNull(emitBallot(builder, isReady));
      goesOn = builder.CreateOr(isReady, builder.CreateAnd(goesOn, noneIsReady));
    }
    return builder.CreateAnd(isAtOperation, builder.CreateNot(goesOn));
  }

  Region region;
  Function &kernel;
  /// The lanes that a paused thread waits for.
  AllocaInst *members;
  bool awaitsWholeWarps = true;
  SmallVector<BasicBlock *> backEdges;
  SmallVector<BasicBlock *> beforeOperations;
  SmallVector<CallInst *> joined;
};

/// Whether all threads of the block reach the loop, only read shared memory in it, and leave it on
/// the same trip. None of them can then be needed elsewhere.
bool waitsAsOneBlock(const Loop &loop, const Variance &variance,
                     const PostDominatorTree &postDominators) {
  if (variance.mayBeSkipped(*loop.getHeader(), postDominators) ||
      any_of(loop.blocks(), [&](BasicBlock *block) { return variance.splits(block); }))
    return false;
  return all_of(loop.blocks(), [](BasicBlock *block) {
    return all_of(*block, [](Instruction &instruction) {
      auto *load = dyn_cast<LoadInst>(&instruction);
      return load ? readsSharedMemory(*load) : !instruction.mayReadOrWriteMemory();
    });
  });
}

/// Puts barriers around the reads of the waiting loops, if each waits as one block.
void synchronizeCommonWaits(Function &kernel, const Assumptions &assumptions,
                            Simplifier &simplifier) {
  SmallVector<Loop *> waiting = findWaitingLoops(kernel, simplifier);
  if (waiting.empty())
    return;
  DominatorTree dominators(kernel);
  PostDominatorTree postDominators(kernel);
  LoopInfo loops(dominators);
  Variance variance(kernel, Among::Block, assumptions, dominators, loops);
  if (!all_of(waiting,
              [&](Loop *loop) { return waitsAsOneBlock(*loop, variance, postDominators); }))
    return;
  for (Loop *loop : waiting) {
    SmallVector<BasicBlock *> blocks = {loop->getHeader()};
    loop->getUniqueExitBlocks(blocks);
    for (BasicBlock *block : blocks) {
      IRBuilder<> builder(block, block->getFirstInsertionPt());
      emitBlockBarrier(builder);
    }
  }
}

} // namespace

void scheduleLanes(Function &kernel, const Assumptions &assumptions, Simplifier &simplifier) {
  synchronizeCommonWaits(kernel, assumptions, simplifier);
  auto [hazards, paired] = findHazards(kernel, Among::Warp, assumptions, simplifier);
  for (const Hazard &pair : paired)
    for (Instruction *exchange : {pair.exchange, pair.other})
      exchange->setMetadata(pairedMetadata, MDNode::get(kernel.getContext(), {}));
  SmallVector<BasicBlock *> backEdges;
  for (Loop *loop : findWaitingLoops(kernel, simplifier))
    backEdges.push_back(SplitEdge(loop->getLoopLatch(), loop->getHeader()));
  if (backEdges.empty() && hazards.empty())
    return;
  isolateBarriers(kernel);

  // Largest regions are disjoint, so each can be rewritten alone.
  DominatorTree dominators(kernel);
  SmallVector<BasicBlock *> seeds(backEdges);
  for (const Hazard &hazard : hazards)
    seeds.push_back(hazard.exchange->getParent());
  SmallVector<Region, 1> regions;
  for (BasicBlock *seed : seeds)
    if (none_of(regions, [&](const Region &region) { return region.blocks.contains(seed); }))
      regions.push_back(largestRegionAround(seed, dominators));

  // Inside a region, the sides of a branch no longer stay together.
  append_range(hazards, paired);
  SmallVector<Scheduler, 1> schedulers;
  for (Region &region : regions)
    schedulers.emplace_back(std::move(region), backEdges, hazards);
  demoteValuesAcrossBlocks(kernel);
  for (Scheduler &scheduler : schedulers)
    scheduler.schedule();
  simplifier.run(kernel, PromotePass());
  normalizeControlFlow(kernel, simplifier);
}

} // namespace weft::prepare
