//===- Ranges.h - Which integers of Triton IR are never negative ----------===//
#pragma once

#include "weft/Dialect/Triton/TritonDialect.h"

#include "mlir/Interfaces/InferIntRangeInterface.h"

namespace weft::python {

/// An unsigned operation on such integers can be printed as the plain, signed one. The answers hold
/// in all lanes, active or not.
class Ranges {
public:
  explicit Ranges(tt::FuncOp function);

  bool isNonNegative(mlir::Value value) const { return get(value).smin().isNonNegative(); }

private:
  mlir::ConstantIntRanges get(mlir::Value value) const;
  void infer(mlir::Operation *op);

  llvm::DenseMap<mlir::Value, mlir::ConstantIntRanges> known;
};

} // namespace weft::python
