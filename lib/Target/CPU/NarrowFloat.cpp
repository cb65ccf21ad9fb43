//===- NarrowFloat.cpp - Conversions of half and bfloat16 -----------------===//
//
// Both are held as 16-bit integers and computed on as `float`, whose 24 bits make a sum, product,
// quotient or root that is rounded twice equal to one rounded once.
//
//===----------------------------------------------------------------------===//

#include "Arithmetic.h"

namespace weft::cpu {
namespace {

using llvm::Value;

class Converter {
public:
  Converter(VectorBuilder &builder, Value *value) : b(builder), lanes(laneCount(value)) {}

  Value *extendBFloat(Value *value) { return asFloat(b.CreateShl(zeroExtend(value), 16)); }

  Value *extendHalf(Value *value) {
    if (b.convertsHalf())
      return b.CreateFPExt(b.CreateBitCast(value, of(b.getHalfTy())), of(b.getFloatTy()));
    Value *bits = zeroExtend(value);
    Value *magnitude = b.CreateShl(b.CreateAnd(bits, 0x7fff), 13);
    // Multiplying moves the exponent's bias, and normalises subnormals on the way.
    Value *finite = asBits(b.CreateFMul(asFloat(magnitude), real(0x1p112)));
    Value *result = b.CreateSelect(b.CreateICmpSLT(magnitude, word(0x7c00 << 13)), finite,
                                   b.CreateOr(magnitude, floatInfinity));
    return asFloat(b.CreateOr(result, b.CreateShl(b.CreateAnd(bits, 0x8000), 16)));
  }

  Value *roundToBFloat(Value *value) {
    Value *rounded = dropLowBits(asBits(value), 16);
    return truncate(b.CreateSelect(b.CreateFCmpUNO(value, value), word(narrowNaN), rounded));
  }

  Value *roundToHalf(Value *value) {
    if (b.convertsHalf())
      return b.CreateBitCast(b.CreateFPTrunc(value, of(b.getHalfTy())), of(b.getInt16Ty()));
    Value *bits = b.CreateAnd(asBits(value), 0x7fffffff), *magnitude = asFloat(bits);
    Value *normal = dropLowBits(b.CreateSub(bits, word(112 << 23)), 13);
    // The last place of 0.5 as a float is that of a subnormal half, so adding it rounds.
    Value *subnormal = b.CreateSub(asBits(b.CreateFAdd(magnitude, real(0.5))), asBits(real(0.5)));
    Value *result = b.CreateSelect(b.CreateFCmpOLT(magnitude, real(0x1p-14)), subnormal, normal);
    result = b.CreateSelect(b.CreateFCmpOLT(magnitude, real(0x1p16)), result, word(0x7c00));
    result = b.CreateOr(result, b.CreateAnd(b.CreateLShr(asBits(value), 16), 0x8000));
    return truncate(b.CreateSelect(b.CreateFCmpUNO(value, value), word(narrowNaN), result));
  }

  /// Truncates a double, and sets the last bit if that lost anything. Rounding the result further
  /// gives what rounding the double would.
  Value *roundToOddFloat(Value *value) {
    Value *nearest = b.CreateFPTrunc(value, of(b.getFloatTy()));
    Value *back = b.CreateFPExt(nearest, value->getType());
    Value *roundedUp = b.CreateFCmpOGT(b.CreateUnaryIntrinsic(llvm::Intrinsic::fabs, back),
                                       b.CreateUnaryIntrinsic(llvm::Intrinsic::fabs, value));
    Value *truncated = b.CreateSub(asBits(nearest), zeroExtend(roundedUp));
    return asFloat(b.CreateOr(truncated, zeroExtend(b.CreateFCmpONE(back, value))));
  }

private:
  static constexpr uint32_t floatInfinity = 0x7f800000, narrowNaN = 0x7fff;

  /// Shifts right, rounding to nearest with ties to even.
  Value *dropLowBits(Value *bits, unsigned count) {
    Value *isOdd = b.CreateAnd(b.CreateLShr(bits, count), 1);
    return b.CreateLShr(b.CreateAdd(b.CreateAdd(bits, word((1 << (count - 1)) - 1)), isOdd), count);
  }

  llvm::Type *of(llvm::Type *element) const { return vectorOf(element, lanes); }
  Value *word(uint32_t value) { return llvm::ConstantInt::get(of(b.getInt32Ty()), value); }
  Value *real(double value) { return llvm::ConstantFP::get(of(b.getFloatTy()), value); }
  Value *asBits(Value *value) { return b.CreateBitCast(value, of(b.getInt32Ty())); }
  Value *asFloat(Value *bits) { return b.CreateBitCast(bits, of(b.getFloatTy())); }
  Value *zeroExtend(Value *value) { return b.CreateZExt(value, of(b.getInt32Ty())); }
  Value *truncate(Value *bits) { return b.CreateTrunc(bits, of(b.getInt16Ty())); }

  VectorBuilder &b;
  unsigned lanes;
};

} // namespace

Value *extendNarrowFloat(VectorBuilder &builder, Value *value, mlir::Type element) {
  if (element.isF16())
    return Converter(builder, value).extendHalf(value);
  return element.isBF16() ? Converter(builder, value).extendBFloat(value) : value;
}

Value *roundToFloatType(VectorBuilder &builder, Value *value, mlir::Type element) {
  if (!element.isF16() && !element.isBF16()) {
    llvm::Type *type = convertElementType(builder.getContext(), element);
    return builder.CreateFPCast(value, vectorOf(type, laneCount(value)));
  }
  Converter converter(builder, value);
  if (value->getType()->getScalarType()->isDoubleTy())
    value = converter.roundToOddFloat(value);
  return element.isF16() ? converter.roundToHalf(value) : converter.roundToBFloat(value);
}

} // namespace weft::cpu
