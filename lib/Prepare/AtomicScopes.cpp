//===- AtomicScopes.cpp - Give atomics and fences their CUDA scope --------===//
//
// Clang 22 emits every atomic for NVPTX at system scope, which is the slowest. Weft's headers
// annotate the function around each one with the scope that they mean.
//
//===----------------------------------------------------------------------===//

#include "Passes.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Constants.h"

using namespace llvm;

namespace weft::prepare {

void applyAtomicScopes(Module &module) {
  GlobalVariable *annotations = module.getNamedGlobal("llvm.global.annotations");
  if (!annotations)
    return;
  for (Value *entry : annotations->getInitializer()->operand_values()) {
    auto *annotation = cast<Constant>(entry);
    auto *function = dyn_cast<Function>(annotation->getOperand(0)->stripPointerCasts());
    StringRef scope;
    if (!function || !getConstantStringInfo(annotation->getOperand(1), scope) ||
        !scope.consume_front("weft.scope=") || scope == "system")
      continue;
    for (Instruction &instruction : instructions(*function))
      if (instruction.isAtomic())
        setAtomicSyncScopeID(&instruction, module.getContext().getOrInsertSyncScopeID(scope));
  }
  annotations->eraseFromParent();
}

} // namespace weft::prepare
