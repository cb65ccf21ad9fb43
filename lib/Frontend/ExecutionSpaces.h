//===- ExecutionSpaces.h - Treat `__host__` and `__device__` as nvcc does -===//
#pragma once

#include "clang/Frontend/CompilerInstance.h"

namespace weft {

/// For a file in which Clang has refused a declaration or a call for its execution space.
constexpr llvm::StringLiteral relaxSpacesArgument = "-D__WEFT_RELAX_SPACES";
/// The same, and on the host's side device code may then call any of the program's functions.
constexpr llvm::StringLiteral hostTwinsArgument = "-D__WEFT_HOST_TWINS";

/// Readies a compiler that was given `relaxSpacesArgument`.
void prepareToRelaxSpaces(clang::CompilerInstance &compiler);

} // namespace weft
