//===- ExpandFloatConversions.cpp - 8-bit floats and directed rounding ----===//
//
// Triton only moves, converts and multiplies 8-bit floats. Once the last two are spelt out on their
// bits, the type can become `i8` everywhere. As on a GPU, a number too large for one saturates.
//
//===----------------------------------------------------------------------===//

#include "Steps.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/AttrTypeSubElements.h"

using namespace mlir;

namespace weft::tt {
namespace {

using Real = arith::CmpFPredicate;
using Integer = arith::CmpIPredicate;

constexpr int singleFractionBits = 23, singleBias = 127, signShift = 24;
constexpr int64_t signBit = 0x80, nanBits = 0x7F;

bool isFloat8(Type type) {
  return isa<Float8E5M2Type, Float8E4M3FNType>(getElementTypeOrSelf(type));
}

struct Float8 {
  explicit Float8(Type type)
      : semantics(cast<FloatType>(getElementTypeOrSelf(type)).getFloatSemantics()),
        fractionBits(static_cast<int>(APFloat::semanticsPrecision(semantics)) - 1),
        leastExponent(APFloat::semanticsMinExponent(semantics)),
        largest(APFloat::getLargest(semantics)) {}

  int shift() const { return singleFractionBits - fractionBits; }
  /// What a `float`'s exponent field exceeds this one's by, in place.
  int64_t rebias() const { return int64_t{singleBias - 1 + leastExponent} << fractionBits; }
  double leastSubnormal() const { return std::ldexp(1, leastExponent - fractionBits); }

