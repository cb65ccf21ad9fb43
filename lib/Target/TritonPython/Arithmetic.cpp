//===- Arithmetic.cpp - Element-wise ops as Python expressions ------------===//
//
// Triton picks an operation by its operands' types. On signed tensors `//` and `%` round towards
// zero, as in C, and `>>` keeps the sign. `/` on `float32` is approximate, as `arith.divf` is.
//
//===----------------------------------------------------------------------===//

#include "Printer.h"

using namespace mlir;

namespace weft::python {
namespace {

struct Spelling {
  /// A symbol is a Python operator, or starts with `tl.` and is a function.
  StringLiteral op, symbol;
  bool isUnsigned = false;
};

constexpr auto spellings = std::to_array<Spelling>({
    {"arith.addf", "+"},
    {"arith.addi", "+"},
    {"arith.andi", "&"},
    {"arith.divf", "/"},
    {"arith.divsi", "//"},
    {"arith.divui", "//", true},
    {"arith.maxnumf", "tl.maximum"},
    {"arith.maxsi", "tl.maximum"},
    {"arith.maxui", "tl.maximum", true},
    {"arith.minnumf", "tl.minimum"},
    {"arith.minsi", "tl.minimum"},
    {"arith.minui", "tl.minimum", true},
    {"arith.mulf", "*"},
    {"arith.muli", "*"},
    {"arith.ori", "|"},
    {"arith.remf", "%"},
    {"arith.remsi", "%"},
    {"arith.remui", "%", true},
    {"arith.shli", "<<"},
    {"arith.shrsi", ">>"},
    {"arith.shrui", ">>", true},
    {"arith.subf", "-"},
    {"arith.subi", "-"},
    {"arith.xori", "^"},
    {"math.absf", "tl.abs"},
    {"math.ceil", "tl.ceil"},
    {"math.cos", "tl.cos"},
    {"math.erf", "tl.erf"},
    {"math.exp", "tl.exp"},
    {"math.exp2", "tl.exp2"},
    {"math.floor", "tl.floor"},
    {"math.fma", "tl.fma"},
    {"math.log", "tl.log"},
    {"math.log2", "tl.log2"},
    {"math.rsqrt", "tl.rsqrt"},
    {"math.sin", "tl.sin"},
    {"math.sqrt", "tl.sqrt"},
    {"tt.precise_divf", "tl.div_rn"},
    {"tt.precise_sqrt", "tl.sqrt_rn"},
});

Expression apply(StringRef symbol, ArrayRef<Expression> operands) {
  return symbol.starts_with("tl.") ? call(symbol, operands, operands.front().type)
                                   : infix(operands[0], symbol, operands[1]);
}

std::optional<int64_t> getInteger(const Expression &value) {
  auto constant = dyn_cast_if_present<IntegerAttr>(value.constant);
  return constant ? std::optional(constant.getValue().getSExtValue()) : std::nullopt;
}

/// Whether Python's own arithmetic on these gives what the op does. It never wraps, so a counter
/// may meet only small numbers.
bool maySkipTypes(Operation *op, ArrayRef<Expression> operands) {
  return isa<arith::AddIOp, arith::SubIOp, arith::MulIOp, arith::CmpIOp>(op) &&
         operands.front().type.isInteger(32) && llvm::all_of(operands, [](const Expression &own) {
           return llvm::isInt<17>(getInteger(own).value_or(0));
         });
}

Expression compareFloats(arith::CmpFPredicate predicate, const Expression &a, const Expression &b) {
  using enum arith::CmpFPredicate;
  switch (predicate) {
  case OEQ:
    return infix(a, "==", b);
  case UNE:
    return infix(a, "!=", b);
  case OLT:
    return infix(a, "<", b);
  case OLE:
    return infix(a, "<=", b);
  case OGT:
    return infix(a, ">", b);
  case OGE:
    return infix(a, ">=", b);
  case ONE:
    return infix(infix(a, "<", b), "|", infix(a, ">", b));
  case ORD:
    return b.constant ? infix(a, "<=", a) : infix(infix(a, "<", b), "|", infix(a, ">=", b));
  case AlwaysFalse:
    return literal(BoolAttr::get(a.type.getContext(), false));
  default:
    // The others are the opposites of those, in this order.
    constexpr std::array opposites = {ONE, OLE, OLT, OGE, OGT, OEQ, ORD, AlwaysFalse};
    return prefix(
        "~",
        compareFloats(opposites[llvm::to_underlying(predicate) - llvm::to_underlying(UEQ)], a, b));
  }
}

} // namespace

SmallVector<Expression> Printer::getOperands(ValueRange values) const {
  SmallVector<Expression> operands =
      llvm::map_to_vector(values, [&](Value value) { return get(value); });
  if (llvm::all_of(operands, [](const Expression &own) { return own.isWeak; })) {
    auto *variable = llvm::find_if(operands, [](const Expression &own) { return !own.constant; });
    Expression &chosen = variable == operands.end() ? operands.front() : *variable;
    chosen = firm(chosen);
  }
  return operands;
}

/// For an op on unsigned integers whose result has their type, or is a condition.
Expression Printer::spellUnsigned(Operation *op, StringRef symbol) {
  SmallVector<Expression> operands = getOperands(op->getOperands());
  // A shift's distance has no sign to speak of.
  ValueRange signs = op->getOperands().take_front(isa<arith::ShRUIOp>(op) ? 1 : 2);
  if (operands.front().type.isInteger(1) ||
      llvm::all_of(signs, [&](Value operand) { return ranges.isNonNegative(operand); }))
    return apply(symbol, operands);
  Expression result =
      apply(symbol, {asUnsigned(get(op->getOperand(0))), asUnsigned(get(op->getOperand(1)))});
  return isa<arith::CmpIOp>(op) ? result : convert(result, result.type);
}

Expression Printer::spellComparison(arith::CmpIOp op) {
  // In the order of arith::CmpIPredicate.
  constexpr auto symbols =
      std::to_array<StringLiteral>({"==", "!=", "<", "<=", ">", ">=", "<", "<=", ">", ">="});
  StringRef symbol = symbols[llvm::to_underlying(op.getPredicate())];
  if (op.getPredicate() >= arith::CmpIPredicate::ult)
    return spellUnsigned(op, symbol);
  SmallVector<Expression> operands = {get(op.getLhs()), get(op.getRhs())};
  if (!maySkipTypes(op, operands))
    operands = getOperands(op->getOperands());
  // Triton's flags are unsigned, and a signed flag that is set is less than one that is clear.
  if (operands.front().type.isInteger(1))
    std::swap(operands[0], operands[1]);
  return apply(symbol, operands);
}

Expression Printer::spellCast(Operation *op) {
  Expression source = get(op->getOperand(0));
  Type type = getElementTypeOrSelf(op->getResult(0));
  if (isa<tt::BitcastOp>(op))
    return convert(source, type, /*keepsBits=*/!isa<tt::PointerType>(type));
  if (isa<arith::TruncFOp>(op) && type.isBF16())
    return call("to_bfloat16", standalone(source), type);
  if (isa<tt::IntToPtrOp>(op))
    return convert(firm(source), type);
  if (isa<arith::ExtUIOp, arith::UIToFPOp>(op) && !ranges.isNonNegative(op->getOperand(0)))
    return convert(asUnsigned(source), type);
  if (isa<arith::ExtSIOp>(op) && source.type.isInteger(1))
    return prefix("-", convert(source, type));
  if (isa<arith::FPToUIOp>(op)) {
    source = firm(source);
    return convert(
        {nested(source) + ".to(" + spellType(type, /*isUnsigned=*/true) + ")", type, source.shape},
        type);
  }
  // Triton's conversion to a flag tests all the bits.
  if (isa<arith::TruncIOp>(op) && type.isInteger(1))
    source = infix(firm(source), "&", literal(IntegerAttr::get(source.type, 1)));
  return convert(source, type);
}

Expression Printer::spellElementwise(Operation *op) {
  if (isa<CastOpInterface, tt::BitcastOp, tt::IntToPtrOp, tt::PtrToIntOp>(op))
    return spellCast(op);
  if (auto comparison = dyn_cast<arith::CmpIOp>(op))
    return spellComparison(comparison);
  if (auto choice = dyn_cast<arith::SelectOp>(op)) {
    SmallVector<Expression> operands = {get(choice.getTrueValue()), get(choice.getFalseValue())};
    if (operands[0].isWeak && operands[1].isWeak)
      operands[0] = standalone(operands[0]);
    return call("tl.where", {get(choice.getCondition()), operands[0], operands[1]},
                operands[0].type);
  }

  SmallVector<Expression> operands = getOperands(op->getOperands());
  if (auto comparison = dyn_cast<arith::CmpFOp>(op))
    return compareFloats(comparison.getPredicate(), operands[0], operands[1]);
  if (auto external = dyn_cast<tt::ExternElementwiseOp>(op)) {
    std::string callee = library.useMath(external.getSymbol());
    if (callee.empty())
      return refuse(op, "the math function '" + external.getSymbol() + "'");
    return call(callee, llvm::map_to_vector(operands, firm), operands.front().type);
  }
  const auto *spelling = llvm::find_if(
      spellings, [&](const Spelling &own) { return own.op == op->getName().getStringRef(); });
  if (spelling == spellings.end())
    return refuse(op, "the operation '" + op->getName().getStringRef() + "'");
  if (spelling->isUnsigned)
    return spellUnsigned(op, spelling->symbol);
  if (maySkipTypes(op, operands))
    operands = {get(op->getOperand(0)), get(op->getOperand(1))};

  Type type = operands.front().type;
  std::optional<int64_t> right = getInteger(operands.back());
  // The interpreter's flags are NumPy's, whose sum saturates.
  if (isa<arith::AddIOp, arith::SubIOp>(op) && type.isInteger(1))
    return infix(operands[0], "^", operands[1]);
  if (isa<arith::XOrIOp>(op) && right == -1)
    return prefix("~", operands[0]);
  if (isa<arith::AddIOp>(op) && right && *right < 0 &&
      *right > llvm::minIntN(type.getIntOrFloatBitWidth()))
    return infix(operands[0], "-", literal(IntegerAttr::get(type, -*right)));
  // `a + b * -4` is `a - b * 4`.
  if (auto product = op->getOperands().back().getDefiningOp<arith::MulIOp>();
      product && isa<arith::AddIOp>(op) && !owners.contains(product))
    if (int64_t factor = getInteger(get(product.getRhs())).value_or(0);
        factor < 0 && factor > llvm::minIntN(type.getIntOrFloatBitWidth())) {
      Expression term = firm(get(product.getLhs()));
      return infix(operands[0], "-",
                   factor == -1 ? term
                                : infix(term, "*", literal(IntegerAttr::get(type, -factor))));
    }
  // Triton's `-x` is `0 - x`, which does not turn over the sign of a zero.
  if (isa<arith::SubFOp>(op) && matchPattern(op->getOperand(0), m_NegZeroFloat()))
    return infix(get(op->getOperand(1)), "*", literal(FloatAttr::get(type, -1)));
  // These functions check their operands' types before they promote them.
  if (spelling->symbol.starts_with("tl."))
    for (Expression &operand : operands)
      operand = standalone(operand);
  return apply(spelling->symbol, operands);
}

} // namespace weft::python
