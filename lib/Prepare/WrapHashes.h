//===- WrapHashes.h - Let hashes overflow a signed integer ----------------===//
#pragma once

#include "llvm/IR/Function.h"

namespace weft::prepare {

/// Assumes that calls are inlined and variables are values, and that instcombine has not run.
void wrapHashes(llvm::Function &function);

} // namespace weft::prepare
