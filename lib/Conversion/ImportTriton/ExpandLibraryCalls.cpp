//===- ExpandLibraryCalls.cpp - The rest of libdevice, as ops -------------===//
//
// Back ends supply the functions of MathFunctions.def. `triton.language.extra.libdevice` also has
// many that are a few ops each.
//
//===----------------------------------------------------------------------===//

#include "Steps.h"

#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;

namespace weft::tt {
namespace {

using Real = arith::CmpFPredicate;
using Integer = arith::CmpIPredicate;
/// The result is then converted to the call's type: with its sign, unless it is an `i1`.
using Expand = Value (*)(TensorBuilder &, ValueRange);

template <typename Op>
Value unary(TensorBuilder &b, ValueRange x) {
  return b.make<Op>(x[0]);
}
template <typename Op>
Value binary(TensorBuilder &b, ValueRange x) {
  return b.make<Op>(x[0], x[1]);
}
Value same(TensorBuilder &, ValueRange x) { return x[0]; }
Value bitsOf(TensorBuilder &b, ValueRange x) { return b.toBits(x[0]); }
Value fromBits(TensorBuilder &b, ValueRange x) {
  return b.convert<BitcastOp>(x[0], getElementTypeOrSelf(x[0]).isInteger(32) ? Type(b.getF32Type())
                                                                             : b.getF64Type());
}
Value fma(TensorBuilder &b, ValueRange x) { return b.make<math::FmaOp>(x[0], x[1], x[2]); }
Value reciprocal(TensorBuilder &b, ValueRange x) {
  return b.make<arith::DivFOp>(b.real(x[0].getType(), 1), x[0]);
}
Value isNan(TensorBuilder &b, ValueRange x) { return b.make<arith::CmpFOp>(Real::UNO, x[0], x[0]); }
template <Real predicate>
Value againstInfinity(TensorBuilder &b, ValueRange x) {
  return b.compare(predicate, b.make<math::AbsFOp>(x[0]), INFINITY);
}
Value signBit(TensorBuilder &b, ValueRange x) { return b.compare(Integer::slt, b.toBits(x[0]), 0); }
Value saturate(TensorBuilder &b, ValueRange x) {
  Type type = x[0].getType();
  return b.make<arith::MinNumFOp>(b.make<arith::MaxNumFOp>(x[0], b.real(type, 0)), b.real(type, 1));
}
Value positiveDifference(TensorBuilder &b, ValueRange x) {
  return b.make<arith::SelectOp>(b.make<arith::CmpFOp>(Real::OLE, x[0], x[1]),
                                 b.real(x[0].getType(), 0), b.make<arith::SubFOp>(x[0], x[1]));
}
Value findFirstSet(TensorBuilder &b, ValueRange x) {
  return b.make<arith::SelectOp>(
      b.compare(Integer::eq, x[0], 0), x[0],
      b.with<arith::AddIOp>(b.make<math::CountTrailingZerosOp>(x[0]), 1));
}
Value multiplyHighSigned(TensorBuilder &b, ValueRange x) {
  auto ifNegative = [&](Value sign, Value value) {
    return b.make<arith::SelectOp>(b.compare(Integer::slt, sign, 0), value,
                                   b.integer(value.getType(), 0));
  };
  Value excess = b.make<arith::AddIOp>(ifNegative(x[0], x[1]), ifNegative(x[1], x[0]));
  return b.make<arith::SubIOp>(b.make<MulhiUIOp>(x[0], x[1]), excess);
}
/// A double holds every `int`, and so its parity.
Value integerPower(TensorBuilder &b, ValueRange x) {
  return b.make<math::PowFOp>(b.resizeFloat(x[0], b.getF64Type()),
                              b.convert<arith::SIToFPOp>(x[1], b.getF64Type()));
}
/// For a `float`, whose every scaling that matters is exact in a double.
Value scale(TensorBuilder &b, ValueRange x) {
  constexpr int64_t beyondRange = 300, bias = 1023, fractionBits = 52;
  Value exponent = b.with<arith::MinSIOp>(b.with<arith::MaxSIOp>(x[1], -beyondRange), beyondRange);
  Value field = b.resizeInteger(b.with<arith::AddIOp>(exponent, bias), 64, /*isSigned=*/false);
  Value factor = b.convert<BitcastOp>(b.with<arith::ShLIOp>(field, fractionBits), b.getF64Type());
  return b.make<arith::MulFOp>(b.resizeFloat(x[0], b.getF64Type()), factor);
}
/// A double's quotient of two floats is a float only if the true quotient is.
Value divideTowardsZero(TensorBuilder &b, ValueRange x) {
  Value quotient = b.make<arith::DivFOp>(b.resizeFloat(x[0], b.getF64Type()),
                                         b.resizeFloat(x[1], b.getF64Type()));
  return b.make<ConvertFloatOp>(x[0].getType(), quotient, /*towardsZero=*/true);
}

struct Function {
  /// Less `__nv_`, and separated by spaces.
  StringLiteral names;
  /// For each operand, `f` for the call's one type of float or `i` for its one type of integer.
  StringLiteral operands;
  Expand expand;
};

constexpr Function functions[] = {
    {"abs llabs", "i", unary<math::AbsIOp>},
    {"clz clzll", "i", unary<math::CountLeadingZerosOp>},
    {"popc popcll", "i", unary<math::CtPopOp>},
    {"ffs ffsll", "i", findFirstSet},
    {"umulhi umul64hi", "ii", binary<MulhiUIOp>},
    {"mulhi mul64hi", "ii", multiplyHighSigned},
    {"fabs fabsf", "f", unary<math::AbsFOp>},
    {"copysign copysignf", "ff", binary<math::CopySignOp>},
    {"floor floorf float2int_rd float2ll_rd double2int_rd double2ll_rd", "f", unary<math::FloorOp>},
    {"ceil ceilf float2int_ru float2ll_ru double2int_ru double2ll_ru", "f", unary<math::CeilOp>},
    {"nearbyint nearbyintf llrint llrintf float2int_rn float2ll_rn double2int_rn double2ll_rn", "f",
     unary<math::RoundEvenOp>},
    {"llround llroundf", "f", unary<math::RoundOp>},
    {"float2int_rz float2ll_rz double2int_rz double2ll_rz double2float_rn", "f", same},
    {"int2float_rn int2double_rn ll2float_rn ll2double_rn", "i", same},
    {"float_as_int float_as_uint double_as_longlong", "f", bitsOf},
    {"int_as_float uint_as_float longlong_as_double", "i", fromBits},
    {"sqrt sqrtf fsqrt_rn dsqrt_rn", "f", unary<math::SqrtOp>},
    {"frcp_rn drcp_rn", "f", reciprocal},
    {"fadd_rn dadd_rn", "ff", binary<arith::AddFOp>},
    {"fsub_rn dsub_rn", "ff", binary<arith::SubFOp>},
    {"fmul_rn dmul_rn", "ff", binary<arith::MulFOp>},
    {"fdiv_rn ddiv_rn fast_fdividef", "ff", binary<arith::DivFOp>},
    {"fdiv_rz", "ff", divideTowardsZero},
    {"fma fmaf fma_rn fmaf_rn", "fff", fma},
    {"fdim fdimf", "ff", positiveDifference},
    {"saturatef", "f", saturate},
    {"powi powif", "fi", integerPower},
    {"ldexpf scalbnf", "fi", scale},
    {"isnand isnanf", "f", isNan},
    {"isinfd isinff", "f", againstInfinity<Real::OEQ>},
    {"isfinited finitef", "f", againstInfinity<Real::OLT>},
    {"signbitd signbitf", "f", signBit},
};

bool isWide(Type element) {
  return element.isIntOrFloat() && element.getIntOrFloatBitWidth() >= 32;
}

bool hasOperands(ExternElementwiseOp call, StringRef kinds) {
  DenseMap<char, Type> types;
  return isWide(getElementTypeOrSelf(call.getType())) &&
         std::ranges::equal(llvm::to_vector(call.getOperandTypes()), kinds,
                            [&](Type type, char kind) {
                              Type element = getElementTypeOrSelf(type);
                              return isWide(element) && element.isInteger() == (kind == 'i') &&
                                     types.insert({kind, type}).first->second == type;
                            });
}

Value convertResult(TensorBuilder &b, Value x, Type to) {
  Type from = getElementTypeOrSelf(x);
  if (from.isInteger() && to.isInteger())
    return b.resizeInteger(x, to.getIntOrFloatBitWidth(), /*isSigned=*/!from.isInteger(1));
  if (from.isInteger())
    return b.convert<arith::SIToFPOp>(x, to);
  return to.isInteger() ? b.convert<arith::FPToSIOp>(x, to) : b.resizeFloat(x, to);
}

void expandCall(ExternElementwiseOp call) {
  StringRef name = call.getSymbol();
  if (!name.consume_front("__nv_"))
    return;
  for (const Function &function : functions)
    if (llvm::is_contained(llvm::split(function.names, ' '), name) &&
        hasOperands(call, function.operands)) {
      TensorBuilder b(call);
      Value result = function.expand(b, call.getSrcs());
      return replace(call, convertResult(b, result, getElementTypeOrSelf(call.getType())));
    }
}

} // namespace

void expandLibraryCalls(ModuleOp module) {
  for (auto call : listOps<ExternElementwiseOp>(module))
    expandCall(call);
}

} // namespace weft::tt
