//===- Logarithm.cpp - log, pow and the inverse hyperbolic functions ------===//
//
// A positive x is 2^e (1 + f), with 1 + f between sqrt(1/2) and sqrt(2). Zero, infinity, NaN and
// negative numbers go through the same arithmetic, and their results are replaced at the end.
//
//===----------------------------------------------------------------------===//

#include "Compensated.h"
#include "Polynomials.h"
#include "weft/Math/Functions.h"

#include <cmath>
#include <numbers>

namespace weft::math {

namespace {

struct Split {
  Lanes exponent, fraction;
};

Split split(Lanes x) {
  int fractionBits = x.fractionBits();
  Lanes subnormal = x < std::ldexp(1.0, 1 - x.exponentBias());
  Lanes bits = select(subnormal, x * std::ldexp(1.0, fractionBits), x).bits();
  Lanes exponent = (bits - x.constant(std::numbers::sqrt2 / 2).bits()) >> fractionBits;
  Lanes fraction = (bits - (exponent << fractionBits)).as(x) - 1;
  // AVX2 cannot convert 64-bit integers, but adding one to the bits of this number converts it.
  Lanes shift = x.constant(std::ldexp(1.5, fractionBits));
  Lanes converted = x.isSingle() ? exponent.toTypeOf(x) : (shift.bits() + exponent).as(x) - shift;
  return {select(subnormal, converted - fractionBits, converted), fraction};
}

/// Replaces `logarithm` where `x` is not positive and finite.
Lanes withSpecialCases(Lanes logarithm, Lanes x) {
  return select(x > 0, select(x < infinity, logarithm, x),
                select(equal(x, 0), x.constant(-infinity), notANumber));
}

/// ln(1 + f) - f.
Lanes logTail(Lanes f) {
  if (f.isSingle())
    return polynomial(f, polynomials::logF32) * f * f;
  // ln(1 + f) is 2 atanh(s), and 2 s is f - f^2 / 2 + s f^2 / 2.
  Lanes s = f / (f + 2), square = s * s, halfSquare = 0.5 * f * f;
  return fma(s, fma(polynomial(square, polynomials::atanhF64), square, halfSquare), -halfSquare);
}

/// A constant as the sum of two numbers of one type.
struct TwoParts {
  double high, low;

