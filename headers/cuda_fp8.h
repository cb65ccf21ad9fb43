//===- cuda_fp8.h - 8-bit floats ------------------------------------------===//
//
// E4M3 has no infinity, and one NaN of each sign. E5M2 is the upper byte of a half. The classes
// saturate when they narrow, as CUDA's do.
//
//===----------------------------------------------------------------------===//
#ifndef __CUDA_FP8_H__
#define __CUDA_FP8_H__
#define __CUDA_FP8_TYPES_EXIST__

#include "cuda_bf16.h"

typedef unsigned char __nv_fp8_storage_t;
typedef unsigned short __nv_fp8x2_storage_t;
typedef unsigned int __nv_fp8x4_storage_t;

typedef enum __nv_saturation_t { __NV_NOSAT, __NV_SATFINITE } __nv_saturation_t;
typedef enum __nv_fp8_interpretation_t { __NV_E4M3, __NV_E5M2 } __nv_fp8_interpretation_t;

#ifdef __cplusplus

__WEFT_HOST_DEVICE __nv_fp8_storage_t __nv_cvt_float_to_fp8(float value,
                                                            __nv_saturation_t saturation,
                                                            __nv_fp8_interpretation_t format) {
  unsigned bits = __weft::bitCast<unsigned>(value), magnitudeBits = bits & 0x7FFFFFFF;
  if (magnitudeBits > 0x7F800000)
    return 0x7F;
  unsigned rounded = format == __NV_E4M3 ? __weft::roundToFormat(magnitudeBits, 3, 7)
                                         : __weft::roundToFormat(magnitudeBits, 2, 15);
  // The code after the largest number is E4M3's NaN and E5M2's infinity.
  unsigned limit = (format == __NV_E4M3 ? 0x7E : 0x7B) + (saturation == __NV_NOSAT);
  return (bits >> 24 & 0x80) | (rounded < limit ? rounded : limit);
}

namespace __weft {

__WEFT_HOST_DEVICE float widenFp8(unsigned bits, __nv_fp8_interpretation_t format) {
  if (format == __NV_E5M2)
    return HalfFormat::widen(bits << 8);
  // With a zero above it, the exponent is a half's but for the bias, even in a subnormal.
  float scaled = HalfFormat::widen((bits & 0x80) << 8 | (bits & 0x7F) << 7);
  return (bits & 0x7F) == 0x7F ? __builtin_nanf("") : scaled * 256;
}

// A float that rounds to 8 bits as the operand would.
__WEFT_HOST_DEVICE float forFp8(float value) { return value; }
__WEFT_HOST_DEVICE float forFp8(double value) { return narrowToFloat(value).roundToOdd(); }
__WEFT_HOST_DEVICE float forFp8(__half value) { return __half2float(value); }
__WEFT_HOST_DEVICE float forFp8(__nv_bfloat16 value) { return __bfloat162float(value); }
template <class Integer, class = decltype(Integer(0) % 1)>
__WEFT_HOST_DEVICE float forFp8(Integer value) {
  return fromInteger<float>(+value).roundToOdd();
}

template <class Value>
__WEFT_HOST_DEVICE unsigned packFp8(Value low, Value high, __nv_saturation_t saturation,
                                    __nv_fp8_interpretation_t format) {
  return __nv_cvt_float_to_fp8(forFp8(low), saturation, format) |
         __nv_cvt_float_to_fp8(forFp8(high), saturation, format) << 8;
}

} // namespace __weft

#define __WEFT_TO_FP8(name, Operand, Value)                                                        \
  __WEFT_HOST_DEVICE __nv_fp8_storage_t __nv_cvt_##name##_to_fp8(                                  \
      Operand value, __nv_saturation_t saturation, __nv_fp8_interpretation_t format) {             \
    return __nv_cvt_float_to_fp8(__weft::forFp8(Value(value)), saturation, format);                \
  }
__WEFT_TO_FP8(double, double, double)
__WEFT_TO_FP8(halfraw, __half_raw, __half)
__WEFT_TO_FP8(bfloat16raw, __nv_bfloat16_raw, __nv_bfloat16)
#undef __WEFT_TO_FP8

#define __WEFT_TO_FP8_PAIR(name, Operand, Pair)                                                    \
  __WEFT_HOST_DEVICE __nv_fp8x2_storage_t __nv_cvt_##name##_to_fp8x2(                              \
      Operand pair, __nv_saturation_t saturation, __nv_fp8_interpretation_t format) {              \
    return __weft::packFp8(Pair(pair).x, Pair(pair).y, saturation, format);                        \
  }
__WEFT_TO_FP8_PAIR(float2, float2, float2)
__WEFT_TO_FP8_PAIR(double2, double2, double2)
__WEFT_TO_FP8_PAIR(halfraw2, __half2_raw, __half2)
__WEFT_TO_FP8_PAIR(bfloat16raw2, __nv_bfloat162_raw, __nv_bfloat162)
#undef __WEFT_TO_FP8_PAIR

