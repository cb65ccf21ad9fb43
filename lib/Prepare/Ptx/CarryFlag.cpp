//===- CarryFlag.cpp - The flag that `add.cc` sets and `addc` reads -------===//
//
// Libraries of long integers wrap each such instruction in a function of its own, and count on
// inlining to join them. So the flag is a pair of builtins until then.
//
//===----------------------------------------------------------------------===//

#include "CarryFlag.h"

#include "../Builtins.h"
#include "../Passes.h"

using namespace llvm;

namespace weft::prepare::ptx {

Value *readCarry(IRBuilder<> &builder) {
  return emitBuiltin(builder, "carry", builder.getInt1Ty());
}

void writeCarry(IRBuilder<> &builder, Value *carry) {
  emitBuiltin(builder, "set_carry", builder.getVoidTy(), carry);
}

bool usesCarry(const Instruction &instruction) {
  return is_contained<StringRef>({"__weft_carry", "__weft_set_carry"}, calleeName(instruction));
}

void lowerCarryFlag(Function &function) {
  if (none_of(instructions(function), usesCarry))
    return;
  Type *type = Type::getInt1Ty(function.getContext());
  AllocaInst *flag = addLocal(function, type, "carry");
  IRBuilder<> builder(flag->getNextNode());
  builder.CreateStore(builder.getFalse(), flag);
  for (CallInst *call : instructionsOf<CallInst>(function)) {
    if (!usesCarry(*call))
      continue;
    builder.SetInsertPoint(call);
    if (call->arg_empty())
      call->replaceAllUsesWith(builder.CreateLoad(type, flag));
    else
      builder.CreateStore(call->getArgOperand(0), flag);
    call->eraseFromParent();
  }
}

} // namespace weft::prepare::ptx
