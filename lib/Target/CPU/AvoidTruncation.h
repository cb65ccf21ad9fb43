//===- AvoidTruncation.h - Keep `vfcvt.rtz` out of RISC-V code ------------===//
#pragma once

#include "llvm/IR/Module.h"

namespace weft::cpu {

/// Runs after the optimiser, which could undo it.
void avoidTruncatingConversions(llvm::Module &module);

} // namespace weft::cpu
