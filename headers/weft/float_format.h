//===- float_format.h - The bits of floating-point numbers ----------------===//
//
// Helpers that work on the host, under any C++11 compiler, and on the device.
//
//===----------------------------------------------------------------------===//
#pragma once

#include "qualifiers.h"

/// Opens a function whose operations must each round, whatever the floating-point flags.
#ifdef __clang__
#define __WEFT_AS_WRITTEN _Pragma("clang fp contract(off) reassociate(off) reciprocal(off)")
#else
#define __WEFT_AS_WRITTEN
#endif

namespace __weft {

template <class To, class From>
__WEFT_HOST_DEVICE To bitCast(From from) {
  static_assert(sizeof(To) == sizeof(From), "a bit cast keeps the size");
#ifdef __clang__
  return __builtin_bit_cast(To, from);
#else
  To to;
  __builtin_memcpy(&to, &from, sizeof to);
  return to;
#endif
}

template <class Real>
struct Format;
template <>
struct Format<float> {
  using Bits = int;
  static constexpr int fractionBits = 23, bias = 127;
};
template <>
struct Format<double> {
  using Bits = long long;
  static constexpr int fractionBits = 52, bias = 1023;
};

/// 2 to the power `exponent`, which must be that of a normal number.
template <class Real>
__WEFT_HOST_DEVICE Real powerOfTwo(int exponent) {
  using Bits = typename Format<Real>::Bits;
  return bitCast<Real>(Bits(exponent + Format<Real>::bias) << Format<Real>::fractionBits);
}

/// Moves `steps` representable values away from zero, or towards it if negative.
template <class Real>
__WEFT_HOST_DEVICE Real stepMagnitude(Real value, int steps) {
  return bitCast<Real>(bitCast<typename Format<Real>::Bits>(value) + steps);
}

template <class Number>
__WEFT_HOST_DEVICE int compare(Number left, Number right) {
  return int(left > right) - int(left < right);
}

/// The directions that CUDA's intrinsics name by the suffixes _rn, _rz, _ru and _rd.
enum class Rounding { rn, rz, ru, rd };

/// What to add to the magnitude bits of a result that was rounded to nearest, so that it is
/// rounded in `mode` instead. `error` has the sign of the exact result minus the rounded one.
__WEFT_HOST_DEVICE int roundingStep(Rounding mode, bool negative, int error) {
  int outward = negative ? -error : error;
  bool awayFromZero = mode == (negative ? Rounding::rd : Rounding::ru);
  if (mode == Rounding::rn)
    return 0;
  return awayFromZero ? int(outward > 0) : -int(outward < 0);
}

/// A rounded result, and the sign of the exact result minus it.
template <class Real>
struct Inexact {
  Real nearest;
  int error;

  __WEFT_HOST_DEVICE Real round(Rounding mode) const {
    return stepMagnitude(nearest, roundingStep(mode, isNegative(), error));
  }

  /// The neighbour with an odd last bit, unless exact. Rounding that again, to a format at least
  /// two bits narrower, gives what rounding the exact result would.
  __WEFT_HOST_DEVICE Real roundToOdd() const {
    using Bits = typename Format<Real>::Bits;
    return bitCast<Real>(bitCast<Bits>(round(Rounding::rz)) | Bits(error != 0));
  }

  __WEFT_HOST_DEVICE bool isNegative() const {
    return bitCast<typename Format<Real>::Bits>(nearest) < 0;
  }
};

__WEFT_HOST_DEVICE Inexact<float> narrowToFloat(double value) {
  return {float(value), compare(value, double(float(value)))};
}

template <class Integer>
struct IntegerRange {
  static constexpr bool isSigned = Integer(-1) < Integer(1);
  static constexpr int valueBits = 8 * sizeof(Integer) - isSigned;
  static constexpr Integer highest = Integer(~0ULL >> (64 - valueBits));
  static constexpr Integer lowest = isSigned ? Integer(-highest - 1) : 0;
};

template <class Real, class Integer>
__WEFT_HOST_DEVICE Inexact<Real> fromInteger(Integer value) {
  Real nearest = Real(value);
  if (nearest >= powerOfTwo<Real>(IntegerRange<Integer>::valueBits))
    return {nearest, -1};
  return {nearest, compare(value, Integer(nearest))};
}

/// Truncates as CUDA's narrow floats do: the result saturates, and NaN gives zero or, in 64 bits,
/// only the top bit.
template <class Integer, class Real>
__WEFT_HOST_DEVICE Integer toInteger(Real value) {
  using Range = IntegerRange<Integer>;
#ifdef __CUDA_ARCH__
  if (sizeof(Integer) >= sizeof(int))
    return Integer(value);
#endif
  if (value >= powerOfTwo<Real>(Range::valueBits))
    return Range::highest;
  if (value <= Real(Range::lowest))
    return Range::lowest;
  if (value != value)
    return sizeof(Integer) == 8 ? Integer(1ULL << 63) : 0;
  return Integer(value);
}

} // namespace __weft
