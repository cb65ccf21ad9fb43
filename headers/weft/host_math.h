//===- host_math.h - CUDA's additions to the host's math library ----------===//
#pragma once

#include "math_overloads.h"

/// The `x` from -28 to 28 at which the rising function `f` reaches `y`. Bisection is slow, but
/// these serve reference results.
template <class Function>
__host__ double __weft_invert(Function f, long double y) {
  if (!(y > f(-INFINITY) && y < f(INFINITY)))
    return y == f(-INFINITY) ? -INFINITY : y == f(INFINITY) ? INFINITY : NAN;
  double low = -28, high = 28;
  for (double middle = 0; low < middle && middle < high && f(middle) != y;
       middle = (low + high) / 2)
    (f(middle) < y ? low : high) = middle;
  return (low + high) / 2;
}

// These are templates so that a C library's own declarations win.
#define __WEFT_HOST_EXTENSION(name, value)                                                         \
  template <class = void>                                                                          \
  __host__ double name(double x) {                                                                 \
    return value;                                                                                  \
  }                                                                                                \
  template <class = void>                                                                          \
  __host__ float name##f(float x) {                                                                \
    return name(double(x));                                                                        \
  }
__WEFT_HOST_EXTENSION(rsqrt, 1 / sqrt(x))
__WEFT_HOST_EXTENSION(rcbrt, 1 / cbrtl(x))
__WEFT_HOST_EXTENSION(normcdf, erfcl(-x / sqrtl(2)) / 2)
__WEFT_HOST_EXTENSION(erfinv, __weft_invert([](long double t) { return erfl(t); }, x))
__WEFT_HOST_EXTENSION(erfcinv, __weft_invert([](long double t) { return -erfcl(t); }, -x))
__WEFT_HOST_EXTENSION(normcdfinv, -sqrtl(2) * erfcinv(2 * x))
__WEFT_HOST_EXTENSION(erfcx, x < 100 ? expl(1.0L * x * x) * erfcl(x)
                                     : (1 - (0.5 - (0.75 - 1.875 / x / x) / x / x) / x / x) / x /
                                           sqrtl(acosl(-1)))
__WEFT_HOST_EXTENSION(sinpi, (fmod(rint(x), 2) ? -1 : 1) * sinl((x - rint(x)) * acosl(-1)))
__WEFT_HOST_EXTENSION(cospi, sinpi(0.5 - fabs(remainder(x, 2))))
#undef __WEFT_HOST_EXTENSION
