//===- AlignElements.h - Say that accesses are aligned to their elements --===//
#pragma once

#include "llvm/IR/Module.h"

namespace weft::cpu {

void alignElements(llvm::Module &module);

} // namespace weft::cpu
