//===- ScalarBuilder.h - Short spellings for scalar arithmetic ------------===//
#pragma once

#include "weft/Dialect/Simt/SimtDialect.h"

namespace weft::simt {

/// Builds and folds `arith` ops at one location. The second operand of a binary op may be a number,
/// which takes the type of the first.
class ScalarBuilder : public mlir::ImplicitLocOpBuilder {
public:
  using Value = mlir::Value;
  using Predicate = mlir::arith::CmpIPredicate;

  using ImplicitLocOpBuilder::ImplicitLocOpBuilder;
  /// Builds before `op`, at its location.
  explicit ScalarBuilder(mlir::Operation *op) : ImplicitLocOpBuilder(op->getLoc(), op) {}

  Value constant(mlir::Type type, int64_t value);
  Value i32(int64_t value) { return constant(getI32Type(), value); }
  Value i64(int64_t value) { return constant(getI64Type(), value); }
  Value boolean(bool value) { return constant(getI1Type(), value); }
  /// Of an integer or a floating-point type.
  Value zero(mlir::Type type);

  template <typename Op>
  Value binary(Value a, Value b) {
    return createOrFold<Op>(a, b);
  }
  template <typename Op>
  Value binary(Value a, int64_t b) {
    return binary<Op>(a, constant(a.getType(), b));
  }
  Value add(Value a, auto b) { return binary<mlir::arith::AddIOp>(a, b); }
  Value sub(Value a, auto b) { return binary<mlir::arith::SubIOp>(a, b); }
  Value mul(Value a, auto b) { return binary<mlir::arith::MulIOp>(a, b); }
  Value udiv(Value a, auto b) { return binary<mlir::arith::DivUIOp>(a, b); }
  Value urem(Value a, auto b) { return binary<mlir::arith::RemUIOp>(a, b); }
  Value bitAnd(Value a, auto b) { return binary<mlir::arith::AndIOp>(a, b); }
  Value bitOr(Value a, auto b) { return binary<mlir::arith::OrIOp>(a, b); }
  Value bitXor(Value a, auto b) { return binary<mlir::arith::XOrIOp>(a, b); }
  Value shl(Value a, auto b) { return binary<mlir::arith::ShLIOp>(a, b); }
  Value lshr(Value a, auto b) { return binary<mlir::arith::ShRUIOp>(a, b); }
  Value ashr(Value a, auto b) { return binary<mlir::arith::ShRSIOp>(a, b); }

  /// For results known not to overflow, in the lanes that use them.
  Value addNoWrap(Value a, Value b);
  Value subNoWrap(Value a, Value b);
  Value mulNoWrap(Value a, Value b);

  /// The combiner is not the exchange. These also take tensors.
  Value combine(Combiner combiner, Value a, Value b);

  Value compare(Predicate predicate, Value a, Value b);
  Value compare(Predicate predicate, Value a, int64_t b);
  Value select(Value condition, Value ifTrue, Value ifFalse);
  Value logicalNot(Value condition);
  /// A null condition counts as true.
  Value logicalAnd(Value a, Value b);

  /// Extends or truncates an integer.
  Value signedCast(Value value, mlir::Type type);
  Value unsignedCast(Value value, mlir::Type type);
  Value bitcast(Value value, mlir::Type type);

  /// `scf.if condition { yield body() } else { yield otherwise }`.
  mlir::scf::IfOp guard(Value condition, mlir::ValueRange otherwise,
                        llvm::function_ref<llvm::SmallVector<Value>()> body);
  /// Moves `first` and the ops after it, up to its block's terminator, under a condition.
  mlir::scf::IfOp guardRest(Value condition, mlir::Operation *first);
  /// An `scf.for` whose `body` maps the counter and the carried values to their next ones.
  mlir::scf::ForOp loop(Value lower, Value upper, Value step, mlir::ValueRange initial,
                        llvm::function_ref<llvm::SmallVector<Value>(Value, mlir::ValueRange)> body);
  /// Copies the ops of `block`, given its arguments, and returns the operands of its terminator.
  llvm::SmallVector<Value> inlineCopy(mlir::Block &block, mlir::ValueRange arguments);
  /// Copies one trip of `loop`, and returns the next carried values.
  llvm::SmallVector<Value> inlineTrip(mlir::scf::ForOp loop, Value counter,
                                      mlir::ValueRange carried);
};

/// The signed value of an integer constant.
std::optional<int64_t> getConstant(mlir::Value value);

} // namespace weft::simt