  TwoParts roundedFor(Lanes x) const {
    double single = static_cast<float>(high);
    return x.isSingle() ? TwoParts{single, high - single} : *this;
  }
};

constexpr TwoParts ln2{0x1.62e42fefa39efp-1, 0x1.abc9e3b39803fp-56};
constexpr TwoParts log2OfE{0x1.71547652b82fep+0, 0x1.777d0ffda0d24p-56};
constexpr TwoParts log10OfE{0x1.bcb7b1526e50ep-2, 0x1.95355baaafad3p-57};
constexpr TwoParts log10Of2{0x1.34413509f79ffp-2, -0x1.9dc1da994fd21p-59};

/// ln(x) + `addend`, which is small, for a positive and finite `x`.
Lanes naturalLog(Lanes x, Lanes addend) {
  auto [exponent, f] = split(x);
  TwoParts ofTwo = ln2.roundedFor(x);
  return fma(exponent, ofTwo.high, f + fma(exponent, ofTwo.low, logTail(f) + addend));
}

/// The logarithm in the base that gives these values for e and for 2.
Lanes logInBase(Lanes x, TwoParts ofE, TwoParts ofTwo) {
  auto [exponent, f] = split(x);
  ofE = ofE.roundedFor(x);
  ofTwo = ofTwo.roundedFor(x);
  Lanes small = fma(logTail(f), ofE.high, f * ofE.low);
  if (ofTwo.low != 0)
    small = fma(exponent, ofTwo.low, small);
  return withSpecialCases(fma(exponent, ofTwo.high, fma(f, ofE.high, small)), x);
}

/// log2 of a float that is not negative, as a double with some 32 good bits.
Lanes wideLog2(Lanes x) {
  auto [exponent, fraction] = split(x);
  Lanes f = fraction.toDouble();
  return fma(polynomial(f, polynomials::log2ForPowF32), f,
             withSpecialCases(exponent, x).toDouble());
}

/// x^y for a double `x` that is not negative. An error in y ln x becomes the result's relative
/// error, and y ln x reaches 700, so the logarithm is carried to some 66 bits.
Lanes powOfMagnitudeF64(Lanes x, Lanes y) {
  auto [value, error] = preciseLog(x);
  Lanes logarithm = withSpecialCases(value, x), product = y * logarithm;
  Lanes productError = fma(y, error, fma(y, logarithm, -product));
  return expCorrected(product, select(abs(product) < 1000, productError, 0));
}

} // namespace

Compensated preciseLog(Lanes x) {
  auto [exponent, f] = split(x);
  Compensated divisor = add(f.constant(2), f);
  Lanes reciprocal = 1 / divisor.value, quotient = f * reciprocal;
  Compensated s{quotient,
                fma(-quotient, divisor.error, fma(-quotient, divisor.value, f)) * reciprocal};

  // ln(1 + f) = 2 s + 2 s^3 / 3 + s^5 P(s^2).
  Compensated square = multiply(s, s), cube = multiply(square, s);
  Compensated factor = add(x.constant(2.0 / 3),
                           square.value * polynomial(square.value, polynomials::atanhForPowF64));
  factor.error = factor.error + 0x1.5555555555555p-55;
  Compensated tail = multiply(cube, factor);

  Lanes whole = exponent * ln2.high;
  Compensated head = add(whole, s.value + s.value), total = add(head.value, tail.value);
  Lanes wholeError = fma(exponent, ln2.low, fma(exponent, ln2.high, -whole));
  Lanes error = fma(s.error, 2, tail.error) + wholeError + head.error + total.error;
  return {total.value, error};
}

Lanes log(Lanes x) { return withSpecialCases(naturalLog(x, x.constant(-0.0)), x); }
Lanes log2(Lanes x) { return logInBase(x, log2OfE, {1, 0}); }
Lanes log10(Lanes x) { return logInBase(x, log10OfE, log10Of2); }

Lanes log1p(Lanes x) {
  Lanes sum = x + 1;
  return select(equal(sum, 1), x, withSpecialCases(naturalLog(sum, (x - (sum - 1)) / sum), sum));
}

Lanes asinhF32(Lanes x) {
  Lanes magnitude = abs(x).toDouble();
  Lanes result = log(magnitude + sqrt(fma(magnitude, magnitude, 1))).toTypeOf(x);
  return select(abs(x) < 0x1p-12, x, copySign(result, x));
}

Lanes acoshF32(Lanes x) {
  Lanes wide = x.toDouble();
  return select(x < 1, notANumber, log(wide + sqrt(fma(wide, wide, -1))).toTypeOf(x));
}

Lanes atanhF32(Lanes x) {
  Lanes wide = x.toDouble();
  return select(abs(x) < 0x1p-12, x, (0.5 * log((1 + wide) / (1 - wide))).toTypeOf(x));
}

Lanes pow(Lanes x, Lanes y) {
  Lanes base = abs(x);
  Lanes magnitude =
      x.isSingle() ? exp2ToSingle(y.toDouble() * wideLog2(base)) : powOfMagnitudeF64(base, y);
  Lanes whole = equal(rint(y), y), half = y * 0.5, odd = whole & !equal(rint(half), half);
  Lanes result = select(odd, copySign(magnitude, x), magnitude);
  result = select((x < 0) & (x > -infinity) & !whole, notANumber, result);
  return select(equal(y, 0) | equal(x, 1) | (equal(x, -1) & equal(abs(y), infinity)), 1, result);
}

Lanes cbrtF32(Lanes x) { return copySign(exp2ToSingle(wideLog2(abs(x)) * (1.0 / 3)), x); }
Lanes rcbrtF32(Lanes x) { return copySign(exp2ToSingle(wideLog2(abs(x)) * (-1.0 / 3)), x); }

} // namespace weft::math
