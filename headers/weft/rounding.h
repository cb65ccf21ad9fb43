//===- rounding.h - Type casts, and arithmetic in a named rounding mode ---===//
//
// Back ends round only to nearest. A directed result is the nearest one, moved by one step if the
// sign of its error, which is found exactly, says that it lies on the wrong side.
//
//===----------------------------------------------------------------------===//
#pragma once

#include "math.h"

namespace __weft {

/// The exact value of `x + y` minus its rounded value, if that is finite.
template <class Real>
__WEFT_DEVICE Real additionError(Real x, Real y) {
  __WEFT_AS_WRITTEN;
  bool ordered = magnitude(x) >= magnitude(y);
  Real larger = ordered ? x : y, smaller = ordered ? y : x;
  return smaller - ((x + y) - larger);
}

/// Pairs a result with the sign of `residual`, which need be right only in the finite case.
template <class Real>
__WEFT_DEVICE Inexact<Real> withResidual(Real nearest, Real residual, bool finiteOperands) {
  if (!finiteOperands)
    return {nearest, 0};
  return {nearest, compare(isFinite(nearest) ? residual : -nearest, Real(0))};
}

template <class Real>
__WEFT_DEVICE Inexact<Real> add(Real x, Real y) {
  __WEFT_AS_WRITTEN;
  return withResidual(x + y, additionError(x, y), isFinite(x) && isFinite(y));
}

// The rest work on fractions, where a residual cannot underflow.

template <class Real>
__WEFT_DEVICE Inexact<Real> multiply(Real x, Real y) {
  __WEFT_AS_WRITTEN;
  Decomposed<Real> left = decompose(x), right = decompose(y);
  Real scaled = scale(x * y, -left.exponent - right.exponent);
  Real residual = __builtin_elementwise_fma(left.fraction, right.fraction, -scaled);
  return withResidual(x * y, residual, isFinite(x) && isFinite(y));
}

template <class Real>
__WEFT_DEVICE Inexact<Real> divide(Real x, Real y) {
  __WEFT_AS_WRITTEN;
  Decomposed<Real> left = decompose(x), right = decompose(y);
  Real scaled = scale(x / y, right.exponent - left.exponent);
  Real residual = __builtin_elementwise_fma(-scaled, right.fraction, left.fraction);
  return withResidual(x / y, y < 0 ? -residual : residual, isFinite(x) && isFinite(y) && y != 0);
}

template <class Real>
__WEFT_DEVICE Inexact<Real> squareRoot(Real x) {
  __WEFT_AS_WRITTEN;
  Real root = __builtin_elementwise_sqrt(x);
  Decomposed<Real> parts = decompose(root);
  Real residual =
      __builtin_elementwise_fma(-parts.fraction, parts.fraction, scale(x, -2 * parts.exponent));
  return withResidual(root, residual, isFinite(x));
}

template <class Real>
__WEFT_DEVICE Inexact<Real> multiplyAdd(Real x, Real y, Real z) {
  __WEFT_AS_WRITTEN;
  Real nearest = __builtin_elementwise_fma(x, y, z);
  Decomposed<Real> left = decompose(x), right = decompose(y), addend = decompose(z);
  int exponent = left.exponent + right.exponent, gap = addend.exponent - exponent;
  Real high = left.fraction * right.fraction;
  bool finite = isFinite(x) && isFinite(y) && isFinite(z);

  // Beyond this gap in exponents, only the sign of the smaller term matters.
  constexpr int decisiveGap = 2 * Format<Real>::fractionBits + 8;
  if (high == 0 || (z != 0 && gap > decisiveGap))
    return withResidual(nearest, high, finite);

  // Sum the terms with no error, into parts that do not overlap. The largest gives the sign.
  Real parts[4] = {__builtin_elementwise_fma(left.fraction, right.fraction, -high), high,
                   scale(addend.fraction, gap < -decisiveGap ? -decisiveGap : gap),
                   -scale(nearest, -exponent)};
#pragma unroll
  for (int added = 2; added < 4; ++added)
#pragma unroll
    for (int index = 0; index < added; ++index) {
      Real error = additionError(parts[added], parts[index]);
      parts[added] += parts[index];
      parts[index] = error;
    }
  Real residual = parts[3] != 0   ? parts[3]
                  : parts[2] != 0 ? parts[2]
                  : parts[1] != 0 ? parts[1]
                                  : parts[0];
  return withResidual(nearest, residual, finite);
}

} // namespace __weft

