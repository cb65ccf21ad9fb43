//===- ExpandArithmetic.cpp - Leave only arithmetic that Triton gets right ===//
//
// Inactive lanes compute too, on any values, so no op may trap or be undefined:
//  - A zero divisor becomes one. Signed division works on magnitudes, which also avoids Triton's
//    axis analysis, which assumes that a dividend is not negative.
//  - A shift by the width or more gives what it gives on NVIDIA's GPUs.
//
// Ops and types that some Triton back end lacks are rebuilt from those that all of them have.
//
//===----------------------------------------------------------------------===//

#include "weft/Analysis/IndexAnalysis.h"
#include "weft/Transforms/Passes.h"

using namespace mlir;

namespace weft::simt {
namespace {

using Predicate = arith::CmpIPredicate;

unsigned getWidth(Value value) { return value.getType().getIntOrFloatBitWidth(); }
bool isNarrowFloat(Value value) { return isa<FloatType>(value.getType()) && getWidth(value) < 32; }

class Expander {
public:
  Expander(IndexAnalysis &indices, Operation *op) : indices(indices), op(op), builder(op) {}

  /// The value that replaces the op's result, or null if the op stays.
  Value expand() {
    return TypeSwitch<Operation *, Value>(op)
        .Case<arith::DivUIOp, arith::RemUIOp>([&](auto) {
          op->setOperand(1, avoidZero(in(1), in(1)));
          return Value();
        })
        .Case<arith::DivSIOp, arith::RemSIOp>([&](auto) { return divideSigned(); })
        .Case<arith::ShLIOp, arith::ShRUIOp, arith::ShRSIOp>([&](auto) { return clampShift(); })
        .Case([&](math::AbsIOp) { return magnitude(in(0)); })
        .Case([&](math::CtPopOp) { return countOnes(in(0)); })
        .Case([&](math::CountLeadingZerosOp) { return countLeadingZeros(in(0)); })
        .Case([&](math::CountTrailingZerosOp) {
          return countOnes(builder.bitAnd(builder.bitXor(in(0), -1), builder.sub(in(0), 1)));
        })
        .Case<math::CopySignOp, arith::NegFOp, math::AbsFOp>([&](auto) { return changeSign(); })
        .Case<arith::SIToFPOp, arith::UIToFPOp>([&](auto) { return convertToFloat(); })
        .Case<arith::FPToSIOp, arith::FPToUIOp>([&](auto) { return convertToInteger(); })
        .Case<arith::ExtFOp, arith::TruncFOp>([&](auto) { return convertFloat(); })
        .Case([&](math::FmaOp) { return getType().isBF16() ? multiplyAddInFloat() : Value(); })
        .Case<arith::AddFOp, arith::SubFOp, arith::MulFOp, arith::CmpFOp>(
            [&](auto) { return in(0).getType().isBF16() ? computeInFloat() : Value(); })
        .Case<arith::MinNumFOp, arith::MaxNumFOp>(
            [&](auto) { return isNarrowFloat(in(0)) ? computeInFloat() : regroupExtremes(); })
        .Case<arith::DivFOp, math::SqrtOp, math::FloorOp, math::CeilOp, MathOp>(
            [&](auto) { return isNarrowFloat(in(0)) ? computeInFloat() : Value(); })
        .Default([](Operation *) { return Value(); });
  }

private:
  Value in(unsigned operand) { return op->getOperand(operand); }
  Type getType() { return op->getResult(0).getType(); }
  /// The LLVM in Triton 3.6 crashes on `max(max(a, b), fma(a, b, c))`.
  Value regroupExtremes() {
    for (unsigned side : {0, 1}) {
      Operation *inner = in(side).getDefiningOp();
      auto product = in(1 - side).getDefiningOp<math::FmaOp>();
      if (inner && product && inner->getName() == op->getName() &&
          std::ranges::is_permutation(std::array{inner->getOperand(0), inner->getOperand(1)},
                                      std::array<Value, 2>{product.getA(), product.getB()}))
        return redo({product.getA(), redo({product.getB(), product}, getType())}, getType());
    }
    return {};
  }
  /// The same op on other operands.
  Value redo(ValueRange operands, Type type) {
    Operation *copy = builder.clone(*op);
    copy->setOperands(operands);
    copy->getResult(0).setType(type);
    return copy->getResult(0);
  }

