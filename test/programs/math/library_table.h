// The math library's functions, each with a reference in long double and CUDA's error bounds, and
// the arguments to try them on.
#pragma once
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>
#include <random>
#include <vector>

namespace reference {

constexpr long double pi = 3.141592653589793238462643383279502884L;

inline long double sinpi(long double x) {
  long double turn = std::remainder(x, 2);
  if (turn == std::rint(turn))
    return std::copysign(0, x);
  return std::sin(pi * (std::fabs(turn) > 0.5 ? std::copysign(1, turn) - turn : turn));
}

inline long double cospi(long double x) { return sinpi(0.5L - std::fabs(std::remainder(x, 2))); }

inline long double erfcx(long double x) {
  if (!(x > 100))
    return std::exp(x * x) * std::erfc(x) * (1 + (x > -100 ? std::fma(x, x, -x * x) : 0));
  long double u = 0.5L / (x * x);
  return (1 - u * (1 - 3 * u * (1 - 5 * u * (1 - 7 * u)))) / (x * std::sqrt(pi));
}

// Finds the t >= 0 at which `reached` turns true, by bisecting its logarithm.
template <class Predicate>
long double bisect(Predicate reached) {
  long double low = std::ldexp(1.0L, -1200), high = 64;
  for (int step = 0; step < 76; ++step) {
    long double middle = std::sqrt(low * high);
    (reached(middle) ? high : low) = middle;
  }
  return high;
}

inline long double invert(long double erf, long double erfc) {
  if (!(erfc > 0) || erf == 0)
    return erf == 0 ? 0 : erfc == 0 ? INFINITY : NAN;
  return bisect(
      [&](long double t) { return erf < 0.5 ? std::erf(t) >= erf : std::erfc(t) <= erfc; });
}

inline long double erfinv(long double x) {
  return std::copysign(invert(std::fabs(x), 1 - std::fabs(x)), x);
}
inline long double erfcinv(long double x) {
  return std::copysign(invert(std::fabs(1 - x), std::min(x, 2 - x)), 1 - x);
}

inline long double besselI(int order, long double x) {
  long double magnitude = std::fabs(x) > 800 ? INFINITY : std::cyl_bessel_il(order, std::fabs(x));
  return order == 1 ? std::copysign(magnitude, x) : magnitude;
}

} // namespace reference

