//===- math.h - CUDA's math library, under its C names --------------------===//
//
// The transcendental functions are builtins; whatever is exact, or is made from them, is written
// here. These are device overloads, beside the C library's host functions of the same names.
//
//===----------------------------------------------------------------------===//
#pragma once

#include "builtins.h"
#include "decompose.h"

#include <limits.h>
#include <math.h>

#define __WEFT_UNARY_BUILTIN(Real, name, builtin)                                                  \
  extern "C" __WEFT_PURE_BUILTIN Real builtin(Real);                                               \
  __WEFT_DEVICE Real name(Real x) { return builtin(x); }
#define __WEFT_BINARY_BUILTIN(Real, name, builtin)                                                 \
  extern "C" __WEFT_PURE_BUILTIN Real builtin(Real, Real);                                         \
  __WEFT_DEVICE Real name(Real x, Real y) { return builtin(x, y); }

#define __WEFT_BOTH_TYPES(ARITY, name)                                                             \
  ARITY(float, name##f, __weft_##name##_f32) ARITY(double, name, __weft_##name##_f64)

// A function with an approximate form, such as `__expf`, which --use_fast_math makes the default.
#ifdef __USE_FAST_MATH__
#define __WEFT_DEFAULT_FORM(name) __weft_fast_##name##_f32
#else
#define __WEFT_DEFAULT_FORM(name) __weft_##name##_f32
#endif
#define __WEFT_APPROXIMABLE(ARITY, name)                                                           \
  ARITY(float, __##name##f, __weft_fast_##name##_f32)                                              \
  ARITY(float, name##f, __WEFT_DEFAULT_FORM(name)) ARITY(double, name, __weft_##name##_f64)

// clang-format off
#define __WEFT_UNARY(name) __WEFT_BOTH_TYPES(__WEFT_UNARY_BUILTIN, name)
__WEFT_UNARY(rsqrt)   __WEFT_UNARY(cbrt)       __WEFT_UNARY(rcbrt)  __WEFT_UNARY(expm1)
__WEFT_UNARY(log1p)   __WEFT_UNARY(sinpi)      __WEFT_UNARY(cospi)  __WEFT_UNARY(asin)
__WEFT_UNARY(acos)    __WEFT_UNARY(atan)       __WEFT_UNARY(sinh)   __WEFT_UNARY(cosh)
__WEFT_UNARY(tanh)    __WEFT_UNARY(asinh)      __WEFT_UNARY(acosh)  __WEFT_UNARY(atanh)
__WEFT_UNARY(erf)     __WEFT_UNARY(erfc)       __WEFT_UNARY(erfcx)  __WEFT_UNARY(erfinv)
__WEFT_UNARY(erfcinv) __WEFT_UNARY(normcdf)    __WEFT_UNARY(tgamma) __WEFT_UNARY(lgamma)
__WEFT_UNARY(j0)      __WEFT_UNARY(j1)         __WEFT_UNARY(y0)     __WEFT_UNARY(y1)
__WEFT_UNARY(normcdfinv) __WEFT_UNARY(cyl_bessel_i0) __WEFT_UNARY(cyl_bessel_i1)
#undef __WEFT_UNARY
__WEFT_BOTH_TYPES(__WEFT_BINARY_BUILTIN, fmod)
__WEFT_BOTH_TYPES(__WEFT_BINARY_BUILTIN, remainder)
__WEFT_BOTH_TYPES(__WEFT_BINARY_BUILTIN, hypot)
__WEFT_BOTH_TYPES(__WEFT_BINARY_BUILTIN, rhypot)
__WEFT_BOTH_TYPES(__WEFT_BINARY_BUILTIN, atan2)
__WEFT_APPROXIMABLE(__WEFT_UNARY_BUILTIN, exp)
__WEFT_APPROXIMABLE(__WEFT_UNARY_BUILTIN, exp2)
__WEFT_APPROXIMABLE(__WEFT_UNARY_BUILTIN, exp10)
__WEFT_APPROXIMABLE(__WEFT_UNARY_BUILTIN, log)
__WEFT_APPROXIMABLE(__WEFT_UNARY_BUILTIN, log2)
__WEFT_APPROXIMABLE(__WEFT_UNARY_BUILTIN, log10)
__WEFT_APPROXIMABLE(__WEFT_UNARY_BUILTIN, sin)
__WEFT_APPROXIMABLE(__WEFT_UNARY_BUILTIN, cos)
__WEFT_APPROXIMABLE(__WEFT_UNARY_BUILTIN, tan)
__WEFT_APPROXIMABLE(__WEFT_BINARY_BUILTIN, pow)
#undef __WEFT_APPROXIMABLE
#undef __WEFT_DEFAULT_FORM
#undef __WEFT_BOTH_TYPES
#undef __WEFT_BINARY_BUILTIN
#undef __WEFT_UNARY_BUILTIN

__WEFT_DEVICE float __tanhf(float x) { return tanhf(x); }
// clang-format on
__WEFT_DEVICE float __fdividef(float x, float y) {
#pragma clang fp reciprocal(on)
  return x / y;
}
__WEFT_DEVICE void __sincosf(float x, float *sine, float *cosine) {
  *sine = __sinf(x);
  *cosine = __cosf(x);
}
#ifdef __USE_FAST_MATH__
__WEFT_DEVICE float fdividef(float x, float y) { return __fdividef(x, y); }
#else
__WEFT_DEVICE float fdividef(float x, float y) { return x / y; }
#endif
__WEFT_DEVICE double fdivide(double x, double y) { return x / y; }

// `f` is the suffix of a function's name for the type `Real`.
#define __WEFT_EXACT_FUNCTIONS(Real, f)                                                            \
  __WEFT_DEVICE Real fabs##f(Real x) { return __builtin_elementwise_abs(x); }                      \
  __WEFT_DEVICE Real sqrt##f(Real x) { return __builtin_elementwise_sqrt(x); }                     \
  __WEFT_DEVICE Real floor##f(Real x) { return __builtin_elementwise_floor(x); }                   \
  __WEFT_DEVICE Real ceil##f(Real x) { return __builtin_elementwise_ceil(x); }                     \
  __WEFT_DEVICE Real trunc##f(Real x) { return __builtin_elementwise_trunc(x); }                   \
  __WEFT_DEVICE Real round##f(Real x) { return __builtin_elementwise_round(x); }                   \
  __WEFT_DEVICE Real rint##f(Real x) { return __builtin_elementwise_rint(x); }                     \
  __WEFT_DEVICE Real nearbyint##f(Real x) { return rint##f(x); }                                   \
  __WEFT_DEVICE long lrint##f(Real x) { return rint##f(x); }                                       \
  __WEFT_DEVICE long long llrint##f(Real x) { return rint##f(x); }                                 \
  __WEFT_DEVICE long lround##f(Real x) { return round##f(x); }                                     \
  __WEFT_DEVICE long long llround##f(Real x) { return round##f(x); }                               \
  __WEFT_DEVICE Real fmin##f(Real x, Real y) { return __builtin_fmin##f(x, y); }                   \
  __WEFT_DEVICE Real fmax##f(Real x, Real y) { return __builtin_fmax##f(x, y); }                   \
  __WEFT_DEVICE Real fdim##f(Real x, Real y) { return x <= y ? 0 : x - y; }                        \
  __WEFT_DEVICE Real copysign##f(Real x, Real sign) { return __weft::withSign(x, sign); }          \
  __WEFT_DEVICE Real nextafter##f(Real from, Real to) { return __weft::nextAfter(from, to); }      \
  __WEFT_DEVICE Real fma##f(Real x, Real y, Real z) { return __builtin_elementwise_fma(x, y, z); } \
  __WEFT_DEVICE Real nan##f(const char *) { return __builtin_nan##f(""); }                         \
  __WEFT_DEVICE Real ldexp##f(Real x, int exponent) { return __weft::scale(x, exponent); }         \
  __WEFT_DEVICE Real scalbn##f(Real x, int exponent) { return __weft::scale(x, exponent); }        \
  __WEFT_DEVICE Real scalbln##f(Real x, long exponent) { return __weft::scale(x, exponent); }      \
  __WEFT_DEVICE int __isnan##f(Real x) { return x != x; }                                          \
  __WEFT_DEVICE int __isinf##f(Real x) { return fabs##f(x) == __builtin_inf##f(); }                \
  __WEFT_DEVICE int __finite##f(Real x) { return __weft::isFinite(x); }                            \
  __WEFT_DEVICE int __signbit##f(Real x) { return __builtin_signbit(x); }                          \
  __WEFT_DEVICE Real frexp##f(Real x, int *exponent) {                                             \
    *exponent = __weft::decompose(x).exponent;                                                     \
    return __weft::decompose(x).fraction;                                                          \
  }                                                                                                \
  __WEFT_DEVICE int ilogb##f(Real x) {                                                             \
    return x == 0 || x != x ? INT_MIN                                                              \
           : __isinf##f(x)  ? INT_MAX                                                              \
                            : __weft::decompose(x).exponent - 1;                                   \
  }                                                                                                \
  __WEFT_DEVICE Real logb##f(Real x) {                                                             \
    return x == 0 ? -__builtin_inf##f() : __finite##f(x) ? Real(ilogb##f(x)) : fabs##f(x);         \
  }                                                                                                \
  __WEFT_DEVICE Real modf##f(Real x, Real *whole) {                                                \
    *whole = trunc##f(x);                                                                          \
    return copysign##f(__isinf##f(x) ? 0 : x - trunc##f(x), x);                                    \
  }                                                                                                \
  /* Only the low three bits of the quotient are promised. */                                      \
  __WEFT_DEVICE Real remquo##f(Real x, Real y, int *quotient) {                                    \
    Real divisor = fabs##f(y), reduced = fmod##f(fabs##f(x), 8 * divisor);                         \
    int low = int(rint##f(reduced / divisor - remainder##f(reduced, divisor) / divisor)) & 7;      \
    *quotient = (x < 0) == (y < 0) ? low : -low;                                                   \
    return remainder##f(x, y);                                                                     \
  }                                                                                                \
  __WEFT_DEVICE void sincos##f(Real x, Real *sine, Real *cosine) {                                 \
    *sine = sin##f(x);                                                                             \
    *cosine = cos##f(x);                                                                           \
  }                                                                                                \
  __WEFT_DEVICE void sincospi##f(Real x, Real *sine, Real *cosine) {                               \
    *sine = sinpi##f(x);                                                                           \
    *cosine = cospi##f(x);                                                                         \
  }
