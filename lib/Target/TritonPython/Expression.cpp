//===- Expression.cpp - Python text with Triton's types -------------------===//
//
// Triton reads a bare number as `int32` or `float32` if it can, and then promotes it to the type of
// the other operand. A literal is left bare only where that gives exactly its value.
//
//===----------------------------------------------------------------------===//

#include "Expression.h"

#include "weft/Dialect/Triton/TritonDialect.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"

#include <charconv>

using namespace mlir;
using llvm::formatv;

namespace weft::python {
namespace {

/// The shortest decimal that reads back as the same number.
template <typename Float>
std::string spellShortest(Float value) {
  std::array<char, 32> digits{};
  return {digits.data(), std::to_chars(digits.begin(), digits.end(), value).ptr};
}

std::string spellNumber(TypedAttr constant) {
  if (auto integer = dyn_cast<IntegerAttr>(constant)) {
    if (integer.getType().isInteger(1))
      return integer.getValue().isZero() ? "False" : "True";
    return std::to_string(integer.getValue().getSExtValue());
  }
  double value = cast<FloatAttr>(constant).getValueAsDouble();
  if (std::isinf(value))
    return value > 0 ? R"(float("inf"))" : R"(float("-inf"))";
  std::string text = spellShortest(value);
  // Python reads a double, which is then rounded again. Near the largest float it must not be more.
  if (auto single = static_cast<float>(value);
      !constant.getType().isF64() && std::abs(value) < 1e38)
    if (std::string brief = spellShortest(single); static_cast<float>(std::stod(brief)) == single)
      text = brief;
  return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
}

bool mayBeBare(TypedAttr constant) {
  Type type = constant.getType();
  if (type.isInteger())
    return type.isInteger(1) || type.getIntOrFloatBitWidth() >= 32;
  double value = cast<FloatAttr>(constant).getValueAsDouble();
  auto single = static_cast<float>(value);
  return type.getIntOrFloatBitWidth() >= 32 && single == value &&
         std::fpclassify(single) != FP_SUBNORMAL;
}

Expression filledWith(TypedAttr constant, ArrayRef<int64_t> shape) {
  Type type = constant.getType();
  Expression filled = {"", type, llvm::to_vector<4>(shape)};
  auto real = dyn_cast<FloatAttr>(constant);
  if (real && real.getValue().isNegZero() && type.isF32() && shape.empty())
    return {.text = "negative_zero()", .type = type, .constant = constant};
  // Triton drops the sign of a zero and the payload of a NaN, and its interpreter has no bfloat16.
  if (real && (real.getValue().isNegZero() || real.getValue().isNaN() ||
               (type.isBF16() && !real.getValue().isZero()))) {
    APInt bits = real.getValue().bitcastToAPInt();
    Type word = IntegerType::get(type.getContext(), bits.getBitWidth());
    filled = convert(filledWith(IntegerAttr::get(word, bits), shape), type, /*keepsBits=*/true);
  } else if (real ? real.getValue().isZero() : cast<IntegerAttr>(constant).getValue().isZero()) {
    filled.text = formatv("tl.zeros({0}, {1})", spellList(shape), spellType(type));
  } else {
    filled.text =
        formatv("tl.full({0}, {1}, {2})", spellList(shape), spellNumber(constant), spellType(type));
  }
  filled.constant = constant;
  return filled;
}

SmallVector<int64_t, 4> broadcastShapes(ArrayRef<Expression> operands) {
  SmallVector<int64_t, 4> shape;
  for (const Expression &operand : operands) {
    shape.resize(std::max(shape.size(), operand.shape.size()), 1);
    for (auto [size, own] : llvm::zip(shape, operand.shape))
      size = std::max(size, own);
  }
  return shape;
}

Expression castTo(const Expression &value, Type type, const Twine &arguments) {
  Expression source = value.constant ? standalone(value) : value;
  std::string text = source.isWeak ? ("tl.cast(" + source.text + ", " + arguments + ")").str()
                                   : (nested(source) + ".to(" + arguments + ")").str();
  return {text, type, source.shape};
}

} // namespace

std::string spellType(Type type, bool isUnsigned) {
  if (auto pointer = dyn_cast<tt::PointerType>(type))
    return "tl.pointer_type(" + spellType(pointer.getPointeeType(), isUnsigned) + ")";
  StringRef kind = type.isBF16() ? "bfloat" : (type.isInteger() ? "int" : "float");
  return formatv("tl.{0}{1}{2}", isUnsigned ? "u" : "", kind, type.getIntOrFloatBitWidth());
}

std::string spellList(ArrayRef<int64_t> numbers) {
  return formatv("[{0}]", llvm::make_range(numbers.begin(), numbers.end()));
}

std::string quote(StringRef text) {
  std::string quoted = "\"";
  for (unsigned char c : text) {
    if (c == '"' || c == '\\')
      quoted += '\\';
    quoted += llvm::isPrint(c) ? std::string(1, static_cast<char>(c)) : "\\x" + llvm::toHex(c);
  }
  return quoted + '"';
}

Expression literal(TypedAttr constant) {
  auto real = dyn_cast<FloatAttr>(constant);
  if (!mayBeBare(constant) || (real && real.getValue().isNegZero()))
    return filledWith(constant, {});
  std::string text = spellNumber(constant);
  Precedence precedence = text.starts_with('-') ? Precedence::Unary : Precedence::Atom;
  return {text, constant.getType(), {}, precedence, /*isWeak=*/true, constant};
}

Expression firm(Expression value) {
  if (!value.isWeak)
    return value;
  return value.constant ? filledWith(value.constant, {}) : convert(value, value.type);
}

Expression standalone(Expression value) {
  bool isDefault = value.type.isInteger(1) || value.type.isInteger(32) || value.type.isF32();
  return isDefault ? value : firm(std::move(value));
}

Expression withShape(Expression value, ArrayRef<int64_t> shape) {
  if (value.constant)
    return filledWith(value.constant, shape);
  value = firm(std::move(value));
  if (llvm::equal(value.shape, shape))
    return value;
  value = call("tl.broadcast_to", value, value.type, spellList(shape));
  value.shape.assign(shape);
  return value;
}

std::string nested(const Expression &value, Precedence least) {
  return value.precedence < least ? "(" + value.text + ")" : value.text;
}

Expression call(const Twine &function, ArrayRef<Expression> operands, Type type,
                const Twine &more) {
  SmallVector<std::string> arguments =
      llvm::map_to_vector(operands, [](const Expression &operand) { return operand.text; });
  if (std::string last = more.str(); !last.empty())
    arguments.push_back(last);
  return {(function + "(" + llvm::join(arguments, ", ") + ")").str(), type,
          broadcastShapes(operands)};
}

Expression infix(const Expression &left, StringRef symbol, const Expression &right) {
  using enum Precedence;
  Precedence own = llvm::StringSwitch<Precedence>(symbol)
                       .Cases({"*", "/", "//", "%"}, Product)
                       .Cases({"+", "-"}, Sum)
                       .Cases({"<<", ">>"}, Shift)
                       .Case("&", And)
                       .Case("^", Xor)
                       .Case("|", Or)
                       .Default(Comparison);
  // Few readers know the order of the bitwise operators, and comparisons would chain.
  Precedence tighter = own == Comparison ? Sum : (own == Sum ? Product : Unary);
  bool continues = left.precedence == own && own != Comparison && own != Shift;
  return {
      (nested(left, continues ? own : tighter) + " " + symbol + " " + nested(right, tighter)).str(),
      own == Comparison ? IntegerType::get(left.type.getContext(), 1) : left.type,
      broadcastShapes({left, right}), own, left.isWeak && right.isWeak};
}

Expression prefix(StringRef symbol, const Expression &operand) {
  return {symbol.str() + nested(firm(operand)), operand.type, operand.shape, Precedence::Unary};
}

Expression convert(const Expression &value, Type type, bool keepsBits) {
  return castTo(value, type, spellType(type) + (keepsBits ? ", bitcast=True" : ""));
}

Expression asUnsigned(const Expression &value) {
  auto integer = dyn_cast_if_present<IntegerAttr>(value.constant);
  if (value.type.isInteger(1) || (value.isWeak && integer && integer.getValue().isIntN(31)))
    return value;
  return castTo(value, value.type, spellType(value.type, /*isUnsigned=*/true));
}

} // namespace weft::python
