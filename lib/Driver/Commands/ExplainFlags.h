//===- ExplainFlags.h - What other flags would do for a kernel ------------===//
#pragma once

#include "Compile.h"

namespace weft {

using CompileFunction = llvm::function_ref<llvm::Error(const CompileRequest &)>;

/// Emits the remarks that `compile` would give for stronger flags than those of `request`, whose
/// order of sums is set.
llvm::Error explainFlags(mlir::MLIRContext &context, CompileRequest request,
                         CompileFunction compile);

} // namespace weft