__WEFT_EXACT_FUNCTIONS(float, f)
__WEFT_EXACT_FUNCTIONS(double, )
#undef __WEFT_EXACT_FUNCTIONS

/// Clamps to [0, 1], and takes NaN to zero.
__WEFT_DEVICE float __saturatef(float x) { return fminf(fmaxf(x, 0), 1); }

namespace __weft {

/// The length of a vector, or its reciprocal. Scaling by a power of two keeps the squares in range.
template <class Real>
__WEFT_DEVICE Real length(int count, const Real *elements, bool reciprocal) {
  Real largest = 0, sum = 0;
  for (int index = 0; index < count; ++index)
    largest = __builtin_elementwise_max(largest, magnitude(elements[index]));
  if (!isFinite(largest))
    return reciprocal ? 0 : largest;
  int exponent = decompose(largest).exponent;
  for (int index = 0; index < count; ++index) {
    Real scaled = scale(elements[index], -exponent);
    sum = __builtin_elementwise_fma(scaled, scaled, sum);
  }
  Real root = __builtin_elementwise_sqrt(sum);
  return reciprocal ? scale(1 / root, -exponent) : scale(root, exponent);
}

/// Steps the recurrence that Bessel functions share, from orders 0 and 1 up to `order`.
__WEFT_DEVICE double besselUpwards(int order, double x, double current, double next) {
  for (int reached = 1; reached <= order; ++reached) {
    double following = isFinite(next) ? 2 * reached / x * next - current : next;
    current = next;
    next = following;
  }
  return current;
}

} // namespace __weft

