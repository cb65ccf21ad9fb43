//===- Conditions.h - Take conditions and comparisons apart ---------------===//
#pragma once

#include "weft/Dialect/Simt/SimtDialect.h"

namespace weft::simt {

/// Visits conditions, each perhaps negated, that all hold exactly when `condition` does, or when
/// it does not if `isNegated`. Only those that `maySplit` accepts are taken apart.
void forEachConjunct(mlir::Value condition, bool isNegated,
                     llvm::function_ref<bool(mlir::Value)> maySplit,
                     llvm::function_ref<void(mlir::Value, bool isNegated)> visit);

/// A comparison, minimum or maximum of two indices, whose result follows from their order.
struct OrderTest {
  static std::optional<OrderTest> match(mlir::Operation *op);

  /// The result if `a < b`, or otherwise if `a > b`. A constant is built in front of the op.
  mlir::Value buildResult(bool isLess) const;
  /// By how much the two must differ for that result: 0 if equal values give it too, or else 1.
  int64_t getGap(bool isLess) const;

  mlir::Operation *op;
  mlir::Value a, b;
  /// It then agrees with the signed order only where the smaller side is not negative.
  bool isUnsigned;
};

} // namespace weft::simt