// These are templates only so that a file that does not use them pays little for parsing them.
#define __WEFT_ROUNDED(Result, name, parameters, result)                                           \
  template <class Real = Result>                                                                   \
  __WEFT_DEVICE Result name parameters {                                                           \
    return result;                                                                                 \
  }

// `letter` names the type in most intrinsics, and `fma` is the name of the one where it does not.
#define __WEFT_NEAREST_ARITHMETIC(Type, letter, fma)                                               \
  __WEFT_DEVICE Type __##letter##add_rn(Type x, Type y) {                                          \
    __WEFT_AS_WRITTEN;                                                                             \
    return x + y;                                                                                  \
  }                                                                                                \
  __WEFT_DEVICE Type __##letter##sub_rn(Type x, Type y) {                                          \
    __WEFT_AS_WRITTEN;                                                                             \
    return x - y;                                                                                  \
  }                                                                                                \
  __WEFT_DEVICE Type __##letter##mul_rn(Type x, Type y) {                                          \
    __WEFT_AS_WRITTEN;                                                                             \
    return x * y;                                                                                  \
  }                                                                                                \
  __WEFT_DEVICE Type __##letter##div_rn(Type x, Type y) {                                          \
    __WEFT_AS_WRITTEN;                                                                             \
    return x / y;                                                                                  \
  }                                                                                                \
  __WEFT_DEVICE Type __##letter##rcp_rn(Type x) {                                                  \
    __WEFT_AS_WRITTEN;                                                                             \
    return 1 / x;                                                                                  \
  }                                                                                                \
  __WEFT_DEVICE Type __##letter##sqrt_rn(Type x) {                                                 \
    __WEFT_AS_WRITTEN;                                                                             \
    return __builtin_elementwise_sqrt(x);                                                          \
  }                                                                                                \
  __WEFT_DEVICE Type fma##_rn(Type x, Type y, Type z) { return __builtin_elementwise_fma(x, y, z); }

