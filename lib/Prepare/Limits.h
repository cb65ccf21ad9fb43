//===- Limits.h - Refuse what is too large to compile in good time --------===//
#pragma once

#include "llvm/IR/Function.h"
#include "llvm/Support/Error.h"

namespace weft::prepare {

/// Of parameters, local variables and values. It takes Clang's output, before any pass.
llvm::Error checkSizes(const llvm::Function &function);
/// Of loops and branches, once calls are inlined.
llvm::Error checkNesting(llvm::Function &function);
/// Of the branches that `flattenBranches` has had to leave.
llvm::Error checkFlattenedNesting(llvm::Function &function);

} // namespace weft::prepare
