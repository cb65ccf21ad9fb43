//===- SecondParse.h - Errors that parsing in another way cures -----------===//
#pragma once

#include "clang/Frontend/CompilerInstance.h"

namespace weft {

/// If the first error is one that an argument would cure, sets `remedy` to that argument and prints
/// nothing more.
void watchForRemedies(clang::CompilerInstance &compiler, llvm::StringRef &remedy);

} // namespace weft