  /// A range may rest on the absence of overflow in active lanes, so only a constant is trusted.
  Value avoidZero(Value divisor, Value original) {
    if (getConstant(original).value_or(0) != 0)
      return divisor;
    return builder.select(builder.compare(Predicate::eq, original, 0),
                          builder.constant(divisor.getType(), 1), divisor);
  }
  Value isNegative(Value value) {
    return indices.isNonNegative(value) ? builder.boolean(false)
                                        : builder.compare(Predicate::slt, value, 0);
  }
  Value negateIf(Value condition, Value value) {
    return builder.select(condition, builder.sub(builder.zero(value.getType()), value), value);
  }
  Value magnitude(Value value) { return negateIf(isNegative(value), value); }

  Value divideSigned() {
    Value divisor = avoidZero(magnitude(in(1)), in(1));
    if (isa<arith::RemSIOp>(op))
      return negateIf(isNegative(in(0)), builder.urem(magnitude(in(0)), divisor));
    Value signsDiffer = builder.bitXor(isNegative(in(0)), isNegative(in(1)));
    return negateIf(signsDiffer, builder.udiv(magnitude(in(0)), divisor));
  }

  Value clampShift() {
    int64_t last = getWidth(in(0)) - 1;
    if (indices.getRange(in(1)).getUnsignedMax().ule(last))
      return {};
    if (isa<arith::ShRSIOp>(op))
      return builder.ashr(in(0), builder.binary<arith::MinUIOp>(in(1), last));
    return builder.select(builder.compare(Predicate::ule, in(1), last),
                          redo({in(0), builder.bitAnd(in(1), last)}, getType()),
                          builder.zero(getType()));
  }

  /// In the form that LLVM turns back into one instruction.
  Value countOnes(Value value) {
    auto bytes = [&](uint8_t byte) {
      return APInt::getSplat(getWidth(value), APInt(8, byte)).getSExtValue();
    };
    value = builder.sub(value, builder.bitAnd(builder.lshr(value, 1), bytes(0x55)));
    Value high = builder.bitAnd(builder.lshr(value, 2), bytes(0x33));
    value = builder.add(builder.bitAnd(value, bytes(0x33)), high);
    value = builder.bitAnd(builder.add(value, builder.lshr(value, 4)), bytes(0x0F));
    return builder.lshr(builder.mul(value, bytes(1)), getWidth(value) - 8);
  }

  Value countLeadingZeros(Value value) {
    for (unsigned distance = 1; distance < getWidth(value); distance *= 2)
      value = builder.bitOr(value, builder.lshr(value, distance));
    return countOnes(builder.bitXor(value, -1));
  }

  Value changeSign() {
    if (!isNarrowFloat(in(0)) && isa<math::AbsFOp>(op))
      return {};
    if (!isNarrowFloat(in(0)) && isa<arith::NegFOp>(op)) {
      Value minusZero = arith::ConstantOp::create(builder, builder.getFloatAttr(getType(), -0.0));
      return arith::SubFOp::create(builder, minusZero, in(0));
    }
    Type integer = builder.getIntegerType(getWidth(in(0)));
    int64_t sign = llvm::minIntN(getWidth(in(0)));
    Value bits = builder.bitcast(in(0), integer);
    bits = isa<arith::NegFOp>(op) ? builder.bitXor(bits, sign) : builder.bitAnd(bits, ~sign);
    if (isa<math::CopySignOp>(op))
      bits = builder.bitOr(bits, builder.bitAnd(builder.bitcast(in(1), integer), sign));
    return builder.bitcast(bits, getType());
  }

  Value widen(Value value) {
    return isNarrowFloat(value) ? arith::ExtFOp::create(builder, builder.getF32Type(), value)
                                : value;
  }
  Value fromFloat(Value value) {
    if (value.getType() == getType())
      return value;
    if (getWidth(value) < getType().getIntOrFloatBitWidth())
      return arith::ExtFOp::create(builder, getType(), value);
    return arith::TruncFOp::create(builder, getType(), value);
  }

