//===- NormalizeControlFlow.cpp - Bring the CFG into the form that can be structured -===//
//
// Afterwards the terminators are branches and one return, every cycle is a natural loop with one
// latch and an exit, and loops are in LLVM's simplified and LCSSA forms.
//
//===----------------------------------------------------------------------===//

#include "Passes.h"
#include "Simplifier.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/FixIrreducible.h"
#include "llvm/Transforms/Utils/LCSSA.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/LoopSimplify.h"
#include "llvm/Transforms/Utils/LowerSwitch.h"

using namespace llvm;

namespace weft::prepare {
namespace {

/// LoopSimplify would make a nest of a loop with a `continue`, in whose inner loop the threads
/// then wait for each other.
void mergeLatches(Function &kernel) {
  DominatorTree dominators(kernel);
  LoopInfo loops(dominators);
  for (Loop *loop : loops.getLoopsInPreorder()) {
    if (loop->getLoopLatch())
      continue;
    SmallSetVector<BasicBlock *, 4> latches;
    for (BasicBlock *predecessor : predecessors(loop->getHeader()))
      if (loop->contains(predecessor))
        latches.insert(predecessor);
    SplitBlockPredecessors(loop->getHeader(), latches.getArrayRef(), ".latch", &dominators, &loops);
  }
}

/// A thread that reaches `unreachable` returns.
void unifyReturns(Function &kernel) {
  SmallVector<Instruction *> ends;
  for (BasicBlock &block : kernel)
    if (succ_empty(&block))
      ends.push_back(block.getTerminator());
  if (ends.size() == 1 && isa<ReturnInst>(ends.front()))
    return;
  BasicBlock *exit = BasicBlock::Create(kernel.getContext(), "return", &kernel);
  IRBuilder<> builder(exit);
  Type *type = kernel.getReturnType();
  PHINode *result = type->isVoidTy() ? nullptr : builder.CreatePHI(type, ends.size());
  builder.CreateRet(result);
  for (Instruction *end : ends) {
    if (result)
      result->addIncoming(isa<ReturnInst>(end) ? end->getOperand(0) : Constant::getNullValue(type),
                          end->getParent());
    IRBuilder<>(end).CreateBr(exit);
    end->eraseFromParent();
  }
}

/// An endless loop gets an exit that is never taken.
void addMissingExits(Function &kernel) {
  DominatorTree dominators(kernel);
  LoopInfo loops(dominators);
  for (Loop *loop : loops) {
    if (!loop->hasNoExitBlocks())
      continue;
    BasicBlock *latch = SplitEdge(loop->getLoopLatch(), loop->getHeader());
    BasicBlock *exit = BasicBlock::Create(kernel.getContext(), "never", &kernel);
    Type *type = kernel.getReturnType();
    IRBuilder<>(exit).CreateRet(type->isVoidTy() ? nullptr : Constant::getNullValue(type));
    ReplaceInstWithInst(latch->getTerminator(),
                        BranchInst::Create(latch->getSingleSuccessor(), exit,
                                           ConstantInt::getTrue(kernel.getContext())));
  }
}

} // namespace

void normalizeLoops(Function &kernel, Simplifier &simplifier) {
  mergeLatches(kernel);
  simplifier.run(kernel, LoopSimplifyPass(), LCSSAPass());
}

void normalizeControlFlow(Function &kernel, Simplifier &simplifier) {
  removeUnreachableBlocks(kernel);
  simplifier.run(kernel, LowerSwitchPass(), FixIrreduciblePass());
  mergeLatches(kernel);
  addMissingExits(kernel);
  unifyReturns(kernel);
  normalizeLoops(kernel, simplifier);
}

} // namespace weft::prepare
