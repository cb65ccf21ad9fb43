//===- Retarget.h - Supply what only x86-64 gives for free ----------------===//
#pragma once

#include "llvm/IR/Module.h"
#include "llvm/Target/TargetMachine.h"

namespace weft::cpu {

/// Takes the emitter's output, before it is optimised.
void retarget(llvm::Module &module, const llvm::TargetMachine &machine);

} // namespace weft::cpu
