//===- Steps.h - The steps of importing Triton IR -------------------------===//
//
// Each assumes those above it. One that fails has reported why.
//
//===----------------------------------------------------------------------===//
#pragma once

#include "weft/Dialect/Triton/FrontEndOps.h"
#include "weft/Dialect/Triton/TensorBuilder.h"

#include "mlir/IR/BuiltinOps.h"

namespace weft::tt {

/// Leaves only the public functions, with no calls and with one block in each region. The regions
/// of reductions, scans and maps have no `scf.if` that is free of effects.
mlir::LogicalResult flattenControlFlow(mlir::ModuleOp module);

/// Rewrites the ops of FrontEndOps.td, except for `tt.fp_to_fp` and those left to the back end.
mlir::LogicalResult expandFrontEndOps(mlir::ModuleOp module);

/// Forms fused multiply-adds, if the module has the attribute `weft.fuse_multiply_add`.
void fuseProducts(mlir::ModuleOp module);

/// Rewrites calls of the functions in libdevice that MathFunctions.def lacks. Unknown ones stay.
void expandLibraryCalls(mlir::ModuleOp module);

/// Rewrites `tt.fp_to_fp`, and makes each 8-bit float an `i8`.
mlir::LogicalResult expandFloatConversions(mlir::ModuleOp module);

/// Where a loop moves all of a tensor's addresses or indices by one amount, it carries that amount.
void carryOffsets(mlir::ModuleOp module);

/// The ops of a kind, innermost first, so that they can be replaced while the list is walked.
template <typename Op>
llvm::SmallVector<Op> listOps(mlir::Operation *root) {
  llvm::SmallVector<Op> ops;
  root->walk([&](Op op) { ops.push_back(op); });
  return ops;
}

inline void replace(mlir::Operation *op, mlir::ValueRange results) {
  op->replaceAllUsesWith(results);
  op->erase();
}

} // namespace weft::tt