// A sum is rounded down by negating one that is rounded up, so that `x - x` gives negative zero.
#define __WEFT_DIRECTED_ARITHMETIC(Type, letter, fma, mode, sign, sumMode)                         \
  __WEFT_ROUNDED(Type, __##letter##add_##mode, (Type x, Type y),                                   \
                 sign __weft::add<Real>(sign x, sign y).round(__weft::Rounding::sumMode))          \
  __WEFT_ROUNDED(                                                                                  \
      Type, fma##_##mode, (Type x, Type y, Type z),                                                \
      sign __weft::multiplyAdd<Real>(sign x, y, sign z).round(__weft::Rounding::sumMode))          \
  __WEFT_ROUNDED(Type, __##letter##sub_##mode, (Type x, Type y),                                   \
                 __##letter##add_##mode<Real>(x, -y))                                              \
  __WEFT_ROUNDED(Type, __##letter##mul_##mode, (Type x, Type y),                                   \
                 __weft::multiply<Real>(x, y).round(__weft::Rounding::mode))                       \
  __WEFT_ROUNDED(Type, __##letter##div_##mode, (Type x, Type y),                                   \
                 __weft::divide<Real>(x, y).round(__weft::Rounding::mode))                         \
  __WEFT_ROUNDED(Type, __##letter##rcp_##mode, (Type x), __##letter##div_##mode<Real>(1, x))       \
  __WEFT_ROUNDED(Type, __##letter##sqrt_##mode, (Type x),                                          \
                 __weft::squareRoot<Real>(x).round(__weft::Rounding::mode))

#define __WEFT_ARITHMETIC(Type, letter, fma)                                                       \
  __WEFT_NEAREST_ARITHMETIC(Type, letter, fma)                                                     \
  __WEFT_DIRECTED_ARITHMETIC(Type, letter, fma, rz, +, rz)                                         \
  __WEFT_DIRECTED_ARITHMETIC(Type, letter, fma, ru, +, ru)                                         \
  __WEFT_DIRECTED_ARITHMETIC(Type, letter, fma, rd, -, ru)
__WEFT_ARITHMETIC(float, f, __fmaf)
__WEFT_ARITHMETIC(double, d, __fma)

/// A float's reciprocal root is never so near a tie that rounding twice matters.
__WEFT_DEVICE float __frsqrt_rn(float x) {
  __WEFT_AS_WRITTEN;
  return 1 / __builtin_elementwise_sqrt(double(x));
}

#define __WEFT_INTEGER_CONVERSIONS(Type, name, Integer, mode, toWhole)                             \
  __WEFT_DEVICE Integer __##Type##2##name##_##mode(Type x) { return toWhole(x); }                  \
  __WEFT_ROUNDED(Type, __##name##2##Type##_##mode, (Integer x),                                    \
                 __weft::fromInteger<Real>(x).round(__weft::Rounding::mode))
#define __WEFT_CONVERSIONS_OF(Type, mode, toWhole)                                                 \
  __WEFT_INTEGER_CONVERSIONS(Type, int, int, mode, toWhole)                                        \
  __WEFT_INTEGER_CONVERSIONS(Type, uint, unsigned, mode, toWhole)                                  \
  __WEFT_INTEGER_CONVERSIONS(Type, ll, long long, mode, toWhole)                                   \
  __WEFT_INTEGER_CONVERSIONS(Type, ull, unsigned long long, mode, toWhole)
#define __WEFT_CONVERSIONS(mode, toWhole)                                                          \
  __WEFT_CONVERSIONS_OF(float, mode, toWhole)                                                      \
  __WEFT_CONVERSIONS_OF(double, mode, toWhole)                                                     \
  __WEFT_DEVICE float __double2float_##mode(double x) {                                            \
    return __weft::narrowToFloat(x).round(__weft::Rounding::mode);                                 \
  }                                                                                                \
  __WEFT_ROUNDED(float, __fmaf_ieee_##mode, (float x, float y, float z),                           \
                 __fmaf_##mode(Real(x), y, z))
__WEFT_CONVERSIONS(rn, __builtin_elementwise_rint)
__WEFT_CONVERSIONS(rz, )
__WEFT_CONVERSIONS(ru, __builtin_elementwise_ceil)
__WEFT_CONVERSIONS(rd, __builtin_elementwise_floor)

#undef __WEFT_CONVERSIONS
#undef __WEFT_CONVERSIONS_OF
#undef __WEFT_INTEGER_CONVERSIONS
#undef __WEFT_ARITHMETIC
#undef __WEFT_DIRECTED_ARITHMETIC
#undef __WEFT_NEAREST_ARITHMETIC
#undef __WEFT_ROUNDED

// Reinterpreting bits.

__WEFT_DEVICE int __float_as_int(float x) { return __weft::bitCast<int>(x); }
__WEFT_DEVICE unsigned __float_as_uint(float x) { return __weft::bitCast<unsigned>(x); }
__WEFT_DEVICE float __int_as_float(int x) { return __weft::bitCast<float>(x); }
__WEFT_DEVICE float __uint_as_float(unsigned x) { return __weft::bitCast<float>(x); }
__WEFT_DEVICE long long __double_as_longlong(double x) { return __weft::bitCast<long long>(x); }
__WEFT_DEVICE double __longlong_as_double(long long x) { return __weft::bitCast<double>(x); }
__WEFT_DEVICE int __double2hiint(double x) { return int(__double_as_longlong(x) >> 32); }
__WEFT_DEVICE int __double2loint(double x) { return int(__double_as_longlong(x)); }
__WEFT_DEVICE double __hiloint2double(int high, int low) {
  return __longlong_as_double((unsigned long long)high << 32 | unsigned(low));
}
