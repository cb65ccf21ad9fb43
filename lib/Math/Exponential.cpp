//===- Exponential.cpp - exp, and the hyperbolic functions ----------------===//
//
// e^x is 2^n e^r, where n is the integer nearest to x / ln 2. Overflow, underflow, infinities and
// NaN all come out of the final scaling, so there is no branch.
//
//===----------------------------------------------------------------------===//

#include "Polynomials.h"
#include "weft/Math/Functions.h"

#include <cmath>
#include <numbers>

namespace weft::math {

namespace {

/// Scaling by 2^n takes two steps, of which one is by this power, so that both are normal numbers.
int fixedStep(Lanes x) { return (x.exponentBias() + 1) / 2; }

/// Clamps `x`, which is `unit` times the base-2 exponent. At the lower limit the variable step is
/// exactly zero, which spares a softmax's masked elements the slow subnormal arithmetic.
Lanes clampExponent(Lanes x, double unit) {
  return atMost(atLeast(x, -(x.exponentBias() + fixedStep(x)) * unit),
                (x.exponentBias() + 2) * unit);
}

/// Adding this rounds a number to an integer, and leaves that integer plus `offset` in the low
/// bits.
double roundingShift(Lanes x, int offset) { return std::ldexp(1.5, x.fractionBits()) + offset; }

/// The shift that `scale` expects.
double scalingShift(Lanes x) { return roundingShift(x, 2 * x.exponentBias()); }

/// `value` times 2^n, given `shifted`, which is n + scalingShift.
Lanes scale(Lanes value, Lanes shifted) {
  double fixed = std::ldexp(1.0, fixedStep(value));
  Lanes fixedFactor = select(shifted > scalingShift(value), value.constant(fixed), 1 / fixed);
  Lanes variableFactor = ((shifted.bits() << value.fractionBits()) - fixedFactor.bits()).as(value);
  return value * variableFactor * fixedFactor;
}

/// `x - n ln 2`. The first product is exact.
Lanes reduce(Lanes x, Lanes n) {
  if (x.isSingle())
    return fma(n, -0x1.7f7d1cp-20, fma(n, -0x1.62e4p-1, x));
  return fma(n, -0x1.abc9e3b39803fp-56, fma(n, -0x1.62e42fefa39efp-1, x));
}

Lanes expNearZero(Lanes r) {
  Lanes tail =
      r.isSingle() ? polynomial(r, polynomials::expF32) : polynomial(r, polynomials::expF64);
  return fma(fma(tail, r, 1), r, 1);
}

Lanes exp2NearZero(Lanes r) {
  return fma(r.isSingle() ? polynomial(r, polynomials::exp2F32)
                          : polynomial(r, polynomials::exp2F64),
             r, 1);
}

/// e^x for an `x` whose result is known to be a normal number.
Lanes expInRange(Lanes x) {
  double shift = roundingShift(x, x.exponentBias());
  Lanes shifted = fma(x, std::numbers::log2e, shift);
  return expNearZero(reduce(x, shifted - shift)) * (shifted.bits() << x.fractionBits()).as(x);
}

/// e^x in double, for a float `x`. Past the limits, every function built on it has saturated.
Lanes wideExp(Lanes x) { return expInRange(atMost(atLeast(x, -100), 100).toDouble()); }

} // namespace

Lanes exp(Lanes x) { return expCorrected(x, x.constant(-0.0)); }

Lanes expCorrected(Lanes x, Lanes correction) {
  x = clampExponent(x, std::numbers::ln2);
  Lanes shifted = fma(x, std::numbers::log2e, scalingShift(x));
  return scale(expNearZero(reduce(x, shifted - scalingShift(x)) + correction), shifted);
}

Lanes exp2(Lanes x) {
  x = clampExponent(x, 1);
  Lanes shifted = x + scalingShift(x);
  return scale(exp2NearZero(x - (shifted - scalingShift(x))), shifted);
}

Lanes exp2ToSingle(Lanes x) {
  Lanes single = clampExponent(x.to(x.builder->getFloatTy()), 1);
  Lanes shifted = single + scalingShift(single);
  Lanes r = (x - (shifted - scalingShift(single)).toDouble()).toTypeOf(single);
  return scale(exp2NearZero(atMost(atLeast(r, -1), 1)), shifted);
}

Lanes exp10F32(Lanes x) {
  return exp2ToSingle(x.toDouble() * (std::numbers::ln10 / std::numbers::ln2));
}

Lanes expm1F32(Lanes x) { return select(abs(x) < 0x1p-25, x, (wideExp(x) - 1).toTypeOf(x)); }

Lanes sinhF32(Lanes x) {
  Lanes grown = wideExp(x);
  return select(abs(x) < 0x1p-12, x, (0.5 * grown - 0.5 / grown).toTypeOf(x));
}

Lanes coshF32(Lanes x) {
  Lanes grown = wideExp(x);
  return (0.5 * grown + 0.5 / grown).toTypeOf(x);
}

Lanes tanhNearZero(Lanes x) {
  Lanes square = x * x;
  Lanes tail = x.isSingle() ? polynomial(square, polynomials::tanhF32)
                            : polynomial(square, polynomials::tanhF64);
  return fma(tail * square, x, x);
}

Lanes tanh(Lanes x) {
  Lanes magnitude = atMost(abs(x), 20), nearZero = tanhNearZero(magnitude);
  Lanes nearOne = 1 - 2 / (expInRange(magnitude + magnitude) + 1);
  return copySign(select(magnitude < (x.isSingle() ? 0.6 : 0.7), nearZero, nearOne), x);
}

} // namespace weft::math
