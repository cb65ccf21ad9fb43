//===- RunLeaversFirst.cpp - Run the threads that end before those that wait -===//
//
//   if (i >= n) { cell[t] = 0; return; }
//   barrier; use(cell[t + 1]);
//
// A barrier opens only once the other threads have ended, so all that those do comes before it.
// Lockstep can choose which side of a branch runs first (`unfoldSides`), but not the order of the
// blocks at which paths join or a loop has been left. So each way out that writes becomes one side
// of a branch.
//
//===----------------------------------------------------------------------===//

#include "Passes.h"
#include "ResumableRegion.h"
#include "Simplifier.h"
#include "Variance.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/Mem2Reg.h"

using namespace llvm;

namespace weft::prepare {
namespace {

bool writes(const BasicBlock &block) {
  return any_of(block, IsaPred<StoreInst, AtomicRMWInst, AtomicCmpXchgInst>);
}

/// `ends`, and the blocks that reach them without passing `top`, which is one of those.
SetVector<BasicBlock *> leadingTo(ArrayRef<BasicBlock *> ends, const BasicBlock *top = nullptr) {
  SetVector<BasicBlock *> blocks(ends.begin(), ends.end());
  for (size_t i = 0; i < blocks.size(); ++i)
    if (blocks[i] != top)
      blocks.insert_range(predecessors(blocks[i]));
  return blocks;
}

bool onlyReturns(const BasicBlock &block) { return isa<ReturnInst>(block.front()); }

/// Gives the threads that come from `leavers` their own copy of the kernel's last block.
void copyTail(BasicBlock *tail, ArrayRef<BasicBlock *> leavers) {
  BasicBlock *entry = SplitBlockPredecessors(tail, leavers, ".leave");
  ValueToValueMapTy values;
  BasicBlock *copy = CloneBasicBlock(tail, values, ".leave", tail->getParent());
  for (PHINode &phi : tail->phis()) {
    cast<Instruction>(values[&phi])->eraseFromParent();
    values[&phi] = phi.getIncomingValueForBlock(entry);
  }
  remapInstructionsInBlocks(copy, values);
  tail->removePredecessor(entry, /*KeepOneInputPHIs=*/true);
  entry->getTerminator()->setSuccessor(0, copy);
}

class Orderer {
public:
  Orderer(Function &kernel, Among among, const Assumptions &assumptions, Simplifier &simplifier)
      : kernel(kernel), among(among), assumptions(assumptions), simplifier(simplifier),
        dominators(kernel), loops(dominators) {
    for (BasicBlock &block : kernel)
      if (any_of(block, [&](Instruction &each) { return ordersMemory(each, among); }))
        exchanges.push_back(&block);
    waiting = leadingTo(exchanges);
  }

  /// Returns whether blocks were added, after which a new `Orderer` has to go on.
  bool run() {
    for (BasicBlock *block : ReversePostOrderTraversal<Function *>(&kernel))
      if (isWayOut(block) && (separateTail(block) || giveOwnBranch(block)))
        return true;
    return false;
  }

private:
  BasicBlock *dominatorOf(BasicBlock *block) const {
    return dominators[block]->getIDom()->getBlock();
  }

  /// Whether `block` starts code that writes, and from which no exchange is reached any more.
  bool isWayOut(BasicBlock *block) const {
    return !block->isEntryBlock() && !waiting.contains(block) &&
           waiting.contains(dominatorOf(block)) &&
           any_of(depth_first(dominators[block]),
                  [](const DomTreeNode *node) { return writes(*node->getBlock()); });
  }

  bool splitsAny(ArrayRef<BasicBlock *> blocks) {
    if (!variance)
      variance.emplace(kernel, among, assumptions, dominators, loops);
    return any_of(blocks, [&](BasicBlock *block) { return variance->splits(block); });
  }

  /// Instcombine merges the last stores of two paths, even if only one of those has an exchange.
  bool separateTail(BasicBlock *tail) {
    BasicBlock *next = tail->getSingleSuccessor(), *top = dominatorOf(tail);
    if (tail->getSinglePredecessor() || (next ? !onlyReturns(*next) : !succ_empty(tail)))
      return false;
    BlockSet afterExchange =
        reachableFrom(filter_to_vector(exchanges,
                                       [&](BasicBlock *exchange) {
                                         return dominators.properlyDominates(top, exchange);
                                       }),
                      [](BasicBlock *) { return true; });
    SmallVector<BasicBlock *> leavers = filter_to_vector(
        predecessors(tail), [&](BasicBlock *from) { return !afterExchange.contains(from); });
    if (leavers.empty() || leavers.size() == pred_size(tail) ||
        !splitsAny(leadingTo(leavers, top).getArrayRef()))
      return false;
    copyTail(tail, leavers);
    return true;
  }

  bool giveOwnBranch(BasicBlock *wayOut) {
    BasicBlock *top = dominatorOf(wayOut);
    if (const Loop *loop = loops.getLoopFor(top))
      top = loop->getOutermostLoop()->getLoopPreheader();
    if (wayOut->getSinglePredecessor() == top)
      return false;

    SmallVector<BasicBlock *> entries(predecessors(wayOut));
    SetVector<BasicBlock *> before = leadingTo(entries, top);
    auto alsoLeadsToExchange = [&](BasicBlock *block) {
      return any_of(successors(block), [&](BasicBlock *next) {
        return !before.contains(next) && waiting.contains(next);
      });
    };
    if (none_of(before, alsoLeadsToExchange) || !splitsAny(before.getArrayRef()))
      return false;
    demoteValuesAcrossBlocks(kernel);
    before.insert(SplitBlockPredecessors(wayOut, entries, ".leave"));
    leaveThroughHub(before, wayOut);
    simplifier.run(kernel, PromotePass());
    return true;
  }

  Function &kernel;
  Among among;
  const Assumptions &assumptions;
  Simplifier &simplifier;
  DominatorTree dominators;
  LoopInfo loops;
  std::optional<Variance> variance;
  SmallVector<BasicBlock *> exchanges;
  /// The blocks that have an exchange, or may lead to one.
  SetVector<BasicBlock *> waiting;
};

} // namespace

void runLeaversFirst(Function &kernel, const Assumptions &assumptions, Simplifier &simplifier) {
  // A thread may meet its warp on its way out of the block, so barriers have the last word.
  for (Among among : {Among::Warp, Among::Block})
    while (Orderer(kernel, among, assumptions, simplifier).run())
      normalizeControlFlow(kernel, simplifier);
}

} // namespace weft::prepare
