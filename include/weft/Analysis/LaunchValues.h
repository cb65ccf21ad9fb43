//===- LaunchValues.h - Integers that the launch alone decides ------------===//
#pragma once

#include "weft/Dialect/Simt/Kernel.h"
#include "weft/Dialect/Simt/ScalarBuilder.h"

namespace weft::simt {

/// Whether `value` follows from the arguments and the grid's size by a little harmless arithmetic.
inline bool isLaunchValue(Kernel kernel, mlir::Value value, unsigned depth = 0) {
  constexpr unsigned maxDepth = 8;
  mlir::Operation *op = value.getDefiningOp();
  if (!op)
    return value.getParentBlock() == &kernel.getBody();
  return mlir::isa<GridDimOp>(op) ||
         (depth < maxDepth && mlir::isa<mlir::arith::ArithDialect>(op->getDialect()) &&
          mlir::isPure(op) &&
          llvm::all_of(
              op->getOperands(),
              [&](mlir::Value operand) { return isLaunchValue(kernel, operand, depth + 1); }));
}

/// Computes such a value again, where the builder stands.
inline mlir::Value recompute(ScalarBuilder &builder, mlir::Value value) {
  mlir::Operation *op = value.getDefiningOp();
  if (!op)
    return value;
  mlir::IRMapping mapping;
  for (mlir::Value operand : op->getOperands())
    mapping.map(operand, recompute(builder, operand));
  return builder.clone(*op, mapping)
      ->getResult(mlir::cast<mlir::OpResult>(value).getResultNumber());
}

} // namespace weft::simt
