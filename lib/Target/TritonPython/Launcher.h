//===- Launcher.h - The Python function that stands for `<<<...>>>` -------===//
#pragma once

#include "Identifiers.h"

#include "weft/Dialect/Triton/TritonDialect.h"
#include "weft/Target/TritonPython/Translate.h"

namespace weft::python {

/// The names that a module's kernel and launcher share.
struct Interface {
  std::string launcher, kernel;
  /// One for each argument of the Triton function.
  llvm::SmallVector<std::string> parameters;
  /// Holds all of those.
  Identifiers identifiers;
};

std::string printLauncher(tt::FuncOp function, const Manifest &manifest, const Source &source,
                          const Interface &interface);

} // namespace weft::python
