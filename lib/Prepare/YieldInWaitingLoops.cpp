//===- YieldInWaitingLoops.cpp - Let threads in lockstep wait for each other -===//
//
// In lockstep, the code after a loop runs once every thread has left it, so the holder of a spin
// lock would never release it. Following ElTantawy and Aamodt ("MIMD synchronization on SIMT
// architectures", MICRO 2016), the back edge of a waiting loop is delayed to the end of the largest
// barrier-free region around it. The region becomes a loop in which each thread has a place:
//
//   place = start
//   do
//     goto place                      // the region's entry, or where the thread yielded
//     ...  place = k; goto turn       // instead of a waiting loop's back edge
//     ...  place = exit; goto turn    // instead of leaving the region
//   turn: while (place is not an exit)
//
// A warp operation that a waiting thread may reach is a place too. Lanes stay there until no lane
// of their warp is at an earlier place, and so execute it together.
//
//===----------------------------------------------------------------------===//

#include "Builtins.h"
#include "Passes.h"
#include "Simplifier.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/Mem2Reg.h"

using namespace llvm;

namespace weft::prepare {
namespace {

using BlockSet = SmallPtrSet<BasicBlock *, 32>;

bool hasBarrier(const BasicBlock *block) { return any_of(*block, isBlockBarrier); }

/// Gives each barrier and return a block of its own, so that a region can end just before it.
void isolateBarriers(Function &kernel) {
  for (AllocaInst *local : instructionsOf<AllocaInst>(kernel))
    if (local->isStaticAlloca())
      local->moveBefore(kernel.getEntryBlock().begin());
  for (Instruction *instruction : instructionsOf(kernel)) {
    if (isBlockBarrier(*instruction) || isa<ReturnInst>(instruction))
      instruction->getParent()->splitBasicBlock(instruction);
    if (isBlockBarrier(*instruction))
      instruction->getParent()->splitBasicBlock(instruction->getNextNode());
  }
  // The entry block belongs to no region, so that it can hold the variables.
  BasicBlock &entry = kernel.getEntryBlock();
  entry.splitBasicBlock(entry.getTerminator());
}

/// Unlike LLVM's reg2mem, this adds no blocks. Edges out of a region keep their meaning, since a
/// phi's variable is written before the branch and read only by the phi's own block.
void demoteValuesAcrossBlocks(Function &kernel) {
  for (PHINode *phi : instructionsOf<PHINode>(kernel))
    DemotePHIToStack(phi);
  for (Instruction *instruction : instructionsOf(kernel))
    if (!instruction->getParent()->isEntryBlock() &&
        instruction->isUsedOutsideOfBlock(instruction->getParent()))
      DemoteRegToStack(*instruction);
}

BlockSet reachableFrom(ArrayRef<BasicBlock *> starts, function_ref<bool(BasicBlock *)> mayEnter) {
  SetVector<BasicBlock *> reached(starts.begin(), starts.end());
  for (size_t i = 0; i < reached.size(); ++i)
    reached.insert_range(make_filter_range(successors(reached[i]), mayEnter));
  return {reached.begin(), reached.end()};
}

/// Blocks that are entered only at `entry`, with no barrier on the way.
struct BarrierFreeRegion {
  BarrierFreeRegion(BasicBlock *entry, const DominatorTree &dominators) : entry(entry) {
    SmallVector<BasicBlock *> dominated;
    dominators.getDescendants(entry, dominated);
    BlockSet afterBarrier = reachableFrom(filter_to_vector(dominated, hasBarrier),
                                          [&](BasicBlock *block) { return block != entry; });
    for (BasicBlock *block : dominated)
      if (!afterBarrier.contains(block) && !succ_empty(block))
        blocks.insert(block);
  }

  bool continuesInto(BasicBlock *block) const { return block != entry && blocks.contains(block); }

  BasicBlock *entry;
  BlockSet blocks;
};

BarrierFreeRegion largestRegionAround(BasicBlock *block, const DominatorTree &dominators) {
  BarrierFreeRegion region(block, dominators);
  for (DomTreeNode *node = dominators[block]->getIDom(); node->getIDom(); node = node->getIDom()) {
    BarrierFreeRegion larger(node->getBlock(), dominators);
    if (!larger.blocks.contains(block))
      break;
    region = std::move(larger);
  }
  return region;
}

/// Rewrites one region of a function that has no phis and no values that cross blocks.
class RegionScheduler {
public:
  /// `backEdges` are blocks that only jump to the header of a waiting loop.
  RegionScheduler(BarrierFreeRegion region, ArrayRef<BasicBlock *> backEdges)
      : region(std::move(region)), backEdges(backEdges), kernel(*backEdges.front()->getParent()),
        builder(&kernel.getEntryBlock().front()),
        place(builder.CreateAlloca(builder.getInt32Ty(), nullptr, "place")) {}

  /// Splits blocks before the warp operations that must wait. This comes before the demotion of
  /// values, which `schedule` assumes.
  void findWarpOperations() {
    BlockSet reached =
        reachableFrom(backEdges, [&](BasicBlock *block) { return region.continuesInto(block); });
    for (BasicBlock *block : to_vector(ReversePostOrderTraversal<Function *>(&kernel))) {
      // Lanes that are together at a block's first operation are together at the rest.
      auto first = find_if(*block, isWarpOperation);
      if (!reached.contains(block) || first == block->end())
        continue;
      region.blocks.insert(block->splitBasicBlock(first, "together"));
      beforeWarpOperations.push_back(block);
    }
  }

