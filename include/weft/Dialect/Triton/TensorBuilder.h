//===- TensorBuilder.h - Short spellings for building Triton IR -----------===//
#pragma once

#include "weft/Dialect/Triton/TritonDialect.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

namespace weft::tt {

/// Works alike on scalars and tensors. A number as an operand takes the type of the other one.
class TensorBuilder : public mlir::ImplicitLocOpBuilder {
public:
  using Value = mlir::Value;

  /// Builds before `op`, at its location.
  explicit TensorBuilder(mlir::Operation *op) : ImplicitLocOpBuilder(op->getLoc(), op) {}

  Value integer(mlir::Type type, int64_t value);
  Value real(mlir::Type type, double value);

  template <typename Op, typename... Arguments>
  Value make(Arguments... arguments) {
    return Op::create(*this, arguments...)->getResult(0);
  }
  template <typename Op>
  Value with(Value x, int64_t y) {
    return make<Op>(x, integer(x.getType(), y));
  }
  Value compare(mlir::arith::CmpIPredicate predicate, Value x, int64_t y);
  Value compare(mlir::arith::CmpFPredicate predicate, Value x, double y);

  // These four change the element type and keep the shape.
  template <typename Op>
  Value convert(Value x, mlir::Type element) {
    return make<Op>(withElementType(x.getType(), element), x);
  }
  Value resizeInteger(Value x, unsigned bits, bool isSigned);
  Value resizeFloat(Value x, mlir::Type element);
  Value toBits(Value x);

  /// Repeats a scalar. Anything else already has the shape.
  Value spread(Value x, llvm::ArrayRef<int64_t> shape);
  /// Repeats a tensor with one axis along all the axes of `shape` but `axis`.
  Value along(Value x, llvm::ArrayRef<int64_t> shape, unsigned axis);
};

} // namespace weft::tt
