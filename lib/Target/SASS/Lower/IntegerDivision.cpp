//===- IntegerDivision.cpp - Divide integers, for which the GPU has no instruction -===//
//
// A constant divisor becomes a multiplication. Any other gets a reciprocal, which LLVM can move out
// of a loop and share between a quotient and its remainder.
//
//===----------------------------------------------------------------------===//

#include "Lower/Expansion.h"
#include "Lower/Lower.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Support/DivisionByConstantInfo.h"

using namespace llvm;

namespace weft::sass {
namespace {

struct Division {
  Lanes quotient, remainder;
};

unsigned bitsOf(Lanes x) { return x.type()->getIntegerBitWidth(); }
Lanes constantLike(Lanes model, const APInt &value) {
  return model.with(model.builder->getInt(value));
}

/// The high half of the product.
Lanes multiplyHigh(Lanes x, Lanes y, bool isSigned = false) {
  if (bitsOf(x) == 32)
    return resize(shiftRight(resize(x, 64, isSigned) * resize(y, 64, isSigned), 32), 32);
  auto low = [](Lanes value) { return value & 0xffffffff; };
  auto high = [](Lanes value) { return shiftRight(value, 32); };
  Lanes middle = high(x) * low(y) + high(low(x) * low(y));
  Lanes product = high(x) * high(y) + high(middle) + high(low(x) * high(y) + low(middle));
  return isSigned ? product - ((x >> 63) & y) - ((y >> 63) & x) : product;
}

Lanes divideUnsignedByConstant(Lanes x, const APInt &divisor, unsigned leadingZeros) {
  if (divisor.isPowerOf2())
    return shiftRight(x, divisor.logBase2());
  auto magic =
      UnsignedDivisionByConstantInfo::get(divisor, std::min(leadingZeros, divisor.countl_zero()));
  Lanes quotient = multiplyHigh(shiftRight(x, magic.PreShift), constantLike(x, magic.Magic));
  if (magic.IsAdd)
    quotient = shiftRight(x - quotient, 1) + quotient;
  return shiftRight(quotient, magic.PostShift);
}

Lanes divideSignedByConstant(Lanes x, const APInt &divisor) {
  int bits = static_cast<int>(bitsOf(x));
  if (divisor.abs().isPowerOf2()) {
    Lanes bias = (x >> (bits - 1)) & constantLike(x, divisor.abs() - 1);
    Lanes quotient = (x + bias) >> static_cast<int>(divisor.countr_zero());
    return divisor.isNegative() ? 0 - quotient : quotient;
  }
  auto magic = SignedDivisionByConstantInfo::get(divisor);
  Lanes quotient = multiplyHigh(x, constantLike(x, magic.Magic), /*isSigned=*/true);
  if (divisor.isNegative() != magic.Magic.isNegative())
    quotient = divisor.isNegative() ? quotient - x : quotient + x;
  quotient = quotient >> static_cast<int>(magic.ShiftAmount);
  return quotient + shiftRight(quotient, bits - 1);
}

/// `estimate` is below 2^bits / y, and each step of Newton's method doubles its good bits. The
/// quotient that it then gives is at most two too small.
Division divideWithReciprocal(Lanes x, Lanes y, Lanes estimate, unsigned steps) {
  for (unsigned step = 0; step < steps; ++step)
    estimate = estimate + multiplyHigh(estimate, (0 - y) * estimate);
  Lanes quotient = multiplyHigh(x, estimate), remainder = x - quotient * y;
  for (int step = 0; step < 2; ++step) {
    Lanes isShort = compare(CmpInst::ICMP_UGE, remainder, y);
    quotient = select(isShort, quotient + 1, quotient);
    remainder = select(isShort, remainder - y, remainder);
  }
  return {quotient, remainder};
}

Division divideUnsigned32(Lanes x, Lanes y) {
  Lanes reciprocal = machine("MUFU.RCP", machine("I2F.U32.RP", y, y.builder->getFloatTy()));
  // Scales by 2^32, and takes off two units in the last place.
  Lanes scaled = (reciprocal.bits() + ((32 << 23) - 2)).as(reciprocal);
  return divideWithReciprocal(x, y, machine("F2I.FTZ.U32.TRUNC.NTZ", scaled, y.type()), 1);
}

Division divideUnsigned64(Lanes x, Lanes y) {
  Lanes reciprocal = machine("MUFU.RCP", machine("I2F.U64", y, y.builder->getFloatTy()));
  Lanes scaled = (reciprocal.bits() + ((64 << 23) - 4)).as(reciprocal);
  return divideWithReciprocal(x, y, machine("F2I.U64.TRUNC", scaled, y.type()), 2);
}

Lanes divideUnsigned(Lanes x, Lanes y, bool wantsQuotient) {
  auto pick = [&](Division division) {
    return wantsQuotient ? division.quotient : division.remainder;
  };
  if (bitsOf(x) == 32)
    return pick(divideUnsigned32(x, y));
  // Most 64-bit operands are sizes and indices that fit in 32 bits.
  return unlessRare(resize(pick(divideUnsigned32(resize(x, 32), resize(y, 32))), 64),
                    compare(CmpInst::ICMP_NE, shiftRight(x | y, 32), 0),
                    [&] { return pick(divideUnsigned64(x, y)); });
}

Value *expandDivision(IRBuilder<> &builder, llvm::Instruction &division) {
  if (!division.isIntDivRem())
    return nullptr;
  unsigned opcode = division.getOpcode(), bits = division.getType()->getIntegerBitWidth();
  bool wantsQuotient = opcode == llvm::Instruction::SDiv || opcode == llvm::Instruction::UDiv;
  bool isSigned = opcode == llvm::Instruction::SDiv || opcode == llvm::Instruction::SRem;
  auto operand = [&](unsigned index) {
    return resize({&builder, division.getOperand(index)}, bits > 32 ? 64 : 32, isSigned);
  };
  Lanes x = operand(0), y = operand(1);
  unsigned leadingZeros =
      computeKnownBits(x.value, division.getDataLayout()).countMinLeadingZeros();
  isSigned &= leadingZeros == 0 || !isKnownNonNegative(y.value, division.getDataLayout());

  if (auto *constant = dyn_cast<ConstantInt>(y.value); constant && !constant->isZero()) {
    Lanes quotient = isSigned ? divideSignedByConstant(x, constant->getValue())
                              : divideUnsignedByConstant(x, constant->getValue(), leadingZeros);
    return resize(wantsQuotient ? quotient : x - quotient * y, bits).value;
  }
  if (!isSigned)
    return resize(divideUnsigned(x, y, wantsQuotient), bits).value;
  auto magnitude = [&](Lanes value) {
    return math::intrinsic(Intrinsic::abs, {value, value.with(builder.getFalse())});
  };
  Lanes result = divideUnsigned(magnitude(x), magnitude(y), wantsQuotient);
  return resize(select(signBit(wantsQuotient ? x ^ y : x), 0 - result, result), bits).value;
}

} // namespace

void expandIntegerDivisions(Function &kernel) { expandEach(kernel, expandDivision); }

} // namespace weft::sass