  void schedule() {
    SmallVector<BasicBlock *> blocks =
        filter_to_vector(make_pointer_range(kernel),
                         [&](BasicBlock *block) { return region.blocks.contains(block); });
    // The entry's instructions move on, so that the edges into it lead to the new loop.
    BasicBlock *start = region.entry->splitBasicBlock(region.entry->begin(), "start");
    replace(blocks, region.entry, start);
    region.blocks.insert(start);
    resume = region.entry->splitBasicBlock(region.entry->begin(), "resume");
    turn = newBlock("turn");
    builder.SetInsertPoint(region.entry->getTerminator());
    builder.CreateStore(builder.getInt32(0), place);

    // Places are numbered: the start, then waiting loops, warp operations and exits.
    targets.push_back(start);
    for (BasicBlock *block : backEdges)
      yieldAt(*block->getTerminator(), 0);
    unsigned firstWarpOperation = targets.size();
    for (BasicBlock *block : beforeWarpOperations)
      yieldAt(*block->getTerminator(), 0);
    unsigned firstExit = targets.size();
    for (BasicBlock *block : blocks)
      for (auto [index, successor] : enumerate(to_vector(successors(block))))
        if (!region.continuesInto(successor))
          yieldAt(*block->getTerminator(), index);

    emitResume(firstWarpOperation, firstExit);
    emitTurn(firstExit);
  }

private:
  BasicBlock *newBlock(const Twine &name) {
    return BasicBlock::Create(kernel.getContext(), name, &kernel);
  }

  Value *loadPlace() { return builder.CreateLoad(builder.getInt32Ty(), place); }

  void yieldAt(Instruction &branch, unsigned successor) {
    BasicBlock *target = branch.getSuccessor(successor);
    if (!is_contained(targets, target))
      targets.push_back(target);
    builder.SetInsertPoint(newBlock("yield"));
    builder.SetCurrentDebugLocation(branch.getDebugLoc());
    builder.CreateStore(builder.getInt32(find(targets, target) - targets.begin()), place);
    builder.CreateBr(turn);
    branch.setSuccessor(successor, builder.GetInsertBlock());
    region.blocks.insert(builder.GetInsertBlock());
  }

  void emitJump(Value *to, unsigned begin, unsigned end) {
    SwitchInst *jump = builder.CreateSwitch(to, targets[begin]);
    for (unsigned index = begin + 1; index < end; ++index)
      jump->addCase(builder.getInt32(index), targets[index]);
  }

  void emitResume(unsigned firstWarpOperation, unsigned firstExit) {
    resume->getTerminator()->eraseFromParent();
    builder.SetInsertPoint(resume);
    Value *current = loadPlace();
    if (firstWarpOperation != firstExit) {
      Value *stays = builder.getFalse();
      for (unsigned index = firstWarpOperation; index < firstExit; ++index) {
        Value *here = builder.getInt32(index);
        Value *behind = emitBallot(builder, builder.CreateICmpULT(current, here));
        stays = builder.CreateSelect(builder.CreateICmpEQ(current, here),
                                     builder.CreateIsNotNull(behind), stays);
      }
      BasicBlock *proceed = newBlock("proceed");
      builder.CreateCondBr(stays, turn, proceed);
      builder.SetInsertPoint(proceed);
    }
    emitJump(current, 0, firstExit);
  }

  void emitTurn(unsigned firstExit) {
    builder.SetInsertPoint(turn);
    if (firstExit == targets.size()) {
      builder.CreateBr(resume);
      return;
    }
    Value *current = loadPlace();
    BasicBlock *leave = newBlock("leave");
    builder.CreateCondBr(builder.CreateICmpULT(current, builder.getInt32(firstExit)), resume,
                         leave);
    builder.SetInsertPoint(leave);
    emitJump(current, firstExit, targets.size());
  }

  BarrierFreeRegion region;
  SmallVector<BasicBlock *> backEdges;
  SmallVector<BasicBlock *> beforeWarpOperations;
  Function &kernel;
  IRBuilder<> builder;
  AllocaInst *place;
  BasicBlock *resume = nullptr;
  BasicBlock *turn = nullptr;
  /// Where each place continues.
  SmallVector<BasicBlock *> targets;
};

} // namespace

void yieldInWaitingLoops(Function &kernel, Simplifier &simplifier) {
  SmallVector<BasicBlock *> backEdges;
  for (Loop *loop : findWaitingLoops(kernel, simplifier))
    backEdges.push_back(SplitEdge(loop->getLoopLatch(), loop->getHeader()));
  if (backEdges.empty())
    return;
  isolateBarriers(kernel);

  // Largest regions are disjoint, so each can be rewritten alone.
  DominatorTree dominators(kernel);
  SmallVector<std::unique_ptr<RegionScheduler>> schedulers;
  while (!backEdges.empty()) {
    BarrierFreeRegion region = largestRegionAround(backEdges.front(), dominators);
    auto isInside = [&](BasicBlock *block) { return region.blocks.contains(block); };
    schedulers.push_back(
        std::make_unique<RegionScheduler>(region, filter_to_vector(backEdges, isInside)));
    erase_if(backEdges, isInside);
  }
  for (auto &scheduler : schedulers)
    scheduler->findWarpOperations();
  demoteValuesAcrossBlocks(kernel);
  for (auto &scheduler : schedulers)
    scheduler->schedule();
  simplifier.run(kernel, PromotePass());
  normalizeControlFlow(kernel, simplifier);
}

} // namespace weft::prepare
