//===- DoubleSpecial.cpp - Special functions on doubles, with no C library -===//
//
// These are rare, so each takes the plainest method that meets CUDA's bound: a series with its
// rounding errors carried along, and an asymptotic one where that would lose too much.
//
//===----------------------------------------------------------------------===//

#include "Compensated.h"
#include "Polynomials.h"

#include "weft/Math/Functions.h"

#include <numbers>

using llvm::MutableArrayRef;

namespace weft::math {
namespace {

using std::numbers::inv_sqrtpi;

constexpr Constant rootHalf{0x1.6a09e667f3bcdp-1, -0x1.bdd3413b26456p-55},
    logPi{0x1.250d048e7a1bdp+0, 0x1.7abf2ad8d5088p-57};
/// (ln(2 pi) - 1) / 2.
constexpr Constant stirlingOffset{0x1.acfe390c97d69p-2, 0x1.3494bc9001442p-56};
/// Euler's constant, less ln 2.
constexpr Constant eulerOffset{-0x1.dadb014541eb2p-4, -0x1.be095d05c0a81p-62};

/// erf(x) for |x| up to 1.
Lanes erfNearZero(Lanes x) {
  auto coefficients = series<19>([](double k) {
    return k == 0 ? 0.1283791670955126
                  : 2 * inv_sqrtpi * alternating(k) / (factorial(k) * (2 * k + 1));
  });
  return fma(polynomial(x * x, coefficients), x, x);
}

/// erfcx(x) for x from 1/2 to 28.
Lanes scaledTail(Lanes x) {
  return polynomial((x - 4) / (x + 4), polynomials::erfcxF64) / fma(x, 2, 1);
}

/// e to the power `sign` x^2, for |x| up to 28.
Lanes gaussian(Compensated x, double sign) {
  Compensated exponent = scale(multiply(x, x), sign);
  return expCorrected(exponent.value, exponent.error);
}

/// erfc(|x|) for |x| from 1/2 on.
Lanes erfcTail(Compensated x) {
  x = select(abs(x.value) > 28, exact(x.value.constant(28)), x);
  return scaledTail(abs(x.value)) * gaussian(x, -1);
}

Lanes complement(Compensated x) {
  Lanes tail = erfcTail(x);
  return select(abs(x.value) < 0.5, 1 - erfNearZero(x.value), select(x.value < 0, 2 - tail, tail));
}

/// The t >= 0 at which erf is `p` and erfc is `q`, by Newton's method. In the tail it solves for
/// the logarithm of erfc, which does not underflow.
Lanes invertErf(Lanes p, Lanes q) {
  Lanes central = p < 0.7, logarithm = log(q);
  Lanes root = repeat({guessInverseErf(p, q), p.constant(4)}, [&](MutableArrayRef<Lanes> state) {
    Lanes &t = state[0], &steps = state[1];
    Lanes tail = scaledTail(t);
    Lanes residual = select(central, (p - erfNearZero(t)) * exp(t * t),
                            (fma(-t, t, -logarithm) + log(tail)) * tail);
    t = fma(residual, 0.5 / inv_sqrtpi, t);
    steps = steps - 1;
    return steps > 0;
  })[0];
  return select(equal(q, 0), infinity, root);
}

/// ln(gamma(x)) for a positive x below 1e305, by Stirling's series once x is raised past 12.
Compensated logGammaOfPositive(Lanes x) {
  Compensated raised = exact(x), product = one.like(x);
  // The first factor is left out, since it may be subnormal.
  for (int step = 1; step < 12; ++step)
    product = multiply(product, add(raised, exact(x.constant(step))));
  Lanes isSmall = x < 12;
  raised = select(isSmall, add(raised, exact(x.constant(12))), raised);
  auto logOf = [](Compensated y) { return add(preciseLog(y.value), exact(y.error / y.value)); };

  Compensated inverse = divide(one.like(x), raised);
  Lanes square = inverse.value * inverse.value;
  Lanes tail = polynomial(square, {-1.0 / 360, 1.0 / 1260, -1.0 / 1680, 1.0 / 1188, -691.0 / 360360,
                                   1.0 / 156, -3617.0 / 122400});
  Compensated sum =
      multiply(add(raised, exact(x.constant(-0.5))), add(logOf(raised), -one.like(x)));
  sum = add(add(sum, stirlingOffset.like(x)), exact(fma(tail, square, 1.0 / 12) * inverse.value));
  return select(isSmall, add(sum, -add(logOf(product), preciseLog(x))), sum);
}

/// ln|gamma(x)|, by reflection where x is negative.
Compensated logGamma(Lanes x) {
  Compensated positive = logGammaOfPositive(abs(x));
  Compensated divisor = add(add(preciseLog(abs(x)), preciseLog(abs(sinpi(x)))), positive);
  return select((x < -0x1p-60), add(logPi.like(x), -divisor), positive);
}

Lanes isPole(Lanes x) { return (x < 0) & equal(rint(x), x); }

/// The power series of I (`sign` 1) or J (`sign` -1) of order 0 or 1, for x that is not negative;
/// and the same with term k weighted by the harmonic numbers H(k) + H(k + order).
std::pair<Compensated, Compensated> besselSums(Lanes x, int order, double sign) {
  Compensated half = exact(x * 0.5), first = order == 0 ? one.like(x) : half;
  Compensated weighted = scale(first, order);
  auto sums =
      repeat({first.value, first.error, weighted.value, weighted.error, first.value, first.error,
              x.constant(order), x.constant(0), x.constant(1)},
             [&](MutableArrayRef<Lanes> state) {
               auto read = [&](int index) { return Compensated{state[index], state[index + 1]}; };
               auto write = [&](int index, Compensated value) {
                 state[index] = value.value;
                 state[index + 1] = value.error;
               };
               Lanes k = state[8];
               Compensated divisor = exact(k * (k + order));
               Compensated term =
                   multiply(read(4), divide(scale(multiply(half, half), sign), divisor));
               Compensated weight = add(read(6), divide(exact(k + k + order), divisor));
               write(0, add(read(0), term));
               write(2, add(read(2), multiply(term, weight)));
               write(4, term);
               write(6, weight);
               state[8] = k + 1;
               return abs(term.value) > abs(state[0]) * 0x1p-70;
             });
  return {{sums[0], sums[1]}, {sums[2], sums[3]}};
}

/// The series loses 36 bits here, and Hankel's expansion has become accurate.
constexpr double hankelStart = 25;

/// J, or else Y, by Hankel's expansion.
Lanes besselOfLarge(Lanes x, int order, bool isFirstKind) {
  auto coefficient = [&](double n) {
    double product = 1;
    for (int k = 1; k <= n; ++k)
      product *= (4.0 * order - (2 * k - 1) * (2 * k - 1)) / (8 * k);
    return product;
  };
  Lanes inverse = 1 / x, square = inverse * inverse;
  Lanes p =
      polynomial(square, series<10>([&](double k) { return alternating(k) * coefficient(2 * k); }));
  Lanes q =
      polynomial(square,
                 series<10>([&](double k) { return alternating(k) * coefficient(2 * k + 1); })) *
      inverse;
  // The cosine and the sine of the phase, times sqrt(2).
  Lanes sine = sin(x), cosine = cos(x), across = cosine + sine, up = sine - cosine;
  for (int quarterTurns = order + !isFirstKind; quarterTurns > 0; --quarterTurns)
    up = -std::exchange(across, up);
  return select(equal(x, infinity), 0, fma(p, across, -q * up) * inv_sqrtpi / sqrt(x));
}

Lanes besselJ(Lanes x, int order) {
  Lanes magnitude = abs(x),
        small = besselSums(atMost(magnitude, hankelStart), order, -1).first.value;
  Lanes result = select(magnitude > hankelStart, besselOfLarge(magnitude, order, true), small);
  return order == 0 ? result : flipSign(result, x);
}

Lanes besselY(Lanes x, int order) {
  auto [plain, weighted] = besselSums(atMost(abs(x), hankelStart), order, -1);
  Compensated sum =
      add(multiply(add(preciseLog(x), eulerOffset.like(x)), plain), scale(weighted, -0.5));
  constexpr double factor = 2 * std::numbers::inv_pi;
  Lanes small = order == 0 ? sum.value * factor : fma(sum.value, factor, -factor / x);
  Lanes result = select(x > hankelStart, besselOfLarge(x, order, false), small);
  return select(x < 0, notANumber, select(equal(x, 0), -infinity, result));
}

Lanes besselI(Lanes x, int order) {
  constexpr double overflow = 713.98;
  Lanes result = select(abs(x) > overflow, infinity,
                        besselSums(atMost(abs(x), overflow), order, 1).first.value);
  return order == 0 ? result : flipSign(result, x);
}

} // namespace

Lanes erfF64(Lanes x) {
  return select(abs(x) < 1, erfNearZero(x), copySign(1 - erfcTail(exact(x)), x));
}
Lanes erfcF64(Lanes x) { return complement(exact(x)); }
Lanes normcdfF64(Lanes x) { return 0.5 * complement(multiply(exact(-x), rootHalf.like(x))); }

Lanes erfcxF64(Lanes x) {
  Lanes moderate = atMost(abs(x), 28), grown = gaussian(exact(moderate), 1),
        tail = scaledTail(moderate);
  auto coefficients =
      series<8>([](double k) { return alternating(k) * factorial(2 * k) / factorial(k); });
  Lanes far = polynomial(0.25 / (x * x), coefficients) * inv_sqrtpi / x;
  return select(abs(x) < 0.5, fma(-grown, erfNearZero(x), grown),
                select(x < 0, fma(grown, 2, -tail), select(x > 28, far, tail)));
}

Lanes erfinvF64(Lanes x) { return copySign(invertErf(abs(x), 1 - abs(x)), x); }
Lanes erfcinvF64(Lanes x) {
  return copySign(invertErf(abs(1 - x), select(x > 1, 2 - x, x)), 1 - x);
}
Lanes normcdfinvF64(Lanes x) { return 0 - std::numbers::sqrt2 * erfcinvF64(2 * x); }

Lanes tgammaF64(Lanes x) {
  Compensated logarithm = logGamma(atMost(x, 180));
  Lanes magnitude = expCorrected(logarithm.value, logarithm.error);
  return select(
      isPole(x), notANumber,
      select(abs(x) < 0x1p-60, 1 / x, select(x < 0, copySign(magnitude, sinpi(x)), magnitude)));
}

Lanes lgammaF64(Lanes x) {
  // Near the zeros at 1 and 2, the terms of Stirling's series cancel.
  Lanes nearest = rint(x), offset = x - nearest, isOne = equal(nearest, 1);
  Lanes nearTwo = polynomial(offset, polynomials::lgammaNearTwoF64) * offset;
  Lanes nearZero = select(isOne, nearTwo - log1p(offset), nearTwo);
  Lanes usual = select(x > 1e300, x * (log(x) - 1), logGamma(x).value);
  Lanes result = select((isOne | equal(nearest, 2)) & (abs(offset) < 0.25), nearZero, usual);
  return select(isPole(x) | equal(x, 0), infinity, result);
}

Lanes j0F64(Lanes x) { return besselJ(x, 0); }
Lanes j1F64(Lanes x) { return besselJ(x, 1); }
Lanes y0F64(Lanes x) { return besselY(x, 0); }
Lanes y1F64(Lanes x) { return besselY(x, 1); }
Lanes besselI0F64(Lanes x) { return besselI(x, 0); }
Lanes besselI1F64(Lanes x) { return besselI(x, 1); }

} // namespace weft::math