  const llvm::fltSemantics &semantics;
  int fractionBits, leastExponent;
  APFloat largest;
};

Value decode(TensorBuilder &b, Value x) {
  Float8 format(x.getType());
  Type single = withElementType(x.getType(), b.getF32Type());
  Value bits = b.resizeInteger(b.toBits(x), 32, /*isSigned=*/false);
  Value size = b.with<arith::AndIOp>(bits, signBit - 1);
  Value normal = b.make<BitcastOp>(
      single, b.with<arith::ShLIOp>(b.with<arith::AddIOp>(size, format.rebias()), format.shift()));
  Value subnormal = b.make<arith::MulFOp>(b.make<arith::SIToFPOp>(single, size),
                                          b.real(single, format.leastSubnormal()));
  Value result = b.make<arith::SelectOp>(b.compare(Integer::ult, size, 1 << format.fractionBits),
                                         subnormal, normal);
  int64_t largestBits = format.largest.bitcastToAPInt().getSExtValue();
  result = b.make<arith::SelectOp>(b.compare(Integer::ugt, size, largestBits), b.real(single, NAN),
                                   result);
  if (APFloat::semanticsHasInf(format.semantics))
    result = b.make<arith::SelectOp>(b.compare(Integer::eq, size, largestBits + 1),
                                     b.real(single, INFINITY), result);
  return b.make<math::CopySignOp>(
      result, b.make<BitcastOp>(single, b.with<arith::ShLIOp>(bits, signShift)));
}

Value encode(TensorBuilder &b, Value x, Type type, bool towardsZero) {
  Float8 format(type);
  Type single = x.getType();
  Value size = b.make<arith::MinNumFOp>(b.make<math::AbsFOp>(x),
                                        b.real(single, format.largest.convertToDouble()));
  Value bits = b.toBits(size);
  Value steps = b.make<arith::MulFOp>(size, b.real(single, 1 / format.leastSubnormal()));
  if (!towardsZero) {
    Value isOdd = b.with<arith::AndIOp>(b.with<arith::ShRUIOp>(bits, format.shift()), 1);
    bits =
        b.with<arith::AddIOp>(b.make<arith::AddIOp>(bits, isOdd), (1 << (format.shift() - 1)) - 1);
    steps = b.make<math::RoundEvenOp>(steps);
  }
  Value result = b.make<arith::SelectOp>(
      b.compare(Real::OLT, size, std::ldexp(1, format.leastExponent)),
      b.convert<arith::FPToSIOp>(steps, b.getI32Type()),
      b.with<arith::SubIOp>(b.with<arith::ShRUIOp>(bits, format.shift()), format.rebias()));
  result = b.make<arith::SelectOp>(b.make<arith::CmpFOp>(Real::UNO, x, x),
                                   b.integer(result.getType(), nanBits), result);
  Value sign = b.with<arith::AndIOp>(b.with<arith::ShRUIOp>(b.toBits(x), signShift), signBit);
  return b.make<BitcastOp>(type, b.resizeInteger(b.make<arith::OrIOp>(result, sign), 8, false));
}

/// Rounds to the nearest, and steps back if that went away from zero.
Value truncate(TensorBuilder &b, Value x, Type element) {
  Value nearest = b.resizeFloat(x, element);
  Value back = b.resizeFloat(nearest, getElementTypeOrSelf(x));
  Value grew =
      b.make<arith::CmpFOp>(Real::OGT, b.make<math::AbsFOp>(back), b.make<math::AbsFOp>(x));
  Value before = b.convert<BitcastOp>(b.with<arith::SubIOp>(b.toBits(nearest), 1), element);
  return b.make<arith::SelectOp>(grew, before, nearest);
}

LogicalResult expandConversion(ConvertFloatOp op) {
  for (Type type : {op.getSrc().getType(), op.getType()})
    if (!isFloat8(type) && getElementTypeOrSelf(type).getIntOrFloatBitWidth() < 16)
      return emitError(op.getLoc()) << "type " << getElementTypeOrSelf(type) << " is not supported";
  TensorBuilder b(op);
  Value x = isFloat8(op.getSrc().getType()) ? decode(b, op.getSrc()) : op.getSrc();
  Type element = isFloat8(op.getType()) ? b.getF32Type() : getElementTypeOrSelf(op.getType());
  x = op.getTowardsZero() ? truncate(b, x, element) : b.resizeFloat(x, element);
  replace(op, isFloat8(op.getType()) ? encode(b, x, op.getType(), op.getTowardsZero()) : x);
  return success();
}

void widenFactors(DotOp dot) {
  TensorBuilder b(dot);
  for (OpOperand &factor : dot->getOpOperands().take_front(2))
    if (isFloat8(factor.get().getType()))
      factor.set(b.resizeFloat(decode(b, factor.get()), b.getF16Type()));
}

void storeAsBits(arith::ConstantOp constant) {
  TensorBuilder b(constant);
  TypedAttr bits;
  if (auto dense = dyn_cast<DenseElementsAttr>(constant.getValue()))
    bits = dense.bitcast(b.getI8Type());
  else if (auto scalar = dyn_cast<FloatAttr>(constant.getValue()))
    bits = b.getIntegerAttr(b.getI8Type(), scalar.getValue().bitcastToAPInt());
  if (bits)
    constant.setValueAttr(bits);
}

} // namespace

LogicalResult expandFloatConversions(ModuleOp module) {
  for (auto op : listOps<ConvertFloatOp>(module))
    if (failed(expandConversion(op)))
      return failure();
  for (auto dot : listOps<DotOp>(module))
    widenFactors(dot);
  for (auto constant : listOps<arith::ConstantOp>(module))
    if (isFloat8(constant.getType()))
      storeAsBits(constant);

  AttrTypeReplacer bytes;
  bytes.addReplacement([](FloatType type) {
    return isFloat8(type) ? IntegerType::get(type.getContext(), 8) : Type(type);
  });
  bytes.recursivelyReplaceElementsIn(module, /*replaceAttrs=*/false, /*replaceLocs=*/false,
                                     /*replaceTypes=*/true);
  for (FuncOp function : module.getOps<FuncOp>())
    function.setType(bytes.replace(function.getFunctionType()));
  return success();
}

} // namespace weft::tt
