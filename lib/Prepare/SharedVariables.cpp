//===- SharedVariables.cpp - Dynamic and static shared memory -------------===//
//
// Every `extern __shared__` array starts at the same address, but LLVM takes two variables never
// to overlap. So they become one.
//
//===----------------------------------------------------------------------===//

#include "Passes.h"

using namespace llvm;

namespace weft::prepare {

void mergeDynamicSharedVariables(Module &module) {
  GlobalVariable *first = nullptr;
  for (GlobalVariable &variable : module.globals()) {
    if (variable.getAddressSpace() != sharedAddressSpace || !variable.isDeclaration())
      continue;
    if (!first) {
      first = &variable;
      continue;
    }
    first->setAlignment(std::max(first->getAlign().valueOrOne(), variable.getAlign().valueOrOne()));
    variable.replaceAllUsesWith(first);
  }
}

uint64_t staticSharedBytes(const Module &module) {
  uint64_t bytes = 0;
  for (const GlobalVariable &variable : module.globals())
    if (variable.getAddressSpace() == sharedAddressSpace && !variable.isDeclaration())
      bytes = alignTo(bytes, variable.getAlign().valueOrOne()) +
              module.getDataLayout().getTypeAllocSize(variable.getValueType());
  return bytes;
}

} // namespace weft::prepare