// ROW(function, operands, reference, ULPs in float, ULPs in double, where the bound holds). Outside
// that range CUDA bounds the absolute error only.
// clang-format off
#define LIBRARY(ROW)                                                                               \
  ROW(fmod, (x, y), std::fmod(x, y), 0, 0, true)                                                   \
  ROW(remainder, (x, y), std::remainder(x, y), 0, 0, true)                                         \
  ROW(rsqrt, (x), 1 / std::sqrt(x), 2, 1, true)                                                    \
  ROW(cbrt, (x), std::cbrt(x), 1, 1, true)                                                         \
  ROW(rcbrt, (x), 1 / std::cbrt(x), 1, 1, true)                                                    \
  ROW(pow, (x, y), std::pow(x, y), 4, 2, true)                                                     \
  ROW(hypot, (x, y), std::hypot(x, y), 3, 2, true)                                                 \
  ROW(rhypot, (x, y), 1 / std::hypot(x, y), 2, 1, true)                                            \
  ROW(exp, (x), std::exp(x), 2, 1, true)                                                           \
  ROW(exp2, (x), std::exp2(x), 2, 1, true)                                                         \
  ROW(exp10, (x), exp10l(x), 2, 1, true)                                                           \
  ROW(expm1, (x), std::expm1(x), 1, 1, true)                                                       \
  ROW(log, (x), std::log(x), 1, 1, true)                                                           \
  ROW(log2, (x), std::log2(x), 1, 1, true)                                                         \
  ROW(log10, (x), std::log10(x), 2, 1, true)                                                       \
  ROW(log1p, (x), std::log1p(x), 1, 1, true)                                                       \
  ROW(sin, (x), std::sin(x), 2, 2, true)                                                           \
  ROW(cos, (x), std::cos(x), 2, 2, true)                                                           \
  ROW(tan, (x), std::tan(x), 4, 2, true)                                                           \
  ROW(sinpi, (x), std::isinf(x) ? NAN : reference::sinpi(x), 1, 2, true)                           \
  ROW(cospi, (x), reference::cospi(x), 1, 2, true)                                                 \
  ROW(asin, (x), std::asin(x), 2, 2, true)                                                         \
  ROW(acos, (x), std::acos(x), 2, 2, true)                                                         \
  ROW(atan, (x), std::atan(x), 2, 2, true)                                                         \
  ROW(atan2, (x, y), std::atan2(x, y), 3, 2, true)                                                 \
  ROW(sinh, (x), std::sinh(x), 3, 2, true)                                                         \
  ROW(cosh, (x), std::cosh(x), 2, 1, true)                                                         \
  ROW(tanh, (x), std::tanh(x), 2, 1, true)                                                         \
  ROW(asinh, (x), std::asinh(x), 3, 3, true)                                                       \
  ROW(acosh, (x), std::acosh(x), 4, 3, true)                                                       \
  ROW(atanh, (x), std::atanh(x), 3, 2, true)                                                       \
  ROW(erf, (x), std::erf(x), 2, 2, true)                                                           \
  ROW(erfc, (x), std::erfc(x), 4, 5, true)                                                         \
  ROW(erfcx, (x), reference::erfcx(x), 4, 4, true)                                                 \
  ROW(erfinv, (x), reference::erfinv(x), 2, 5, true)                                               \
  ROW(erfcinv, (x), reference::erfcinv(x), 4, 6, x != 1)                                           \
  ROW(normcdf, (x), std::erfc(-x / std::sqrt(2.0L)) / 2, 5, 5, true)                               \
  ROW(normcdfinv, (x), -std::sqrt(2.0L) * reference::erfcinv(2 * x), 5, 8, x != 0.5)               \
  ROW(tgamma, (x), std::tgamma(x), 5, 10, true)                                                    \
  ROW(lgamma, (x), std::lgamma(x), 6, 4, !(x > -24 && x < -2))                                     \
  ROW(j0, (x), j0l(x), 9, 7, std::fabs(x) < 2)                                                     \
  ROW(j1, (x), j1l(x), 9, 7, std::fabs(x) < 2 && x != 0)                                           \
  ROW(y0, (x), y0l(x), 9, 7, x < 0.5)                                                              \
  ROW(y1, (x), y1l(x), 9, 7, x < 1.5)                                                              \
  ROW(cyl_bessel_i0, (x), reference::besselI(0, x), 6, 6, std::fabs(x) < 80)                       \
  ROW(cyl_bessel_i1, (x), reference::besselI(1, x), 6, 6, std::fabs(x) < 80)
// clang-format on

// Every pair of special values, then random pairs at each of several scales.
template <class Real>
void appendArguments(std::vector<Real> &xs, std::vector<Real> &ys, int countPerScale) {
  using Limits = std::numeric_limits<Real>;
  const Real special[] = {0, 0.5, 1, 2, 3, Limits::denorm_min(), Limits::max(), INFINITY, NAN};
  for (Real x : special)
    for (Real y : special)
      for (int signs = 0; signs < 4; ++signs) {
        xs.push_back(signs & 1 ? -x : x);
        ys.push_back(signs & 2 ? -y : y);
      }

  std::mt19937_64 random;
  auto unit = [&] { return int64_t(random()) * 0x1p-63L; };
  auto scattered = [&](int limit) {
    return std::ldexp(unit(), int(random() % (2 * limit)) - limit);
  };
  auto append = [&](Real x, Real y) {
    xs.push_back(x);
    ys.push_back(y);
  };
  for (int i = 0; i < countPerScale; ++i) {
    for (int scale : {1, 4, 30, Limits::max_exponent})
      append(scale * unit(), scale * unit());
    for (int limit : {34, Limits::max_exponent + Limits::digits})
      append(scattered(limit), scattered(limit));
    // Near 1, with a power that almost overflows.
    Real base = 1 + std::ldexp(unit(), -int(random() % 12));
    append(base, unit() * Limits::max_exponent / std::log2(base));
  }
}

// How many representable values lie between `got` and the correctly rounded `want`. Zeros,
// infinities and NaNs must be exact.
template <class Real>
uint64_t ulpsFrom(long double want, Real got) {
  if (std::isnan(want) || std::isnan(got))
    return std::isnan(want) && std::isnan(got) ? 0 : UINT64_MAX;
  if (std::signbit(got) != std::signbit(want) || ((std::isinf(want) || want == 0) && got != want))
    return UINT64_MAX;
  auto ordinal = [](Real value) {
    uint64_t bits = 0;
    std::memcpy(&bits, &value, sizeof value);
    return bits;
  };
  return std::max(ordinal(got), ordinal(want)) - std::min(ordinal(got), ordinal(want));
}
