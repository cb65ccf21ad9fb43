//===- Syntax.h - Types and expressions of OpenCL C -----------------------===//
#pragma once

#include "../Passes.h"

namespace weft::opencl {

/// From the loosest binding to the tightest.
enum class Precedence : uint8_t {
  Conditional,
  Logical,
  Bitwise,
  Comparison,
  Shift,
  Sum,
  Product,
  Unary,
  Primary,
};

/// The IR's integers have no sign, so each expression records the one that it has in C.
enum class Sign : uint8_t { Signed, Unsigned };

struct Expression {
  std::string text;
  Sign sign = Sign::Signed;
  Precedence precedence = Precedence::Primary;
  /// For a condition, a better way to say the reverse than with `!`, if there is one.
  std::shared_ptr<const Expression> opposite = nullptr;

  /// In parentheses unless it binds at least as tightly as `context`.
  std::string within(Precedence context) const;
  bool mentions(StringRef identifier) const;
};

/// A 16-bit float is its bits, in a `ushort`, since OpenCL does not promise arithmetic on it.
inline bool isNarrowFloat(Type type) {
  return isa<FloatType>(type) && type.getIntOrFloatBitWidth() < 32;
}
std::string spell(Type type, Sign sign);

Expression literal(TypedAttr constant, Sign sign);
Expression binary(const Expression &left, StringRef symbol, const Expression &right);
Expression unary(StringRef prefix, const Expression &operand, Sign sign);
Expression negate(const Expression &condition);
Expression castTo(Type type, Sign sign, const Expression &operand);
Expression call(const Twine &function, ArrayRef<Expression> arguments, Sign sign = Sign::Signed);
/// The bits of `operand`, which has type `from`, as a `to` of the same width.
Expression reinterpret(const Expression &operand, Type from, Type to);

} // namespace weft::opencl
