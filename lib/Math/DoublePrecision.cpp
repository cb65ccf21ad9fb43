//===- DoublePrecision.cpp - The double functions that a CPU takes from its C library -===//
//
// They are for processors that have no such library. Each works on a value and its rounding error,
// so that plain series are accurate enough, and rounds once at the end.
//
//===----------------------------------------------------------------------===//

#include "Compensated.h"

#include "weft/Math/Functions.h"

#include <numbers>

using llvm::MutableArrayRef;

namespace weft::math {
namespace {

constexpr Constant ln2{0x1.62e42fefa39efp-1, 0x1.abc9e3b39803fp-56},
    ln10{0x1.26bb1bbb55516p+1, -0x1.f48ad494ea3e9p-53};
constexpr Constant halfPi{0x1.921fb54442d18p+0, 0x1.1a62633145c07p-54},
    pi{0x1.921fb54442d18p+1, 0x1.1a62633145c07p-53};
/// The arc tangents of 1/4, 2/4, 3/4 and 1.
constexpr Constant quarterAngles[] = {{0x1.f5b75f92c80ddp-3, 0x1.8ab6e3cf7afbdp-57},
                                      {0x1.dac670561bb4fp-2, 0x1.a2b7f222f65e2p-56},
                                      {0x1.4978fa3269ee1p-1, 0x1.2419a87f2a458p-56},
                                      {0x1.921fb54442d18p-1, 0x1.1a62633145c07p-55}};

/// e^x - 1 for |x| up to 45.
Compensated grown(Lanes x) {
  constexpr double shift = 0x1.8p52 + 1023;
  Lanes shifted = fma(x, std::numbers::log2e, shift), n = shifted - shift;
  Compensated r = add(exact(x), -multiply(exact(n), ln2.like(x)));
  Lanes tail = polynomial(r.value, series<12>([](double k) { return 1 / factorial(k + 3); }));
  Compensated small = add(r, multiply(multiply(r, r), add(x.constant(0.5), r.value * tail)));
  Lanes power = (shifted.bits() << 52).as(x);
  return add(add(exact(power), -one.like(x)), scale(small, power));
}

/// e^|x| / 2, which is finite a little longer than e^|x|.
Lanes halfExp(Lanes x) {
  Compensated lowered = add(exact(atMost(abs(x), 800)), -ln2.like(x));
  return expCorrected(lowered.value, lowered.error);
}

/// The cube root of a positive and finite `x`.
Compensated cubeRoot(Lanes x) {
  Lanes factor = select(x < 1, x.constant(0x1p50), 0x1p-50), scaled = x * factor * factor * factor;
  Compensated root = exact(exp2(log2(scaled) * (1.0 / 3))), square = multiply(root, root);
  Lanes excess = add(multiply(square, root), -exact(scaled)).value;
  return scale(add(root.value, excess / (square.value * -3)), 1 / factor);
}

/// The length of (x, y), times `factor`, which keeps the squares in range.
Compensated scaledLength(Lanes x, Lanes y, Lanes factor) {
  Compensated across = exact(x * factor), up = exact(y * factor);
  return sqrt(add(multiply(across, across), multiply(up, up)));
}

Lanes lengthFactor(Lanes x, Lanes y) {
  Lanes size = abs(x) + abs(y);
  return select(size > 0x1p400, 0x1p-600, select(size < 0x1p-400, x.constant(0x1p600), 1));
}

Lanes hasInfinity(Lanes x, Lanes y) { return equal(abs(x), infinity) | equal(abs(y), infinity); }

/// The angle of a point with these distances from the axes, left of the origin where `isLeft`.
Lanes angleOf(Compensated up, Compensated across, Lanes isLeft) {
  Lanes steep = up.value > across.value, model = up.value;
  Compensated t = divide(select(steep, across, up), select(steep, up, across));
  t.error = select(t.value > 0, t.error, 0);
  t = select(equal(up.value, across.value), exact(select(equal(up.value, 0), up.value, 1)), t);

  // Turn back by the nearest of five known angles, which leaves a tangent of at most 1/8.
  Lanes quarters = rint(t.value * 4);
  Compensated known = exact(quarters * 0.25), angle = exact(model.constant(0));
  Compensated u = divide(add(t, -known), add(one.like(model), multiply(t, known)));
  for (auto [index, constant] : llvm::enumerate(quarterAngles))
    angle = select(equal(quarters, static_cast<double>(index + 1)), constant.like(model), angle);
  Lanes square = u.value * u.value;
  Lanes tail =
      polynomial(square, series<9>([](double k) { return -alternating(k) / (2 * k + 3); }));
  angle = add(angle, {u.value, fma(tail * square, u.value, u.error)});
  angle = select(steep, add(halfPi.like(model), -angle), angle);
  return select(isLeft, add(pi.like(model), -angle), angle).value;
}

/// sqrt(1 - x^2).
Compensated otherLeg(Lanes x) { return sqrt(add(one.like(x), -multiply(exact(x), exact(x)))); }

/// `x` modulo `y`, for scalars that are not negative, in exact steps of 40 bits.
Lanes reduceModulo(Lanes x, Lanes y) {
  Lanes start = select((x < infinity) & (y > 0), x, notANumber);
  return repeat(start, [&](MutableArrayRef<Lanes> outer) {
    Lanes &rest = outer[0];
    Lanes step = repeat(y, [&](MutableArrayRef<Lanes> inner) {
      Lanes larger = inner[0] * 0x1p40, fits = larger < rest;
      inner[0] = select(fits, larger, inner[0]);
      return fits;
    })[0];
    Lanes reduced = fma(-trunc(rest / step), step, rest);
    rest = select(rest < step, rest, select(reduced < 0, reduced + step, reduced));
    return step > y;
  })[0];
}

} // namespace

Lanes exp10F64(Lanes x) {
  Compensated power = multiply(exact(atMost(atLeast(x, -400), 400)), ln10.like(x));
  return expCorrected(power.value, power.error);
}

Lanes expm1F64(Lanes x) {
  return select(x > 40, exp(x), copySign(grown(atMost(atLeast(x, -45), 45)).value, x));
}

Lanes sinhF64(Lanes x) {
  Compensated e = grown(atMost(abs(x), 45));
  Lanes moderate = add(e, divide(e, add(e, one.like(x)))).value * 0.5;
  return copySign(select(abs(x) > 40, halfExp(x), moderate), x);
}

Lanes coshF64(Lanes x) {
  Compensated e = add(grown(atMost(abs(x), 45)), one.like(x));
  return select(abs(x) > 40, halfExp(x), add(e, divide(one.like(x), e)).value * 0.5);
}

Lanes asinhF64(Lanes x) {
  Lanes a = abs(x), moderate = log1p(fma(a, a / (1 + sqrt(fma(a, a, 1))), a));
  return copySign(select(a > 0x1p30, log(a) + ln2.high, moderate), x);
}

Lanes acoshF64(Lanes x) {
  Lanes t = x - 1, moderate = log1p(t + sqrt(fma(t, t, t + t)));
  return select(x < 1, notANumber, select(x > 0x1p30, log(x) + ln2.high, moderate));
}

Lanes atanhF64(Lanes x) {
  Lanes a = abs(x), twice = a + a;
  Lanes ratio = select(a < 0.5, fma(twice, a / (1 - a), twice), twice / (1 - a));
  return copySign(0.5 * log1p(ratio), x);
}

Lanes cbrtF64(Lanes x) {
  return select((abs(x) > 0) & (abs(x) < infinity), copySign(cubeRoot(abs(x)).value, x), x);
}

Lanes rcbrtF64(Lanes x) {
  Lanes inverse = divide(one.like(x), cubeRoot(abs(x))).rounded();
  return select((abs(x) > 0) & (abs(x) < infinity), copySign(inverse, x), 1 / x);
}

Lanes hypotF64(Lanes x, Lanes y) {
  Lanes factor = lengthFactor(x, y);
  return select(hasInfinity(x, y), infinity, scaledLength(x, y, factor).rounded() / factor);
}

Lanes rhypotF64(Lanes x, Lanes y) {
  Lanes factor = lengthFactor(x, y);
  Lanes inverse = divide(one.like(x), scaledLength(x, y, factor)).rounded() * factor;
  return select(hasInfinity(x, y), 0, select(equal(x, 0) & equal(y, 0), infinity, inverse));
}

Lanes atan2F64(Lanes y, Lanes x) {
  // A remainder of tiny operands would underflow.
  Lanes factor = select(abs(x) + abs(y) < 1, x.constant(0x1p200), 1);
  return copySign(angleOf(exact(abs(y) * factor), exact(abs(x) * factor), signBit(x)), y);
}
Lanes atanF64(Lanes x) { return atan2F64(x, x.constant(1)); }
Lanes asinF64(Lanes x) {
  return copySign(angleOf(exact(abs(x)), otherLeg(x), signBit(x.constant(1))), x);
}
Lanes acosF64(Lanes x) { return angleOf(otherLeg(x), exact(abs(x)), signBit(x)); }

Lanes fmodByLoop(Lanes x, Lanes y) {
  return copySign(reduceModulo(abs(x).toDouble(), abs(y).toDouble()).toTypeOf(x), x);
}

Lanes remainderByLoop(Lanes x, Lanes y) {
  Lanes divisor = abs(y).toDouble(), rest = reduceModulo(abs(x).toDouble(), divisor + divisor);
  Lanes once = rest - divisor, twice = select(once + once < divisor, once, once - divisor);
  return flipSign(select(rest + rest > divisor, twice, rest).toTypeOf(x), x);
}

} // namespace weft::math
