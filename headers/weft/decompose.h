//===- decompose.h - Exact functions on a number's exponent and fraction --===//
//
// The bodies of frexp, ldexp, nextafter and their relatives, for float and double.
//
//===----------------------------------------------------------------------===//
#pragma once

#include "float_format.h"

namespace __weft {

template <class Real>
__WEFT_DEVICE Real magnitude(Real x) {
  return __builtin_elementwise_abs(x);
}
template <class Real>
__WEFT_DEVICE Real withSign(Real x, Real sign) {
  return __builtin_elementwise_copysign(x, sign);
}
template <class Real>
__WEFT_DEVICE bool isFinite(Real x) {
  return magnitude(x) < Real(__builtin_inff());
}

template <class Real>
struct Decomposed {
  Real fraction; ///< Of magnitude in [0.5, 1), unless the number is zero, infinite or NaN.
  int exponent;  ///< Zero in those cases.
};

template <class Real>
__WEFT_DEVICE Decomposed<Real> decompose(Real x) {
  using Bits = typename Format<Real>::Bits;
  constexpr int bias = Format<Real>::bias, fractionBits = Format<Real>::fractionBits;
  if (x == 0 || !isFinite(x))
    return {x, 0};
  int boost = magnitude(x) < powerOfTwo<Real>(1 - bias) ? fractionBits : 0;
  Bits bits = bitCast<Bits>(magnitude(x) * powerOfTwo<Real>(boost));
  Bits fraction = (bits & ((Bits(1) << fractionBits) - 1)) | bitCast<Bits>(Real(0.5));
  return {withSign(bitCast<Real>(fraction), x), int(bits >> fractionBits) - (bias - 1) - boost};
}

/// `x` times 2 to the power `exponent`. Only the last multiplication can round.
template <class Real>
__WEFT_DEVICE Real scale(Real x, long exponent) {
  __WEFT_AS_WRITTEN;
  auto clamp = [](long value, long limit) {
    return value < -limit ? -limit : value > limit ? limit : value;
  };
  Decomposed<Real> parts = decompose(x);
  int total = clamp(clamp(exponent, 1 << 16) + parts.exponent, 2 * (Format<Real>::bias - 2));
  return parts.fraction * powerOfTwo<Real>(total >> 1) * powerOfTwo<Real>(total - (total >> 1));
}

template <class Real>
__WEFT_DEVICE Real nextAfter(Real from, Real to) {
  if (from != from || to != to)
    return from + to;
  if (from == to)
    return to;
  if (from == 0)
    return withSign(stepMagnitude(Real(0), 1), to);
  return stepMagnitude(from, (from < to) == (from > 0) ? 1 : -1);
}

} // namespace __weft
