//===- Special.cpp - The error function's family, and Bessel's I ----------===//
//
// The forward functions on float are vector code. The rest are rare, and lean on the C library and
// on a wider type instead of on polynomials of their own.
//
//===----------------------------------------------------------------------===//

#include "Polynomials.h"
#include "weft/Math/Functions.h"

#include <numbers>

using llvm::MutableArrayRef;

namespace weft::math {

namespace {

/// erfcx of a double that is not negative, to a float's precision.
Lanes scaledComplement(Lanes x) {
  return polynomial(1 - 4 / (x + 2), polynomials::erfcxForF32) / fma(x, 2, 1);
}

/// erfc of a double, to a float's precision.
Lanes complement(Lanes x) {
  Lanes tail = scaledComplement(abs(x)) * exp(-x * x);
  return select(x < 0, 2 - tail, tail);
}

Lanes halfRootPi(Lanes x) { return x.constant("0.886226925452758013649083741670572591"); }
Lanes rootTwo(Lanes x) { return x.constant("1.414213562373095048801688724209698079"); }

/// The t >= 0 at which erf is `p` and erfc is `q`. The caller knows the smaller one exactly.
Lanes invertErrorFunction(Lanes p, Lanes q) {
  Lanes central = p < 0.5, t = guessInverseErf(p, q);

  // Newton's method. In the tail it solves for the logarithm of erfc, which is nearly a parabola.
  for (int step = 0; step < 4; ++step) {
    Lanes tail = callLibrary("erfc", t);
    Lanes residual =
        select(central, p - callLibrary("erf", t), callLibrary("log", tail / q) * tail);
    t = t + residual * halfRootPi(p) * callLibrary("exp", t * t);
  }
  return select(equal(q, 0), infinity, t);
}

/// The power series of I0 or I1, whose terms all have one sign. Past the clamp, both overflow.
Lanes besselSeries(Lanes x, int order) {
  Lanes half = atMost(atLeast(x, -720), 720) * 0.5, first = order == 0 ? x.constant(1) : half;
  return repeat({first, first, x.constant(1)}, [&](MutableArrayRef<Lanes> state) {
    Lanes &sum = state[0], &term = state[1], &index = state[2];
    term = term * (half / index) * (half / (index + order));
    sum = sum + term;
    index = index + 1;
    return abs(term) > abs(sum) * 0x1p-60;
  })[0];
}

} // namespace

Lanes guessInverseErf(Lanes p, Lanes q) {
  // Winitzki's approximation, which is good to three digits.
  constexpr double shape = 0.147;
  Lanes logarithm = callLibrary("log", q * (1 + p));
  Lanes middle = 2 / (std::numbers::pi * shape) + 0.5 * logarithm;
  return select(p < 0.5, p * halfRootPi(p),
                sqrt(sqrt(middle * middle - logarithm / shape) - middle));
}

Lanes erfF32(Lanes x) {
  Lanes magnitude = atMost(abs(x), 4);
  Lanes nearZero =
      fma(polynomial(magnitude * magnitude, polynomials::erfF32), magnitude, magnitude);
  Lanes nearOne = 1 - exp2(polynomial(magnitude - 1, polynomials::log2ErfcF32));
  return copySign(select(magnitude < 1, nearZero, nearOne), x);
}

Lanes erfcF32(Lanes x) { return complement(x.toDouble()).toTypeOf(x); }

Lanes erfcxF32(Lanes x) {
  Lanes wide = x.toDouble(), positive = scaledComplement(abs(wide));
  return select(x < 0, 2 * exp(wide * wide) - positive, positive).toTypeOf(x);
}

Lanes normcdfF32(Lanes x) {
  return (0.5 * complement(x.toDouble() * (-std::numbers::sqrt2 / 2))).toTypeOf(x);
}

Lanes wide::erfcx(Lanes x) {
  // Laplace's continued fraction takes over before erfc underflows.
  Lanes denominator = x;
  for (int depth = 12; depth > 0; --depth)
    denominator = x + 0.5 * depth / denominator;
  return select(x > 20, 0.5 / halfRootPi(x) / denominator,
                callLibrary("exp", x * x) * callLibrary("erfc", x));
}

Lanes wide::erfinv(Lanes x) { return copySign(invertErrorFunction(abs(x), 1 - abs(x)), x); }

Lanes wide::erfcinv(Lanes x) {
  return copySign(invertErrorFunction(abs(1 - x), select(x > 1, 2 - x, x)), 1 - x);
}

Lanes wide::normcdf(Lanes x) { return 0.5 * callLibrary("erfc", -x / rootTwo(x)); }
Lanes wide::normcdfinv(Lanes x) { return 0 - rootTwo(x) * erfcinv(2 * x); }
Lanes wide::besselI0(Lanes x) { return besselSeries(x, 0); }
Lanes wide::besselI1(Lanes x) { return besselSeries(x, 1); }

} // namespace weft::math
