//===- MakeResumable.cpp - Let a thread pause and go on -------------------===//
//
//   entry:  br %body                 entry:  switch thread.position, %body [7, %resume]
//   body:   %a = ...          ->     body:   %a = ...; frame[k] = %a; thread.position = 7; ret
//           <pause 7>                resume: use frame[k]
//           use %a
//
// The kernel is one function, so a thread needs no stack of its own.
//
//===----------------------------------------------------------------------===//

#include "Steps.h"

#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace weft::cpu::sanitize {

void makeResumable(Function &function, ArrayRef<Pause> pauses, Tables &tables) {
  constexpr size_t position = offsetof(SanitizedThread, position);
  ThreadBuilder b(function.getContext());
  for (BasicBlock &block : function)
    if (isa<ReturnInst, UnreachableInst>(block.getTerminator())) {
      block.getTerminator()->eraseFromParent();
      b.SetInsertPoint(&block);
      b.write(position, b.getInt32(SanitizedThread::end));
      b.CreateRetVoid();
    }

  Instruction *jump = function.getEntryBlock().getTerminator();
  b.SetInsertPoint(jump);
  SwitchInst *dispatch = b.CreateSwitch(b.read(b.getInt32Ty(), position), jump->getSuccessor(0));
  jump->eraseFromParent();
  // Last first, so that splitting a block moves few instructions.
  for (const Pause &pause : reverse(pauses)) {
    BasicBlock *before = pause.next->getParent();
    dispatch->addCase(b.getInt32(pause.site), before->splitBasicBlock(pause.next, "resume"));
    before->getTerminator()->eraseFromParent();
    b.SetInsertPoint(before);
    b.SetCurrentDebugLocation(pause.next->getDebugLoc());
    b.write(position, b.getInt32(pause.site));
    b.CreateRetVoid();
  }

  DominatorTree dominators(function);
  SmallVector<Instruction *> kept;
  for (Instruction &value : instructions(function))
    if (any_of(value.uses(), [&](const Use &use) { return !dominators.dominates(&value, use); }))
      kept.push_back(&value);
  for (Instruction *value : kept) {
    AllocaInst *slot = DemoteRegToStack(*value);
    uint64_t offsetBytes = alignTo(tables.frameBytes, slot->getAlign());
    tables.frameBytes = offsetBytes + *slot->getAllocationSize(function.getDataLayout());
    moveToFrame(*slot, offsetBytes);
  }
}

} // namespace weft::cpu::sanitize
