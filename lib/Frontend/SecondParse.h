//===- SecondParse.h - Errors that parsing in another way cures -----------===//
#pragma once

#include "clang/Frontend/CompilerInstance.h"

namespace weft {

/// How to parse the next time.
struct Remedy {
  bool empty() const { return argument.empty() && correctedFiles.empty(); }

  llvm::StringRef argument;
  /// Their text, by path.
  llvm::StringMap<std::string> correctedFiles;
};

/// If the first error is one that can be cured, fills in `remedy` and prints nothing more.
void watchForRemedies(clang::CompilerInstance &compiler, Remedy &remedy);

/// Whether this parse was given the `argument` of a remedy.
bool hasRemedy(clang::CompilerInstance &compiler, llvm::StringRef argument);

} // namespace weft