__WEFT_DEVICE double yn(int order, double x) {
  return order < 0 ? nan("") : __weft::besselUpwards(order, x, y0(x), y1(x));
}

__WEFT_DEVICE double jn(int order, double x) {
  if (order < 0)
    return nan("");
  if (order < 2 || !(fabs(x) < order))
    return __weft::besselUpwards(order, x, j0(x), j1(x));
  // Past `x` that recurrence is unstable. Run the ratio J(k) / J(k - 1) downwards instead, from
  // far enough up that its starting value is forgotten.
  double ratio = 0, product = 1, firstRatio = 0;
  for (int k = order + 16 + int(sqrt(80.0 * order)); k >= 1; --k) {
    ratio = x / (2 * k - x * ratio);
    product *= k <= order && k > 1 ? ratio : 1;
    firstRatio = ratio;
  }
  return product * (fabs(j0(x)) > fabs(j1(x)) ? firstRatio * j0(x) : j1(x));
}

__WEFT_DEVICE float ynf(int order, float x) { return yn(order, double(x)); }
__WEFT_DEVICE float jnf(int order, float x) { return jn(order, double(x)); }

#define __WEFT_NORMS(Real, f, prefix, reciprocal)                                                  \
  __WEFT_DEVICE Real prefix##norm##f(int count, const Real *elements) {                            \
    return __weft::length(count, elements, reciprocal);                                            \
  }                                                                                                \
  __WEFT_DEVICE Real prefix##norm4d##f(Real x, Real y, Real z, Real w) {                           \
    const Real elements[] = {x, y, z, w};                                                          \
    return __weft::length(4, elements, reciprocal);                                                \
  }                                                                                                \
  __WEFT_DEVICE Real prefix##norm3d##f(Real x, Real y, Real z) {                                   \
    return prefix##norm4d##f(x, y, z, 0);                                                          \
  }
__WEFT_NORMS(float, f, , false)
__WEFT_NORMS(float, f, r, true)
__WEFT_NORMS(double, , , false)
__WEFT_NORMS(double, , r, true)
#undef __WEFT_NORMS
