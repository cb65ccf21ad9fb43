//===- narrow_types.inc - A 16-bit float, its pair, and their conversions -===//
//
// Included once by cuda_fp16.h and once by cuda_bf16.h, which differ only in these macros:
//
//   __WEFT_ONE, __WEFT_TWO           the scalar and the pair
//   __WEFT_ONE_RAW, __WEFT_TWO_RAW   their plain C forms
//   __WEFT_FORMAT                    the conversions, from narrow_format.h
//   __WEFT_NATIVE                    Clang's own type for the format
//   __WEFT_NAME(before, after)       a function's name, around the name of the format
//   __WEFT_IMPLICIT                  1 unless the program turns implicit conversions off
//
//===----------------------------------------------------------------------===//

struct __align__(2) __WEFT_ONE {
  __WEFT_ONE() = default;
  __WEFT_HOST_DEVICE constexpr __WEFT_ONE(const __WEFT_ONE_RAW &raw) : __x(raw.x) {}
  /// A template, so that `= {0}` assigns a number.
  template <class = void>
  __WEFT_HOST_DEVICE __WEFT_ONE &operator=(const __WEFT_ONE_RAW &raw) {
    __x = raw.x;
    return *this;
  }
  __WEFT_HOST_DEVICE void operator=(const __WEFT_ONE_RAW &raw) volatile { __x = raw.x; }
  __WEFT_HOST_DEVICE void operator=(const volatile __WEFT_ONE_RAW &raw) volatile { __x = raw.x; }
  __WEFT_HOST_DEVICE operator __WEFT_ONE_RAW() const { return {__x}; }
  __WEFT_HOST_DEVICE operator __WEFT_ONE_RAW() const volatile { return {__x}; }

#if __WEFT_IMPLICIT
  __WEFT_HOST_DEVICE __WEFT_ONE(float value) : __x(__WEFT_FORMAT::narrow(value)) {}
  __WEFT_HOST_DEVICE __WEFT_ONE(double value)
      : __WEFT_ONE(__weft::narrowToFloat(value).roundToOdd()) {}
  __WEFT_HOST_DEVICE operator float() const { return __WEFT_FORMAT::widen(__x); }
  __WEFT_HOST_DEVICE constexpr operator bool() const { return (__x & 0x7FFF) != 0; }

#define __WEFT_TO_INTEGER(Integer)                                                                 \
  __WEFT_HOST_DEVICE operator Integer() const {                                                    \
    return __weft::toInteger<Integer>(__WEFT_FORMAT::widen(__x));                                  \
  }
#define __WEFT_WITH_INTEGER(Integer)                                                               \
  __WEFT_TO_INTEGER(Integer)                                                                       \
  __WEFT_HOST_DEVICE __WEFT_ONE(Integer value)                                                     \
      : __WEFT_ONE(__weft::fromInteger<float>(value).roundToOdd()) {}
  __WEFT_TO_INTEGER(char)
  __WEFT_TO_INTEGER(signed char)
  __WEFT_TO_INTEGER(unsigned char)
  __WEFT_WITH_INTEGER(short)
  __WEFT_WITH_INTEGER(unsigned short)
  __WEFT_WITH_INTEGER(int)
  __WEFT_WITH_INTEGER(unsigned)
  __WEFT_WITH_INTEGER(long)
  __WEFT_WITH_INTEGER(unsigned long)
  __WEFT_WITH_INTEGER(long long)
  __WEFT_WITH_INTEGER(unsigned long long)
#undef __WEFT_WITH_INTEGER
#undef __WEFT_TO_INTEGER

  /// The other 16-bit format, which may not be declared yet.
  template <class Other, class = typename Other::__weft_narrow_float>
  __WEFT_HOST_DEVICE explicit __WEFT_ONE(Other other) : __WEFT_ONE(float(other)) {}
  using __weft_narrow_float = void;
#endif

protected:
  unsigned short __x;
};

#define __WEFT_BITS(value) __WEFT_NAME(__, _as_ushort)(value)
#define __WEFT_FROM_BITS(bits) __WEFT_NAME(__ushort_as_, )(bits)
#define __WEFT_WIDEN(value) __WEFT_NAME(__, 2float)(value)
#define __WEFT_NARROW(value) __WEFT_NAME(__float2, )(value)

__WEFT_HOST_DEVICE unsigned short __WEFT_BITS(__WEFT_ONE a) {
  return a.operator __WEFT_ONE_RAW().x;
}
__WEFT_HOST_DEVICE short __WEFT_NAME(__, _as_short)(__WEFT_ONE a) { return __WEFT_BITS(a); }
__WEFT_HOST_DEVICE __WEFT_ONE __WEFT_FROM_BITS(unsigned short bits) { return __WEFT_ONE_RAW{bits}; }
__WEFT_HOST_DEVICE __WEFT_ONE __WEFT_NAME(__short_as_, )(short bits) {
  return __WEFT_FROM_BITS(bits);
}

__WEFT_HOST_DEVICE float __WEFT_WIDEN(__WEFT_ONE a) { return __WEFT_FORMAT::widen(__WEFT_BITS(a)); }
__WEFT_HOST_DEVICE __WEFT_ONE __WEFT_NARROW(float value) {
  return __WEFT_FROM_BITS(__WEFT_FORMAT::narrow(value));
}
__WEFT_HOST_DEVICE __WEFT_ONE __WEFT_NAME(__double2, )(double value) {
  return __WEFT_NARROW(__weft::narrowToFloat(value).roundToOdd());
}

