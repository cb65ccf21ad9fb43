//===- Compensated.h - Arithmetic that carries its rounding errors along --===//
#pragma once

#include "weft/Math/Lanes.h"

#include <array>
#include <cmath>

namespace weft::math {

/// A value and its rounding error.
struct Compensated {
  Lanes value, error;

  Lanes rounded() const { return value + error; }
  Compensated operator-() const { return {-value, -error}; }
};

inline Compensated exact(Lanes x) { return {x, x.constant(0)}; }

/// `larger` must be zero, or at least as large as `smaller`.
inline Compensated add(Lanes larger, Lanes smaller) {
  Lanes sum = larger + smaller;
  return {sum, (larger - sum) + smaller};
}

inline Compensated add(Compensated x, Compensated y) {
  Lanes sum = x.value + y.value, moved = sum - x.value;
  return add(sum, (x.value - (sum - moved)) + (y.value - moved) + (x.error + y.error));
}

inline Compensated multiply(Compensated x, Compensated y) {
  Lanes product = x.value * y.value;
  return {product, fma(x.value, y.error, fma(x.error, y.value, fma(x.value, y.value, -product)))};
}

inline Compensated divide(Compensated x, Compensated y) {
  Lanes quotient = x.value / y.value;
  Lanes remainder = fma(-quotient, y.error, fma(-quotient, y.value, x.value) + x.error);
  return {quotient, remainder / y.value};
}

inline Compensated sqrt(Compensated x) {
  Lanes root = sqrt(x.value);
  return {root, select(root > 0, (fma(-root, root, x.value) + x.error) / (root + root), 0)};
}

inline Compensated select(Lanes condition, Compensated ifTrue, Compensated ifFalse) {
  return {select(condition, ifTrue.value, ifFalse.value),
          select(condition, ifTrue.error, ifFalse.error)};
}

struct Constant {
  double high, low;

  Compensated like(Lanes x) const { return {x.constant(high), x.constant(low)}; }
};

/// The coefficients `term(0)`, `term(1)` and so on.
template <size_t count>
std::array<double, count> series(auto term) {
  std::array<double, count> coefficients;
  for (auto [index, coefficient] : llvm::enumerate(coefficients))
    coefficient = term(static_cast<double>(index));
  return coefficients;
}

inline double alternating(double index) { return std::fmod(index, 2) == 0 ? 1 : -1; }
inline double factorial(double n) { return n < 2 ? 1 : n * factorial(n - 1); }

inline Compensated scale(Compensated x, Operand factor) {
  return {x.value * factor, x.error * factor};
}

constexpr Constant one{1, 0};

/// ln(x) to some 66 bits, for a positive and finite double.
Compensated preciseLog(Lanes x);

} // namespace weft::math
