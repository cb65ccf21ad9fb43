//===- IdleRuns.h - The parts of a nest that a strip may not need ---------===//
#pragma once

#include "Evaluator.h"

namespace weft::cpu {

/// Calls `emit` for each member of `nest`, in order. A costly run of members that matter only where
/// one condition holds goes under a test that it holds in some lane of the strip.
void emitSkippingIdleRuns(Evaluator &evaluator, llvm::ArrayRef<mlir::Operation *> nest,
                          llvm::function_ref<void(mlir::Operation *)> emit);

} // namespace weft::cpu
