//===- ResumableRegion.h - Code in which a thread can pause ---------------===//
#pragma once

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/IR/IRBuilder.h"

namespace weft::prepare {

using BlockSet = llvm::SmallPtrSet<llvm::BasicBlock *, 32>;

/// `starts`, and the blocks that they reach through those that `mayEnter` accepts.
BlockSet reachableFrom(llvm::ArrayRef<llvm::BasicBlock *> starts,
                       llvm::function_ref<bool(llvm::BasicBlock *)> mayEnter);

/// Gives each barrier and return a block of its own, so that a region can end just before it.
void isolateBarriers(llvm::Function &kernel);

/// Moves phis, and values that cross blocks, into local variables. Edges can then be redirected.
void demoteValuesAcrossBlocks(llvm::Function &kernel);

/// Sends all edges that leave `piece` through one chain of tests, which starts with that for
/// `first`. Values are demoted.
void leaveThroughHub(const llvm::SetVector<llvm::BasicBlock *> &piece, llvm::BasicBlock *first);

/// Blocks that are entered only at `entry`. An edge back to it leaves the region.
struct Region {
  bool continuesInto(llvm::BasicBlock *block) const {
    return block != entry && blocks.contains(block);
  }
  /// Starts a new block of the region at `instruction`, and returns the one before it.
  llvm::BasicBlock *splitBefore(llvm::Instruction &instruction);

  llvm::BasicBlock *entry = nullptr;
  BlockSet blocks;
};

/// Makes one call of all those with the same callee, and returns the blocks that jump to them. Each
/// call is alone in its block, and values are demoted.
llvm::SmallVector<llvm::BasicBlock *> joinCalls(Region &region,
                                                llvm::ArrayRef<llvm::CallInst *> calls);

/// Given a thread's place and the number of places, builds whether it sits out this turn.
using StayRule = llvm::function_ref<llvm::Value *(llvm::IRBuilder<> &, llvm::Value *, unsigned)>;

/// Turns the region into a loop, in each turn of which threads run as far as their next pause.
/// `pauses` are blocks that end in a plain jump. Their targets are the places from 1 on, in order.
/// Values are demoted.
void makeResumable(Region region, llvm::ArrayRef<llvm::BasicBlock *> pauses, StayRule stays = {});

} // namespace weft::prepare
