//===- narrow_format.h - Conversions to and from 16-bit floats ------------===//
//
// The device converts with its own instructions, so that the IR has `half` and `bfloat`. The host
// does it on the bits, and so needs nothing of its compiler. Both round to nearest even.
//
//===----------------------------------------------------------------------===//
#pragma once

#include "float_format.h"

namespace __weft {

/// The bits of the number nearest to `magnitudeBits`, a finite float without its sign, in a format
/// with the given fraction and bias. The exponent field grows as far as it must.
__WEFT_HOST_DEVICE unsigned roundToFormat(unsigned magnitudeBits, int fractionBits, int bias) {
  int floatField = magnitudeBits >> 23;
  unsigned significand = (magnitudeBits & 0x7FFFFF) | (floatField ? 0x800000 : 0);
  int field = (floatField ? floatField : 1) - 127 + bias;
  int dropped = 23 - fractionBits + (field < 1 ? 1 - field : 0);
  if (dropped > 25)
    return 0;
  unsigned rounded =
      (significand + (1u << (dropped - 1)) - 1 + (significand >> dropped & 1)) >> dropped;
  // The leading one, or a carry out of the fraction, adds itself to the exponent field.
  return (unsigned(field < 1 ? 0 : field - 1) << fractionBits) + rounded;
}

template <int fractionBits, int bias>
struct PortableFormat {
  static constexpr unsigned short infinity = (2 * bias + 1) << fractionBits;

  static __WEFT_HOST_DEVICE unsigned short narrow(float value) {
    unsigned bits = bitCast<unsigned>(value), magnitudeBits = bits & 0x7FFFFFFF;
    if (magnitudeBits > 0x7F800000)
      return 0x7FFF;
    unsigned rounded = roundToFormat(magnitudeBits, fractionBits, bias);
    return (bits >> 16 & 0x8000) | (rounded < infinity ? rounded : unsigned(infinity));
  }

  static __WEFT_HOST_DEVICE float widen(unsigned short bits) {
    unsigned sign = unsigned(bits & 0x8000) << 16, magnitudeBits = bits & 0x7FFF;
    unsigned aligned = magnitudeBits << (23 - fractionBits);
    if (magnitudeBits >= infinity)
      return bitCast<float>(sign | (magnitudeBits == infinity ? 0x7F800000 : 0x7FC00000));
    if (bias == 127 || magnitudeBits >> fractionBits)
      return bitCast<float>(sign | (aligned + ((127 - bias) << 23)));
    float subnormal = float(magnitudeBits) * powerOfTwo<float>(1 - bias - fractionBits);
    return sign ? -subnormal : subnormal;
  }

  /// The product is exact in double. The sum is rounded to odd, so that it is rounded only once.
  static __WEFT_HOST_DEVICE unsigned short multiplyAdd(unsigned short x, unsigned short y,
                                                       unsigned short z) {
    __WEFT_AS_WRITTEN;
    double product = double(widen(x)) * widen(y), addend = widen(z), sum = product + addend;
    double fromAddend = sum - product;
    double error = (product - (sum - fromAddend)) + (addend - fromAddend);
    Inexact<double> exact = {sum, compare(error, 0.0)};
    return narrow(narrowToFloat(exact.roundToOdd()).roundToOdd());
  }
};

#ifdef __CUDA_ARCH__
template <class Native>
struct NativeFormat {
  static __WEFT_HOST_DEVICE unsigned short narrow(float value) {
    return bitCast<unsigned short>(Native(value));
  }
  static __WEFT_HOST_DEVICE float widen(unsigned short bits) { return bitCast<Native>(bits); }
  static __WEFT_HOST_DEVICE unsigned short multiplyAdd(unsigned short x, unsigned short y,
                                                       unsigned short z) {
    return bitCast<unsigned short>(
        __builtin_elementwise_fma(bitCast<Native>(x), bitCast<Native>(y), bitCast<Native>(z)));
  }
};
using HalfFormat = NativeFormat<_Float16>;
using Bfloat16Format = NativeFormat<__bf16>;
#else
using HalfFormat = PortableFormat<10, 15>;
using Bfloat16Format = PortableFormat<7, 127>;
#endif

template <class NarrowFormat>
__WEFT_HOST_DEVICE unsigned short narrow(float value, Rounding mode) {
  unsigned short nearest = NarrowFormat::narrow(value);
  int error = compare(value, NarrowFormat::widen(nearest));
  return nearest + roundingStep(mode, nearest >> 15, error);
}

} // namespace __weft