__WEFT_HOST_DEVICE __half_raw __nv_cvt_fp8_to_halfraw(__nv_fp8_storage_t bits,
                                                      __nv_fp8_interpretation_t format) {
  return __float2half(__weft::widenFp8(bits, format));
}
__WEFT_HOST_DEVICE __half2_raw __nv_cvt_fp8x2_to_halfraw2(__nv_fp8x2_storage_t bits,
                                                          __nv_fp8_interpretation_t format) {
  return __floats2half2_rn(__weft::widenFp8(bits, format), __weft::widenFp8(bits >> 8, format));
}

#define __WEFT_FP8_TO_INTEGER(Integer)                                                             \
  __WEFT_HOST_DEVICE explicit operator Integer() const {                                           \
    return __weft::toInteger<Integer>(float(*this));                                               \
  }

#define __WEFT_FP8_TYPES(name, format)                                                             \
  struct __nv_fp8_##name {                                                                         \
    __nv_fp8_storage_t __x;                                                                        \
    __nv_fp8_##name() = default;                                                                   \
    template <class Value, class = decltype(__weft::forFp8(Value()))>                              \
    __WEFT_HOST_DEVICE explicit __nv_fp8_##name(Value value)                                       \
        : __x(__nv_cvt_float_to_fp8(__weft::forFp8(value), __NV_SATFINITE, format)) {}             \
    __WEFT_HOST_DEVICE explicit operator float() const { return __weft::widenFp8(__x, format); }   \
    __WEFT_HOST_DEVICE explicit operator double() const { return float(*this); }                   \
    __WEFT_HOST_DEVICE explicit operator bool() const { return (__x & 0x7F) != 0; }                \
    __WEFT_HOST_DEVICE explicit operator __half() const { return __float2half(float(*this)); }     \
    __WEFT_HOST_DEVICE explicit operator __nv_bfloat16() const {                                   \
      return __float2bfloat16(float(*this));                                                       \
    }                                                                                              \
    __WEFT_FP8_TO_INTEGER(char)                                                                    \
    __WEFT_FP8_TO_INTEGER(signed char)                                                             \
    __WEFT_FP8_TO_INTEGER(unsigned char)                                                           \
    __WEFT_FP8_TO_INTEGER(short)                                                                   \
    __WEFT_FP8_TO_INTEGER(unsigned short)                                                          \
    __WEFT_FP8_TO_INTEGER(int)                                                                     \
    __WEFT_FP8_TO_INTEGER(unsigned)                                                                \
    __WEFT_FP8_TO_INTEGER(long)                                                                    \
    __WEFT_FP8_TO_INTEGER(unsigned long)                                                           \
    __WEFT_FP8_TO_INTEGER(long long)                                                               \
    __WEFT_FP8_TO_INTEGER(unsigned long long)                                                      \
  };                                                                                               \
  struct __nv_fp8x2_##name {                                                                       \
    __nv_fp8x2_storage_t __x;                                                                      \
    __nv_fp8x2_##name() = default;                                                                 \
    template <class Pair, class = decltype(Pair().y)>                                              \
    __WEFT_HOST_DEVICE explicit __nv_fp8x2_##name(Pair pair)                                       \
        : __x(__weft::packFp8(pair.x, pair.y, __NV_SATFINITE, format)) {}                          \
    __WEFT_HOST_DEVICE explicit operator __half2() const {                                         \
      return __nv_cvt_fp8x2_to_halfraw2(__x, format);                                              \
    }                                                                                              \
    __WEFT_HOST_DEVICE explicit operator float2() const {                                          \
      return __half22float2(__nv_cvt_fp8x2_to_halfraw2(__x, format));                              \
    }                                                                                              \
  };                                                                                               \
  struct __nv_fp8x4_##name {                                                                       \
    __nv_fp8x4_storage_t __x;                                                                      \
    __nv_fp8x4_##name() = default;                                                                 \
    template <class Pair>                                                                          \
    __WEFT_HOST_DEVICE explicit __nv_fp8x4_##name(Pair low, Pair high)                             \
        : __x(__nv_fp8x2_##name(low).__x | unsigned(__nv_fp8x2_##name(high).__x) << 16) {}         \
    template <class Four, class = decltype(Four().w)>                                              \
    __WEFT_HOST_DEVICE explicit __nv_fp8x4_##name(Four four)                                       \
        : __nv_fp8x4_##name(double2{four.x, four.y}, double2{four.z, four.w}) {}                   \
    __WEFT_HOST_DEVICE explicit operator float4() const {                                          \
      return {__weft::widenFp8(__x, format), __weft::widenFp8(__x >> 8, format),                   \
              __weft::widenFp8(__x >> 16, format), __weft::widenFp8(__x >> 24, format)};           \
    }                                                                                              \
  };
__WEFT_FP8_TYPES(e4m3, __NV_E4M3)
__WEFT_FP8_TYPES(e5m2, __NV_E5M2)
#undef __WEFT_FP8_TYPES
#undef __WEFT_FP8_TO_INTEGER

#endif
#endif
