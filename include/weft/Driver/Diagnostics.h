//===- Diagnostics.h - Show errors and locations to the user --------------===//
#pragma once

#include "llvm/Support/Error.h"

namespace mlir {
class MLIRContext;
class Operation;
} // namespace mlir

namespace weft {

/// Prints the context's diagnostics to standard error as Clang would, each only once.
void printDiagnosticsAtSourceLines(mlir::MLIRContext &context);

/// Reduces each location under `root` to the user's line, a form that any Triton can read.
void keepOnlySourceLines(mlir::Operation *root);

/// Prints whatever the user has not been told yet, and returns the program's exit status.
int reportErrors(llvm::Error error, llvm::StringRef programName);

} // namespace weft
