//===- Trigonometric.cpp - sin, cos, tan and their inverses ---------------===//
//
// An angle is n quarter turns plus r, with |r| <= pi / 4. The sine and the cosine of one angle emit
// the same reduction and polynomials, which LLVM then shares.
//
//===----------------------------------------------------------------------===//

#include "Polynomials.h"
#include "weft/Math/Functions.h"

#include <array>
#include <cmath>
#include <numbers>

namespace weft::math {

namespace {

using std::numbers::pi;

struct Angle {
  Lanes quarters; ///< An integer whose low two bits are those of n.
  Lanes r;
};

double roundingShift(Lanes x) { return std::ldexp(1.5, x.fractionBits()); }

/// Whether three parts of pi / 2 are too few to reduce `x`.
Lanes isHuge(Lanes x) { return abs(x) > (x.isSingle() ? 0x1p17 : 0x1p31); }

Angle fromRadians(Lanes x) {
  constexpr std::array singleParts{0x1.921fb6p+0, -0x1.777a5cp-25, -0x1.ee59dap-50};
  constexpr std::array doubleParts{0x1.921fb54442d18p+0, 0x1.1a62633145c07p-54,
                                   -0x1.f1976b7ed8fbcp-110};
  Lanes shifted = fma(x, 2 / pi, roundingShift(x)), n = shifted - roundingShift(x);
  for (double part : x.isSingle() ? singleParts : doubleParts)
    x = fma(n, -part, x);
  return {shifted.bits(), x};
}

/// The angle `x` pi, in double. Only the last multiplication rounds.
Angle fromHalfTurns(Lanes x) {
  x = fma(rint(x * 0.5), -2, x).toDouble();
  Lanes shifted = fma(x, 2, roundingShift(x)), rest = fma(shifted - roundingShift(x), -0.5, x);
  return {shifted.bits(), fma(rest, pi, rest * 0x1.1a62633145c07p-53)};
}

/// Moves bit `position` of an integer to the sign bit.
Lanes bitAsSign(Lanes integer, int position) {
  return integer << static_cast<int>(integer.type()->getScalarSizeInBits() - 1 - position);
}

Lanes sine(Angle angle) {
  Lanes r = angle.r, square = r * r;
  Lanes sineTail = r.isSingle() ? polynomial(square, polynomials::sinF32)
                                : polynomial(square, polynomials::sinF64);
  Lanes cosineTail = r.isSingle() ? polynomial(square, polynomials::cosF32)
                                  : polynomial(square, polynomials::cosF64);
  Lanes magnitude = select(signBit(bitAsSign(angle.quarters, 0)), fma(cosineTail, square, 1),
                           fma(sineTail * square, r, r));
  return flipSign(magnitude, bitAsSign(angle.quarters, 1));
}

Lanes cosine(Angle angle) { return sine({angle.quarters + 1, angle.r}); }

/// atan2(y, x) to a float's precision, in either type.
Lanes direction(Lanes y, Lanes x) {
  Lanes across = abs(x), up = abs(y), steep = up > across;
  Lanes t = select(steep, across, up) / select(steep, up, across);
  t = select(equal(up, across), select(equal(up, 0), up, 1), t);
  Lanes square = t * t, angle = fma(polynomial(square, polynomials::atanF32) * square, t, t);
  angle = select(steep, pi / 2 - angle, angle);
  return copySign(select(signBit(x), pi - angle, angle), y);
}

/// sqrt(1 - x^2).
Lanes otherLeg(Lanes x) { return sqrt(fma(x, -x, 1)); }

} // namespace

Lanes sin(Lanes x) {
  return orLibrary(flipSign(sine(fromRadians(abs(x))), x), isHuge(x), "sin", x);
}
Lanes cos(Lanes x) { return orLibrary(cosine(fromRadians(abs(x))), isHuge(x), "cos", x); }

Lanes tanF32(Lanes x) {
  Angle angle = fromRadians(abs(x));
  return orLibrary(flipSign(sine(angle) / cosine(angle), x), isHuge(x), "tan", x);
}

// Adding zero turns a negative zero into a positive one.
Lanes sinpi(Lanes x) { return flipSign(sine(fromHalfTurns(abs(x))).toTypeOf(x) + 0, x); }
Lanes cospi(Lanes x) { return cosine(fromHalfTurns(abs(x))).toTypeOf(x) + 0; }

Lanes asinF32(Lanes x) { return direction(x.toDouble(), otherLeg(x.toDouble())).toTypeOf(x); }
Lanes acosF32(Lanes x) { return direction(otherLeg(x.toDouble()), x.toDouble()).toTypeOf(x); }
Lanes atanF32(Lanes x) { return direction(x, x.constant(1)); }
Lanes atan2F32(Lanes y, Lanes x) { return direction(y, x); }

} // namespace weft::math
