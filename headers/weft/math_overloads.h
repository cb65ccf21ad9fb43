//===- math_overloads.h - The math library under its C++ names ------------===//
//
// libstdc++ makes most of <cmath> constexpr, which Clang takes to mean callable on the device, but
// the bodies call the host's library. A device overload of the same signature is preferred to them,
// whichever is declared first, so each is declared here, globally and in `std`.
//
//===----------------------------------------------------------------------===//
#pragma once

#include "integer.h"
#include "math.h"

namespace __weft {

/// `Result`, if all the operands are of arithmetic types.
template <bool arithmetic, class Result>
struct OnlyIf {};
template <class Result>
struct OnlyIf<true, Result> {
  using Type = Result;
};
template <class Result, class First, class Second = int, class Third = int>
using IfArithmetic =
    typename OnlyIf<__is_arithmetic(First) && __is_arithmetic(Second) && __is_arithmetic(Third),
                    Result>::Type;

} // namespace __weft

// Each row gives a float overload, and a template that takes any other mix of operands to double.
#define __WEFT_UNARY_OVERLOADS(name)                                                               \
  __WEFT_DEVICE decltype(name##f(0.0f)) name(float x) { return name##f(x); }                       \
  template <class Number>                                                                          \
  __WEFT_DEVICE __weft::IfArithmetic<decltype(name(0.0)), Number> name(Number x) {                 \
    return name(double(x));                                                                        \
  }
#define __WEFT_BINARY_OVERLOADS(name)                                                              \
  __WEFT_DEVICE float name(float x, float y) { return name##f(x, y); }                             \
  template <class Left, class Right>                                                               \
  __WEFT_DEVICE __weft::IfArithmetic<double, Left, Right> name(Left x, Right y) {                  \
    return name(double(x), double(y));                                                             \
  }
#define __WEFT_INTO_STD(name)                                                                      \
  namespace std {                                                                                  \
  using ::name;                                                                                    \
  using ::name##f;                                                                                 \
  }
#define __WEFT_UNARY(name) __WEFT_UNARY_OVERLOADS(name) __WEFT_INTO_STD(name)
#define __WEFT_BINARY(name) __WEFT_BINARY_OVERLOADS(name) __WEFT_INTO_STD(name)
#define __WEFT_EXTENSION(name) __WEFT_UNARY_OVERLOADS(name)

// A function of a number and one operand of a fixed type.
#define __WEFT_WITH_OPERAND(name, Operand)                                                         \
  __WEFT_DEVICE float name(float x, Operand operand) { return name##f(x, operand); }               \
  template <class Number>                                                                          \
  __WEFT_DEVICE __weft::IfArithmetic<double, Number> name(Number x, Operand operand) {             \
    return name(double(x), operand);                                                               \
  }                                                                                                \
  __WEFT_INTO_STD(name)

// clang-format off
__WEFT_UNARY(fabs)   __WEFT_UNARY(sqrt)   __WEFT_UNARY(cbrt)    __WEFT_UNARY(floor)
__WEFT_UNARY(ceil)   __WEFT_UNARY(trunc)  __WEFT_UNARY(round)   __WEFT_UNARY(rint)
__WEFT_UNARY(lrint)  __WEFT_UNARY(llrint) __WEFT_UNARY(lround)  __WEFT_UNARY(llround)
__WEFT_UNARY(exp)    __WEFT_UNARY(exp2)   __WEFT_UNARY(expm1)   __WEFT_UNARY(nearbyint)
__WEFT_UNARY(log)    __WEFT_UNARY(log2)   __WEFT_UNARY(log10)   __WEFT_UNARY(log1p)
__WEFT_UNARY(logb)   __WEFT_UNARY(ilogb)  __WEFT_UNARY(erf)     __WEFT_UNARY(erfc)
__WEFT_UNARY(sin)    __WEFT_UNARY(cos)    __WEFT_UNARY(tan)     __WEFT_UNARY(tgamma)
__WEFT_UNARY(asin)   __WEFT_UNARY(acos)   __WEFT_UNARY(atan)    __WEFT_UNARY(lgamma)
__WEFT_UNARY(sinh)   __WEFT_UNARY(cosh)   __WEFT_UNARY(tanh)
__WEFT_UNARY(asinh)  __WEFT_UNARY(acosh)  __WEFT_UNARY(atanh)

__WEFT_BINARY(pow)   __WEFT_BINARY(atan2) __WEFT_BINARY(hypot)  __WEFT_BINARY(copysign)
__WEFT_BINARY(fmin)  __WEFT_BINARY(fmax)  __WEFT_BINARY(fdim)   __WEFT_BINARY(nextafter)
__WEFT_BINARY(fmod)  __WEFT_BINARY(remainder)

__WEFT_WITH_OPERAND(frexp, int *) __WEFT_WITH_OPERAND(ldexp, int)
__WEFT_WITH_OPERAND(scalbn, int)  __WEFT_WITH_OPERAND(scalbln, long)

__WEFT_EXTENSION(rsqrt)   __WEFT_EXTENSION(rcbrt)      __WEFT_EXTENSION(exp10)
__WEFT_EXTENSION(sinpi)   __WEFT_EXTENSION(cospi)      __WEFT_EXTENSION(erfcx)
__WEFT_EXTENSION(erfinv)  __WEFT_EXTENSION(erfcinv)    __WEFT_EXTENSION(normcdf)
__WEFT_EXTENSION(j0)      __WEFT_EXTENSION(j1)         __WEFT_EXTENSION(normcdfinv)
__WEFT_EXTENSION(y0)      __WEFT_EXTENSION(y1)
__WEFT_EXTENSION(cyl_bessel_i0) __WEFT_EXTENSION(cyl_bessel_i1)

__WEFT_DEVICE float fma(float x, float y, float z) { return fmaf(x, y, z); }
// clang-format on
template <class Left, class Right, class Addend>
__WEFT_DEVICE __weft::IfArithmetic<double, Left, Right, Addend> fma(Left x, Right y, Addend z) {
  return fma(double(x), double(y), double(z));
}
__WEFT_DEVICE float rhypot(float x, float y) { return rhypotf(x, y); }
__WEFT_DEVICE float modf(float x, float *whole) { return modff(x, whole); }
__WEFT_DEVICE float remquo(float x, float y, int *quotient) { return remquof(x, y, quotient); }
__WEFT_DEVICE float jn(int order, float x) { return jnf(order, x); }
__WEFT_DEVICE float yn(int order, float x) { return ynf(order, x); }
__WEFT_DEVICE void sincos(float x, float *sine, float *cosine) { sincosf(x, sine, cosine); }
__WEFT_DEVICE void sincospi(float x, float *sine, float *cosine) { sincospif(x, sine, cosine); }
__WEFT_INTO_STD(fma)
__WEFT_INTO_STD(modf)
__WEFT_INTO_STD(remquo)
__WEFT_INTO_STD(nan)

// The other forms of `abs`, and the classifications, are constexpr over exact builtins.
__WEFT_DEVICE long abs(long x) { return labs(x); }
__WEFT_DEVICE long long abs(long long x) { return llabs(x); }
namespace std {
using ::abs;
using ::labs;
using ::llabs;
} // namespace std

#undef __WEFT_WITH_OPERAND
#undef __WEFT_EXTENSION
#undef __WEFT_BINARY
#undef __WEFT_UNARY
#undef __WEFT_INTO_STD
#undef __WEFT_BINARY_OVERLOADS
#undef __WEFT_UNARY_OVERLOADS