  Value convertToFloat() {
    bool isNarrow = isNarrowFloat(op->getResult(0));
    if (getWidth(in(0)) >= 32 && !isNarrow)
      return {};
    Type integer = builder.getIntegerType(std::max(getWidth(in(0)), 32U));
    Value whole = isa<arith::SIToFPOp>(op) ? builder.signedCast(in(0), integer)
                                           : builder.unsignedCast(in(0), integer);
    return fromFloat(redo(whole, isNarrow ? builder.getF32Type() : getType()));
  }

  Value convertToInteger() {
    if (getType().getIntOrFloatBitWidth() >= 32)
      return isNarrowFloat(in(0)) ? redo(widen(in(0)), getType()) : Value();
    return builder.unsignedCast(redo(widen(in(0)), builder.getI32Type()), getType());
  }

  /// Sixteen-bit floats convert only to and from `float`.
  Value convertFloat() {
    if (in(0).getType().isF32() || getType().isF32())
      return {};
    if (isa<arith::ExtFOp>(op))
      return fromFloat(widen(in(0)));
    // Rounding to odd on the way keeps the second rounding right.
    Value rounded = arith::TruncFOp::create(builder, builder.getF32Type(), in(0));
    Value back = arith::ExtFOp::create(builder, in(0).getType(), rounded);
    Value isInexact = arith::CmpFOp::create(builder, arith::CmpFPredicate::ONE, back, in(0));
    Value isAbove = arith::CmpFOp::create(builder, arith::CmpFPredicate::OGT,
                                          math::AbsFOp::create(builder, back),
                                          math::AbsFOp::create(builder, in(0)));
    return fromFloat(roundToOdd(rounded, isInexact, isAbove));
  }

  /// `isAbove` says that `nearest` is further from zero than the exact result.
  Value roundToOdd(Value nearest, Value isInexact, Value isAbove) {
    Value bits = builder.bitcast(nearest, builder.getI32Type());
    bits = builder.select(isAbove, builder.sub(bits, 1), bits);
    bits = builder.select(isInexact, builder.bitOr(bits, 1), bits);
    return builder.bitcast(bits, builder.getF32Type());
  }

  /// The product of two bfloat16s is exact in float, but the sum may round onto a tie.
  Value multiplyAddInFloat() {
    auto minus = [&](Value a, Value b) -> Value { return arith::SubFOp::create(builder, a, b); };
    Value product = arith::MulFOp::create(builder, widen(in(0)), widen(in(1)));
    Value addend = widen(in(2));
    Value sum = math::FmaOp::create(builder, widen(in(0)), widen(in(1)), addend);
    Value fromAddend = minus(sum, product);
    Value error = arith::AddFOp::create(builder, minus(product, minus(sum, fromAddend)),
                                        minus(addend, fromAddend));
    Value zero = arith::ConstantOp::create(builder, builder.getF32FloatAttr(0));
    Value isInexact = arith::CmpFOp::create(builder, arith::CmpFPredicate::ONE, error, zero);
    Type word = builder.getI32Type();
    Value signsDiffer = builder.compare(
        Predicate::slt, builder.bitXor(builder.bitcast(error, word), builder.bitcast(sum, word)),
        0);
    return fromFloat(roundToOdd(sum, isInexact, builder.bitAnd(isInexact, signsDiffer)));
  }

  Value computeInFloat() {
    SmallVector<Value> operands =
        llvm::map_to_vector(op->getOperands(), [&](Value value) { return widen(value); });
    if (isa<arith::CmpFOp>(op))
      return redo(operands, getType());
    return fromFloat(redo(operands, builder.getF32Type()));
  }

  IndexAnalysis &indices;
  Operation *op;
  ScalarBuilder builder;
};

} // namespace

void expandArithmetic(Kernel kernel) {
  IndexAnalysis indices(kernel);
  SmallVector<Operation *> replaced;
  for (Operation *op : collect<Operation *>(kernel))
    if (Value value = Expander(indices, op).expand()) {
      op->getResult(0).replaceAllUsesWith(value);
      replaced.push_back(op);
    }
  for (Operation *op : replaced)
    op->erase();
}

} // namespace weft::simt
