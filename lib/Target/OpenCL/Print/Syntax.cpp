//===- Syntax.cpp - Types and expressions of OpenCL C ---------------------===//
//
// Parentheses go where C needs them, and where its compilers warn without them.
//
//===----------------------------------------------------------------------===//

#include "Syntax.h"

#include "llvm/ADT/StringExtras.h"

#include <charconv>

namespace weft::opencl {
namespace {

Precedence getPrecedence(StringRef symbol) {
  return llvm::StringSwitch<Precedence>(symbol)
      .Cases({"*", "/", "%"}, Precedence::Product)
      .Cases({"+", "-"}, Precedence::Sum)
      .Cases({"<<", ">>"}, Precedence::Shift)
      .Cases({"&", "|", "^"}, Precedence::Bitwise)
      .Cases({"&&", "||"}, Precedence::Logical)
      .Default(Precedence::Comparison);
}

/// Whether `symbol` is the only logical operator outside the expression's parentheses.
bool isChainOf(const Expression &expression, StringRef symbol) {
  return expression.precedence == Precedence::Logical &&
         !StringRef(expression.text).contains(symbol == "&&" ? "||" : "&&");
}

Expression floatLiteral(const APFloat &value, Type type) {
  std::string bits = "0x" + llvm::utohexstr(value.bitcastToAPInt().getZExtValue());
  if (isNarrowFloat(type))
    return {bits, Sign::Unsigned};
  if (value.isNaN())
    return {type.isF32() ? "as_float(" + bits + "u)" : "as_double(" + bits + "UL)"};
  if (value.isNegative())
    return unary("-", floatLiteral(abs(value), type), Sign::Signed);
  if (value.isInfinity())
    return {type.isF32() ? "INFINITY" : "HUGE_VAL"};
  std::array<char, 32> digits = {};
  char *first = digits.data(), *last = first + digits.size();
  std::string text(first, type.isF32() ? std::to_chars(first, last, value.convertToFloat()).ptr
                                       : std::to_chars(first, last, value.convertToDouble()).ptr);
  if (text.find_first_of(".e") == std::string::npos)
    text += ".0";
  return {type.isF32() ? text + "f" : text};
}

} // namespace

std::string Expression::within(Precedence context) const {
  return precedence >= context ? text : "(" + text + ")";
}

bool Expression::mentions(StringRef identifier) const {
  auto continues = [&](size_t at) {
    return at < text.size() && (llvm::isAlnum(text[at]) || text[at] == '_');
  };
  for (size_t at = text.find(identifier); at != std::string::npos;
       at = text.find(identifier, at + 1))
    if (!continues(at - 1) && !continues(at + identifier.size()))
      return true;
  return false;
}

std::string spell(Type type, Sign sign) {
  if (isa<FloatType>(type))
    return isNarrowFloat(type) ? "ushort" : (type.isF32() ? "float" : "double");
  if (type.isInteger(1))
    return "bool";
  constexpr std::array names = {"char", "short", "int", "long"};
  return std::string(sign == Sign::Unsigned ? "u" : "") +
         names[llvm::Log2_32(type.getIntOrFloatBitWidth() / 8)];
}

Expression literal(TypedAttr constant, Sign sign) {
  Type type = constant.getType();
  if (auto number = dyn_cast<FloatAttr>(constant))
    return floatLiteral(number.getValue(), type);
  APInt value = cast<IntegerAttr>(constant).getValue();
  unsigned width = value.getBitWidth();
  if (width == 1)
    return {value.isZero() ? "false" : "true"};
  if (sign == Sign::Signed && width >= 32 && value.isMinSignedValue())
    return {width == 32 ? "INT_MIN" : "LONG_MIN"};
  if (sign == Sign::Signed)
    return {std::to_string(value.getSExtValue()) + (width == 64 ? "L" : ""), sign,
            value.isNegative() ? Precedence::Unary : Precedence::Primary};
  uint64_t bits = value.getZExtValue();
  return {(bits < 1 << 16 ? std::to_string(bits) : "0x" + llvm::utohexstr(bits)) +
              (width == 64 ? "UL" : (width == 32 ? "u" : "")),
          sign};
}

Expression binary(const Expression &left, StringRef symbol, const Expression &right) {
  Precedence own = getPrecedence(symbol);
  auto tighter = static_cast<Precedence>(llvm::to_underlying(own) + 1);
  if (own == Precedence::Logical)
    tighter = Precedence::Comparison;
  if (own == Precedence::Bitwise || own == Precedence::Shift)
    tighter = Precedence::Unary;
  if (own == Precedence::Comparison)
    tighter = Precedence::Sum;
  bool chains = own >= Precedence::Sum || (own == Precedence::Logical && isChainOf(left, symbol));
  bool isUnsigned =
      left.sign == Sign::Unsigned || (right.sign == Sign::Unsigned && own != Precedence::Shift);
  return {left.within(chains ? own : tighter) + " " + symbol.str() + " " + right.within(tighter),
          isUnsigned ? Sign::Unsigned : Sign::Signed, own};
}

Expression unary(StringRef prefix, const Expression &operand, Sign sign) {
  bool wouldJoin = prefix == "-" && operand.text.starts_with('-');
  return {prefix.str() + operand.within(wouldJoin ? Precedence::Primary : Precedence::Unary), sign,
          Precedence::Unary};
}

Expression negate(const Expression &condition) {
  Expression reverse =
      condition.opposite ? *condition.opposite : unary("!", condition, Sign::Signed);
  reverse.opposite = std::make_shared<Expression>(condition);
  return reverse;
}

Expression castTo(Type type, Sign sign, const Expression &operand) {
  return unary("(" + spell(type, sign) + ")", operand, sign);
}

Expression call(const Twine &function, ArrayRef<Expression> arguments, Sign sign) {
  auto texts = llvm::map_range(arguments, [](const Expression &argument) { return argument.text; });
  return {(function + "(" + llvm::join(texts, ", ") + ")").str(), sign};
}

Expression reinterpret(const Expression &operand, Type from, Type to) {
  if (from == to)
    return operand;
  if (from.getIntOrFloatBitWidth() >= 32)
    return call("as_" + spell(to, Sign::Signed), operand);
  return operand.sign == Sign::Unsigned ? operand : castTo(to, Sign::Unsigned, operand);
}

} // namespace weft::opencl