#define __WEFT_INTEGER_CONVERSIONS(name, Integer, mode, toWhole)                                   \
  __WEFT_HOST_DEVICE Integer __WEFT_NAME(__, 2##name##_##mode)(__WEFT_ONE a) {                     \
    return __weft::toInteger<Integer>(toWhole(__WEFT_WIDEN(a)));                                   \
  }                                                                                                \
  __WEFT_HOST_DEVICE __WEFT_ONE __WEFT_NAME(__##name##2, _##mode)(Integer value) {                 \
    return __WEFT_NAME(__float2, _##mode)(__weft::fromInteger<float>(value).roundToOdd());         \
  }
#define __WEFT_CONVERSIONS(mode, toWhole)                                                          \
  __WEFT_HOST_DEVICE __WEFT_ONE __WEFT_NAME(__float2, _##mode)(float value) {                      \
    return __WEFT_FROM_BITS(__weft::narrow<__WEFT_FORMAT>(value, __weft::Rounding::mode));         \
  }                                                                                                \
  __WEFT_INTEGER_CONVERSIONS(short, short, mode, toWhole)                                          \
  __WEFT_INTEGER_CONVERSIONS(ushort, unsigned short, mode, toWhole)                                \
  __WEFT_INTEGER_CONVERSIONS(int, int, mode, toWhole)                                              \
  __WEFT_INTEGER_CONVERSIONS(uint, unsigned, mode, toWhole)                                        \
  __WEFT_INTEGER_CONVERSIONS(ll, long long, mode, toWhole)                                         \
  __WEFT_INTEGER_CONVERSIONS(ull, unsigned long long, mode, toWhole)
__WEFT_CONVERSIONS(rn, __builtin_rintf)
__WEFT_CONVERSIONS(rz, )
__WEFT_CONVERSIONS(ru, __builtin_ceilf)
__WEFT_CONVERSIONS(rd, __builtin_floorf)
#undef __WEFT_CONVERSIONS
#undef __WEFT_INTEGER_CONVERSIONS

__WEFT_HOST_DEVICE signed char __WEFT_NAME(__, 2char_rz)(__WEFT_ONE a) {
  return __weft::toInteger<signed char>(__WEFT_WIDEN(a));
}
__WEFT_HOST_DEVICE unsigned char __WEFT_NAME(__, 2uchar_rz)(__WEFT_ONE a) {
  return __weft::toInteger<unsigned char>(__WEFT_WIDEN(a));
}

struct __align__(4) __WEFT_TWO {
  __WEFT_ONE x, y;

  __WEFT_TWO() = default;
  __WEFT_HOST_DEVICE constexpr __WEFT_TWO(const __WEFT_ONE &low, const __WEFT_ONE &high)
      : x(low), y(high) {}
  __WEFT_HOST_DEVICE __WEFT_TWO(const __WEFT_TWO_RAW &raw)
      : x(__WEFT_FROM_BITS(raw.x)), y(__WEFT_FROM_BITS(raw.y)) {}
  __WEFT_HOST_DEVICE operator __WEFT_TWO_RAW() const { return {__WEFT_BITS(x), __WEFT_BITS(y)}; }
};

__WEFT_HOST_DEVICE __WEFT_TWO __WEFT_NAME(make_, 2)(__WEFT_ONE x, __WEFT_ONE y) { return {x, y}; }
__WEFT_HOST_DEVICE __WEFT_TWO __WEFT_NAME(__halves2, 2)(__WEFT_ONE x, __WEFT_ONE y) {
  return {x, y};
}
__WEFT_HOST_DEVICE __WEFT_TWO __WEFT_NAME(__floats2, 2_rn)(float x, float y) {
  return {__WEFT_NARROW(x), __WEFT_NARROW(y)};
}
__WEFT_HOST_DEVICE __WEFT_TWO __WEFT_NAME(__float2, 2_rn)(float value) {
  return {__WEFT_NARROW(value), __WEFT_NARROW(value)};
}
__WEFT_HOST_DEVICE __WEFT_TWO __WEFT_NAME(__float22, 2_rn)(float2 values) {
  return {__WEFT_NARROW(values.x), __WEFT_NARROW(values.y)};
}
__WEFT_HOST_DEVICE float2 __WEFT_NAME(__, 22float2)(__WEFT_TWO a) {
  return {__WEFT_WIDEN(a.x), __WEFT_WIDEN(a.y)};
}
__WEFT_HOST_DEVICE float __low2float(__WEFT_TWO a) { return __WEFT_WIDEN(a.x); }
__WEFT_HOST_DEVICE float __high2float(__WEFT_TWO a) { return __WEFT_WIDEN(a.y); }
__WEFT_HOST_DEVICE __WEFT_ONE __WEFT_NAME(__low2, )(__WEFT_TWO a) { return a.x; }
__WEFT_HOST_DEVICE __WEFT_ONE __WEFT_NAME(__high2, )(__WEFT_TWO a) { return a.y; }
__WEFT_HOST_DEVICE __WEFT_TWO __WEFT_NAME(__low2, 2)(__WEFT_TWO a) { return {a.x, a.x}; }
__WEFT_HOST_DEVICE __WEFT_TWO __WEFT_NAME(__high2, 2)(__WEFT_TWO a) { return {a.y, a.y}; }
__WEFT_HOST_DEVICE __WEFT_TWO __WEFT_NAME(__lows2, 2)(__WEFT_TWO a, __WEFT_TWO b) {
  return {a.x, b.x};
}
__WEFT_HOST_DEVICE __WEFT_TWO __WEFT_NAME(__highs2, 2)(__WEFT_TWO a, __WEFT_TWO b) {
  return {a.y, b.y};
}
__WEFT_HOST_DEVICE __WEFT_TWO __lowhigh2highlow(__WEFT_TWO a) { return {a.y, a.x}; }
