//===- Trigonometric.cpp - sin, cos, tan and their inverses ---------------===//
//
// An angle is n quarter turns plus r, with |r| <= pi / 4. The sine and the cosine of one angle emit
// the same reduction and polynomials, which LLVM then shares.
//
//===----------------------------------------------------------------------===//

#include "Compensated.h"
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

/// The bits of 2 / pi, after a word of zeros.
constexpr uint64_t twoOverPi[] = {0,
                                  0xa2f9836e4e441529,
                                  0xfc2757d1f534ddc0,
                                  0xdb6295993c439041,
                                  0xfe5163abdebbc561,
                                  0xb7246e3a424dd2e0,
                                  0x06492eea09d1921c,
                                  0xfe1deb1cb129a73e,
                                  0xe88235f52ebb4484,
                                  0xe99c7026b45f7e41,
                                  0x3991d639835339f4,
                                  0x9c845f8bbdf9283b,
                                  0x1ff897ffde05980f,
                                  0xef2f118b5a0a6d1f,
                                  0x6d367ecf27cb09b7,
                                  0x4f463f669e5fea2d,
                                  0x7527bac7ebe5f17b,
                                  0x3d0739f78a5292ea,
                                  0x6bfb5fb11f8d5d08,
                                  0x56033046fc7b6bab};

/// Payne and Hanek's reduction of a huge and positive scalar, as a double. Of 2 / pi it takes the
/// 192 bits that neither add whole turns nor are too small to matter.
Angle fromHugeRadians(Lanes x) {
  Lanes wide = x.toDouble(), bits = wide.bits();

  constexpr int firstExponent = 1075 - 62;
  Lanes firstBit = (bits >> 52) - firstExponent;
  std::array words{bits.constant(0), bits.constant(0), bits.constant(0), bits.constant(0)};
  for (int first = 0; first <= (1023 + x.exponentBias() - firstExponent) / 64; ++first) {
    Lanes isFirst = compare(llvm::CmpInst::ICMP_EQ, resize(firstBit >> 6, 32), first);
    for (auto [index, word] : llvm::enumerate(words))
      word = select(isFirst, bits.bitPattern(static_cast<int64_t>(twoOverPi[first + index])), word);
  }
  Lanes significand = resize((bits & (0x1p52 - 1)) | 0x1p52, 128);
  auto product = [&](int index) {
    return significand *
           resize(intrinsic(llvm::Intrinsic::fshl, {words[index], words[index + 1], firstBit}),
                  128);
  };
  // Quarter turns, with 126 bits after the point.
  Lanes turns = (product(0) << 64) + product(1) + shiftRight(product(2), 64), fraction = turns << 2;
  auto piece = [&](Lanes field, double unit) { return resize(field, 64).toDouble() * unit; };
  Compensated rest =
      add(piece(fraction >> 75, 0x1p-53), piece((fraction >> 22) & (0x1p53 - 1), 0x1p-106));
  rest.error = rest.error + piece(fraction & 0x3fffff, 0x1p-128);
  Lanes r = multiply(rest, {wide.constant(pi / 2), wide.constant(0x1.1a62633145c07p-54)}).rounded();
  // The last term makes an infinity a NaN.
  return {(resize(shiftRight(turns, 125), 64) + 1) >> 1, r + (wide - wide)};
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

/// In double, where a plain quotient of the two would miss CUDA's bound.
Lanes tangent(Angle angle) {
  Lanes r = angle.r, square = r * r;
  Compensated rise = add(r, polynomial(square, polynomials::sinF64) * square * r);
  Compensated run = add(r.constant(1), polynomial(square, polynomials::cosF64) * square);
  Lanes isOdd = signBit(bitAsSign(angle.quarters, 0));
  return divide(select(isOdd, -run, rise), select(isOdd, rise, run)).rounded();
}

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

Lanes tanF64(Lanes x) {
  return orLibrary(flipSign(tangent(fromRadians(abs(x))), x), isHuge(x), "tan", x);
}

Lanes sinOfHuge(Lanes x) { return flipSign(sine(fromHugeRadians(abs(x))).toTypeOf(x), x); }
Lanes cosOfHuge(Lanes x) { return cosine(fromHugeRadians(abs(x))).toTypeOf(x); }
Lanes tanOfHuge(Lanes x) { return flipSign(tangent(fromHugeRadians(abs(x))).toTypeOf(x), x); }

// Adding zero turns a negative zero into a positive one.
Lanes sinpi(Lanes x) { return flipSign(sine(fromHalfTurns(abs(x))).toTypeOf(x) + 0, x); }
Lanes cospi(Lanes x) { return cosine(fromHalfTurns(abs(x))).toTypeOf(x) + 0; }

Lanes asinF32(Lanes x) { return direction(x.toDouble(), otherLeg(x.toDouble())).toTypeOf(x); }
Lanes acosF32(Lanes x) { return direction(otherLeg(x.toDouble()), x.toDouble()).toTypeOf(x); }
Lanes atanF32(Lanes x) { return direction(x, x.constant(1)); }
Lanes atan2F32(Lanes y, Lanes x) { return direction(y, x); }

} // namespace weft::math
