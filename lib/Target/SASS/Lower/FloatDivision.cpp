//===- FloatDivision.cpp - Correctly rounded quotients and square roots ---===//
//
// Each refines the hardware's approximation by Newton's method, and ends with one fused step on the
// exact remainder, which rounds correctly (Markstein). That fails near the ends of the exponent
// range, so such operands are scaled first, out of line.
//
//===----------------------------------------------------------------------===//

#include "Lower/Expansion.h"
#include "Lower/Lower.h"

#include "llvm/IR/IntrinsicInst.h"

#include <cfloat>

using namespace llvm;
using namespace weft::math;

namespace weft::sass {
namespace {

Lanes highWord(Lanes x) { return resize(x.bits() >> 32, 32); }

/// An approximation with some 20 good bits, from the high word of a double.
Lanes approximate(StringRef mnemonic, Lanes x) {
  return (resize(machine(mnemonic, highWord(x)), 64) << 32).as(x);
}

Lanes isOrdinary(Lanes x) { return (abs(x) > 0) & (abs(x) < infinity); }

Lanes finishQuotient(Lanes x, Lanes y, Lanes reciprocal) {
  Lanes quotient = x * reciprocal;
  return fma(reciprocal, fma(-y, quotient, x), quotient);
}

Lanes divideInRangeF64(Lanes x, Lanes y) {
  // The lowest bit makes the last step round the right way where y's bits are all ones.
  Lanes reciprocal = (approximate("MUFU.RCP64H", y).bits() | 1).as(y);
  Lanes error = fma(-y, reciprocal, 1);
  reciprocal = fma(reciprocal, fma(error, error, error), reciprocal);
  return finishQuotient(x, y, fma(reciprocal, fma(-y, reciprocal, 1), reciprocal));
}

/// The quotient where an operand is zero, infinite or NaN.
Lanes divideSpecial(Lanes x, Lanes y) {
  Lanes factor =
      select(equal(y, 0), y.constant(infinity), select(abs(y) < infinity, y.constant(1), 0));
  return x * select(equal(y, y), copySign(factor, y), y);
}

Lanes divideF32(Lanes x, Lanes y) {
  Lanes reciprocal = machine("MUFU.RCP", y);
  reciprocal = fma(reciprocal, fma(-y, reciprocal, 1), reciprocal);
  Lanes quotient = fma(x, reciprocal, 0);
  quotient = fma(reciprocal, fma(-y, quotient, x), quotient);
  // Every float is in range as a double, and a second rounding from there does no harm.
  return unlessRare(quotient, machine("FCHK", {x, y}, x.builder->getInt1Ty()), [&] {
    return select(isOrdinary(x) & isOrdinary(y),
                  divideInRangeF64(x.toDouble(), y.toDouble()).toTypeOf(x), divideSpecial(x, y));
  });
}

Lanes powerOfTwo(Lanes exponent, Lanes model) { return ((exponent + 1023) << 52).as(model); }

Lanes divideScaledF64(Lanes x, Lanes y) {
  auto split = [](Lanes value) {
    Lanes isSubnormal = abs(value) < DBL_MIN;
    Lanes bits = abs(select(isSubnormal, value * 0x1p64, value)).bits();
    Lanes fraction = ((bits & (0x1p52 - 1)) | value.constant(1).bits()).as(value);
    return std::pair(fraction, (bits >> 52) - select(isSubnormal, bits.constant(64), 0));
  };
  auto [top, topExponent] = split(x);
  auto [bottom, bottomExponent] = split(y);
  Lanes quotient = divideInRangeF64(top, bottom), remainder = fma(-bottom, quotient, top);
  Lanes exponent = topExponent - bottomExponent;
  exponent = intrinsic(Intrinsic::smin, {exponent, exponent.constant(1100)});
  exponent = intrinsic(Intrinsic::smax, {exponent, exponent.constant(-1100)});
  Lanes half = exponent >> 1, rest = exponent - half;
  Lanes partial = quotient * powerOfTwo(half, x), result = partial * powerOfTwo(rest, x);

  // A subnormal result is rounded twice. That errs only at a tie, which the remainder breaks.
  Lanes unscale = powerOfTwo(0 - rest, x), lost = partial - result * unscale;
  Lanes erred = equal(abs(lost + lost), unscale * DBL_TRUE_MIN) & (lost * 0x1p600 * remainder > 0);
  result = select(erred, result + copySign(x.constant(DBL_TRUE_MIN), lost), result);
  return select(isOrdinary(x) & isOrdinary(y), flipSign(result, x.bits() ^ y.bits()),
                divideSpecial(x, y));
}

/// Whether the exponent of a double leaves no room for a remainder or a reciprocal.
Lanes isExtreme(Lanes x) {
  constexpr int margin = 64 << 20, limit = 0x7ff00000;
  return compare(CmpInst::ICMP_UGE, (highWord(x) & INT32_MAX) - margin, limit - 2 * margin);
}

Lanes divideF64(Lanes x, Lanes y) {
  Lanes quotient = divideInRangeF64(x, y);
  return unlessRare(quotient, isExtreme(x) | isExtreme(y) | isExtreme(quotient),
                    [&] { return divideScaledF64(x, y); });
}

Lanes rootInRange(Lanes x) {
  Lanes inverse = x.isSingle() ? machine("MUFU.RSQ", x) : approximate("MUFU.RSQ64H", x);
  if (!x.isSingle()) {
    Lanes error = fma(x, -(inverse * inverse), 1);
    inverse = fma(fma(error, 0.375, 0.5), inverse * error, inverse);
  }
  Lanes root = x * inverse;
  return fma(fma(-root, root, x), inverse * 0.5, root);
}

Lanes squareRoot(Lanes x) {
  double least = x.isSingle() ? 0x1p-101 : 0x1p-960;
  auto topWord = [](Lanes value) { return value.isSingle() ? value.bits() : highWord(value); };
  Lanes start = topWord(x.constant(least));
  Lanes isRare =
      compare(CmpInst::ICMP_UGE, topWord(x) - start, topWord(x.constant(infinity)) - start);
  return unlessRare(rootInRange(x), isRare, [&] {
    double scale = x.isSingle() ? 0x1p32 : 0x1p64;
    Lanes root = rootInRange(x * (scale * scale)) * (1 / scale);
    return select(x < 0, notANumber, select(isOrdinary(x), root, x));
  });
}

Value *expand(IRBuilder<> &builder, llvm::Instruction &instruction) {
  auto *call = dyn_cast<IntrinsicInst>(&instruction);
  bool isRoot = call && call->getIntrinsicID() == Intrinsic::sqrt;
  if (!isRoot && instruction.getOpcode() != llvm::Instruction::FDiv)
    return nullptr;
  // Floats have enough bits that a 16-bit result can be rounded twice.
  Type *type = instruction.getType(), *wide = type->isDoubleTy() ? type : builder.getFloatTy();
  auto operand = [&](unsigned index) {
    return Lanes{&builder, instruction.getOperand(index)}.to(wide);
  };
  Lanes x = operand(0);
  if (isRoot)
    return squareRoot(x).to(type).value;
  Lanes y = operand(1);
  APFloat inverse(0.0);
  if (auto *constant = dyn_cast<ConstantFP>(y.value);
      constant && constant->getValue().getExactInverse(&inverse))
    return (x * x.with(ConstantFP::get(wide, inverse))).to(type).value;
  if (!x.isSingle())
    return divideF64(x, y).value;
  return (instruction.hasAllowReciprocal() ? x * machine("MUFU.RCP", y) : divideF32(x, y))
      .to(type)
      .value;
}

} // namespace

void expandDivisionsAndRoots(Function &kernel) { expandEach(kernel, expand); }

} // namespace weft::sass
