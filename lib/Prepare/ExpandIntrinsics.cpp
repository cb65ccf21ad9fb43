//===- ExpandIntrinsics.cpp - Express intrinsics by the builtins ----------===//
//
// Clang's builtins and instcombine both produce intrinsics outside the list in docs/builtins.md.
// Each becomes plain arithmetic or a call to the math library. One that is not known here stays,
// and the verifier names it.
//
//===----------------------------------------------------------------------===//

#include "Builtins.h"
#include "Passes.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsNVPTX.h"

using namespace llvm;

namespace weft::prepare {
namespace {

/// Intrinsics `llvm.<name>` that are the row <name> of MathFunctions.def.
constexpr std::array libraryFunctions = {
    Intrinsic::exp,   Intrinsic::exp2, Intrinsic::exp10, Intrinsic::log,   Intrinsic::log2,
    Intrinsic::log10, Intrinsic::pow,  Intrinsic::sin,   Intrinsic::cos,   Intrinsic::tan,
    Intrinsic::asin,  Intrinsic::acos, Intrinsic::atan,  Intrinsic::atan2, Intrinsic::sinh,
    Intrinsic::cosh,  Intrinsic::tanh};

Value *bitsOf(IRBuilder<> &builder, Value *real) {
  return builder.CreateBitCast(real, builder.getIntNTy(real->getType()->getScalarSizeInBits()));
}

/// The wrapped result of `a op b`, and whether it overflowed.
std::pair<Value *, Value *> emitChecked(IRBuilder<> &builder, BinaryOpIntrinsic &call) {
  Value *a = call.getLHS();
  Value *b = call.getRHS();
  Instruction::BinaryOps opcode = call.getBinaryOp();
  Value *result = builder.CreateBinOp(opcode, a, b);
  if (opcode == Instruction::Mul) {
    Type *wide = a->getType()->getExtendedType();
    auto extend = [&](Value *x) { return builder.CreateIntCast(x, wide, call.isSigned()); };
    return {result, builder.CreateICmpNE(builder.CreateMul(extend(a), extend(b)), extend(result))};
  }
  bool isAdd = opcode == Instruction::Add;
  if (!call.isSigned())
    return {result, isAdd ? builder.CreateICmpULT(result, a) : builder.CreateICmpULT(a, b)};
  Value *movedWrongWay =
      isAdd ? builder.CreateICmpSLT(result, a) : builder.CreateICmpSGT(result, a);
  return {result, builder.CreateXor(movedWrongWay, builder.CreateIsNeg(b))};
}

Value *expandChecked(IRBuilder<> &builder, BinaryOpIntrinsic &call) {
  auto [result, overflowed] = emitChecked(builder, call);
  if (isa<WithOverflowInst>(call))
    return builder.CreateInsertValue(
        builder.CreateInsertValue(PoisonValue::get(call.getType()), result, 0), overflowed, 1);
  unsigned bits = result->getType()->getIntegerBitWidth();
  Value *limit = nullptr;
  if (call.isSigned())
    limit = builder.CreateSelect(builder.CreateIsNeg(result),
                                 builder.getInt(APInt::getSignedMaxValue(bits)),
                                 builder.getInt(APInt::getSignedMinValue(bits)));
  else
    limit = builder.getInt(call.getBinaryOp() == Instruction::Add ? APInt::getMaxValue(bits)
                                                                  : APInt::getZero(bits));
  return builder.CreateSelect(overflowed, limit, result);
}

/// Each class is a range of magnitudes, when the bits are read as an integer.
Value *expandClassTest(IRBuilder<> &builder, Value *real, uint64_t classes) {
  const fltSemantics &format = real->getType()->getFltSemantics();
  APInt infinity = APFloat::getInf(format).bitcastToAPInt();
  APInt normal = APFloat::getSmallestNormalized(format).bitcastToAPInt();
  APInt quiet = APFloat::getQNaN(format).bitcastToAPInt();
  APInt zero = APInt::getZero(infinity.getBitWidth());
  APInt sign = APInt::getSignMask(infinity.getBitWidth());
  struct Class {
    FPClassTest positive, negative;
    APInt begin, end;
  };
  const std::array<Class, 6> table = {{{fcPosZero, fcNegZero, zero, zero + 1},
                                       {fcPosSubnormal, fcNegSubnormal, zero + 1, normal},
                                       {fcPosNormal, fcNegNormal, normal, infinity},
                                       {fcPosInf, fcNegInf, infinity, infinity + 1},
                                       {fcSNan, fcSNan, infinity + 1, quiet},
                                       {fcQNan, fcQNan, quiet, sign}}};
  Value *bits = bitsOf(builder, real);
  Value *result = builder.getFalse();
  for (const Class &row : table) {
    bool positive = classes & row.positive;
    bool negative = classes & row.negative;
    if (!positive && !negative)
      continue;
    Value *tested = positive && negative ? builder.CreateAnd(bits, ~sign) : bits;
    Value *within =
        builder.CreateSub(tested, builder.getInt(positive ? row.begin : row.begin | sign));
    result = builder.CreateOr(builder.CreateICmpULT(within, builder.getInt(row.end - row.begin)),
                              result);
  }
  return result;
}

/// IEEE's `minimum` and `maximum`, which return any NaN and order the zeros.
Value *expandNanPropagating(IRBuilder<> &builder, bool isMinimum, Value *a, Value *b) {
  Value *ordinary = isMinimum ? builder.CreateMinNum(a, b) : builder.CreateMaxNum(a, b);
  Value *ofEquals =
      builder.CreateBitCast(builder.CreateBinOp(isMinimum ? Instruction::Or : Instruction::And,
                                                bitsOf(builder, a), bitsOf(builder, b)),
                            a->getType());
  return builder.CreateSelect(
      builder.CreateFCmpUNO(a, b), ConstantFP::getQNaN(a->getType()),
      builder.CreateSelect(builder.CreateFCmpOEQ(a, b), ofEquals, ordinary));
}

/// Instcombine makes this of `exp2` and `pow`. The steps down stop short of the subnormal numbers,
/// so that only the last one rounds.
Value *expandScaling(IRBuilder<> &builder, Value *real, Value *exponent) {
  Type *narrow = real->getType();
  Type *type = narrow->isDoubleTy() ? narrow : builder.getFloatTy();
  real = builder.CreateFPExt(real, type);
  const int most = APFloat::semanticsMaxExponent(type->getFltSemantics()), least = 1 - most;
  const int precision = type->getFPMantissaWidth();
  auto number = [&](int value) { return ConstantInt::getSigned(exponent->getType(), value); };
  for (int down : {least + precision, least + precision, least}) {
    Value *step = builder.CreateBinaryIntrinsic(Intrinsic::smin, exponent, number(most));
    Value *isLow = builder.CreateICmpSLT(exponent, number(least));
    step = builder.CreateSelect(isLow, number(down), step);
    exponent = builder.CreateSub(exponent, step);
    Value *field = builder.CreateZExtOrTrunc(builder.CreateAdd(step, number(most)),
                                             builder.getIntNTy(type->getScalarSizeInBits()));
    real = builder.CreateFMul(real,
                              builder.CreateBitCast(builder.CreateShl(field, precision - 1), type));
  }
  return builder.CreateFPTrunc(real, narrow);
}

Value *expandSaturatingConversion(IRBuilder<> &builder, IntrinsicInst &call) {
  // The plain conversions saturate too in a prepared kernel, but IRBuilder would fold to poison.
  return builder.Insert(CastInst::Create(
      call.getIntrinsicID() == Intrinsic::fptosi_sat ? Instruction::FPToSI : Instruction::FPToUI,
      call.getArgOperand(0), call.getType()));
}

Value *expand(IRBuilder<> &builder, IntrinsicInst &call) {
  Intrinsic::ID id = call.getIntrinsicID();
  SmallVector<Value *> x(call.args());
  Type *type = call.getType();
  if (is_contained(libraryFunctions, id))
    return emitMathCall(builder, Intrinsic::getBaseName(id).rsplit('.').second, x);
  if (auto *checked = dyn_cast<BinaryOpIntrinsic>(&call))
    return expandChecked(builder, *checked);
  if (auto *compare = dyn_cast<CmpIntrinsic>(&call))
    return builder.CreateSub(
        builder.CreateZExt(builder.CreateICmp(compare->getGTPredicate(), x[0], x[1]), type),
        builder.CreateZExt(builder.CreateICmp(compare->getLTPredicate(), x[0], x[1]), type));

  auto toInteger = [&](Intrinsic::ID rounding) {
    Value *whole = builder.CreateUnaryIntrinsic(rounding, x[0]);
    return overrideNanConversion(builder, whole, builder.CreateFPToSI(whole, type));
  };
  switch (id) {
  case Intrinsic::fptosi_sat:
  case Intrinsic::fptoui_sat:
    return expandSaturatingConversion(builder, call);
  case Intrinsic::is_fpclass:
    return expandClassTest(builder, x[0], cast<ConstantInt>(x[1])->getZExtValue());
  case Intrinsic::minimum:
  case Intrinsic::maximum:
    return expandNanPropagating(builder, id == Intrinsic::minimum, x[0], x[1]);
  case Intrinsic::minimumnum:
    return builder.CreateMinNum(x[0], x[1]);
  case Intrinsic::maximumnum:
    return builder.CreateMaxNum(x[0], x[1]);
  case Intrinsic::fmuladd:
    return builder.CreateFMA(x[0], x[1], x[2]);
  case Intrinsic::nearbyint:
  case Intrinsic::roundeven:
    return builder.CreateUnaryIntrinsic(Intrinsic::rint, x[0]);
  case Intrinsic::lrint:
  case Intrinsic::llrint:
    return toInteger(Intrinsic::rint);
  case Intrinsic::lround:
  case Intrinsic::llround:
    return toInteger(Intrinsic::round);
  case Intrinsic::ldexp:
    return expandScaling(builder, x[0], x[1]);
  case Intrinsic::powi:
    return emitMathCall(builder, "pow", {x[0], builder.CreateSIToFP(x[1], type)});
  case Intrinsic::canonicalize:
  case Intrinsic::arithmetic_fence:
    return x[0];
  case Intrinsic::ptrmask:
    return builder.CreatePtrAdd(
        x[0], builder.CreateNeg(builder.CreateAnd(builder.CreatePtrToInt(x[0], x[1]->getType()),
                                                  builder.CreateNot(x[1]))));
  case Intrinsic::objectsize:
    return cast<ConstantInt>(x[1])->isOne() ? Constant::getNullValue(type)
                                            : Constant::getAllOnesValue(type);
  case Intrinsic::nvvm_read_ptx_sreg_warpsize:
    return builder.getInt32(32);
  default:
    return nullptr;
  }
}

} // namespace

void expandIntrinsics(Function &kernel) {
  for (Instruction *instruction : instructionsOf(kernel)) {
    IRBuilder<> builder(instruction);
    Value *expanded = nullptr;
    if (isa<AssumeInst, NoAliasScopeDeclInst>(instruction))
      instruction->eraseFromParent();
    else if (auto *call = dyn_cast<IntrinsicInst>(instruction))
      expanded = expand(builder, *call);
    else if (instruction->getOpcode() == Instruction::FRem)
      expanded = emitMathCall(builder, "fmod", to_vector(instruction->operand_values()));
    else if (isa<PtrToAddrInst>(instruction))
      expanded = builder.CreatePtrToInt(instruction->getOperand(0), instruction->getType());
    if (expanded)
      replaceInstruction(*instruction, expanded);
  }
}

} // namespace weft::prepare
