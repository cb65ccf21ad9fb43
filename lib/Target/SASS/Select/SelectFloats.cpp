//===- SelectFloats.cpp - Floating-point arithmetic and conversions -------===//
//
// A 16-bit value is the low half of a word. The instructions for pairs of halves also compute on
// the other half, which does no harm.
//
//===----------------------------------------------------------------------===//

#include "Select/Selector.h"

#include "Lower/Lower.h"

#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace weft::sass {
namespace {

using Op = llvm::Instruction;

constexpr std::pair<Intrinsic::ID, StringLiteral> roundings[] = {{Intrinsic::rint, ""},
                                                                 {Intrinsic::floor, ".FLOOR"},
                                                                 {Intrinsic::ceil, ".CEIL"},
                                                                 {Intrinsic::trunc, ".TRUNC"}};

Words wordsOfResult(const Operand &result) { return split(result, result.width); }

} // namespace

Operand Selector::real(const Value *value) {
  const Value *inner = nullptr;
  if (isa<UnaryOperator>(value))
    return -real(cast<UnaryOperator>(value)->getOperand(0));
  if (match(value, m_FAbs(m_Value(inner)))) {
    Operand magnitude = real(inner);
    magnitude.negated = false;
    magnitude.absolute = true;
    return magnitude;
  }
  Words bits = words(value);
  if (bits.size() == 2 && bits[0] == Operand::zero() && asNumber(bits[1]))
    return bits[1];
  return builder.join(bits);
}

Words Selector::changeSign(const Value *value, uint32_t table, const Operand &other) {
  Words result = words(value);
  result.back() = logic(table, result.back(), number(1U << (bitsOf(value) - 1) % 32), other);
  return result;
}

std::optional<Words> Selector::selectFloatArithmetic(const Op &instruction) {
  unsigned opcode = instruction.getOpcode();
  constexpr uint32_t flip = firstInput ^ secondInput;
  if (opcode == Op::FNeg)
    return changeSign(instruction.getOperand(0), flip);
  if (!is_contained({Op::FAdd, Op::FSub, Op::FMul}, opcode))
    return std::nullopt;
  const Value *left = instruction.getOperand(0), *right = instruction.getOperand(1);
  Type *type = instruction.getType();
  if (type->isHalfTy())
    return Words{builder.compute(
        opcode == Op::FMul ? "HMUL2" : "HADD2",
        {word(left), opcode == Op::FSub ? changeSign(right, flip)[0] : word(right)})};
  return wordsOfResult(
      builder.compute(Twine(type->isDoubleTy() ? "D" : "F") + (opcode == Op::FMul ? "MUL" : "ADD"),
                      {real(left), opcode == Op::FSub ? -real(right) : real(right)}));
}

std::optional<Words> Selector::selectFloatIntrinsic(const IntrinsicInst &call) {
  Type *type = call.getType();
  bool isDouble = type->isDoubleTy();
  auto argument = [&](unsigned index) { return call.getArgOperand(index); };
  Intrinsic::ID id = call.getIntrinsicID();
  for (auto [rounding, suffix] : roundings)
    if (id == rounding)
      return wordsOfResult(
          builder.compute(Twine(isDouble ? "FRND.F64" : "FRND") + suffix, real(argument(0))));

  switch (id) {
  case Intrinsic::fma:
    if (type->is16bitFPTy())
      return Words{builder.compute(type->isHalfTy() ? "HFMA2" : "HFMA2.BF16_V2",
                                   {word(argument(0)), word(argument(1)), word(argument(2))})};
    return wordsOfResult(builder.compute(
        isDouble ? "DFMA" : "FFMA", {real(argument(0)), real(argument(1)), real(argument(2))}));
  case Intrinsic::fabs:
    return changeSign(argument(0), firstInput & ~secondInput);
  case Intrinsic::copysign:
    return changeSign(argument(0), (firstInput & ~secondInput) | (thirdInput & secondInput),
                      words(argument(1)).back());
  case Intrinsic::minnum:
  case Intrinsic::maxnum: {
    Operand x = real(argument(0)), y = real(argument(1)), always = Operand::always();
    if (!isDouble)
      return Words{builder.compute("FMNMX", {x, y, id == Intrinsic::minnum ? always : -always})};
    Operand takesFirst = builder.compute(
        id == Intrinsic::minnum ? "DSETP.MIN.AND" : "DSETP.MAX.AND", {x, y, always});
    return choose(takesFirst, words(argument(0)), words(argument(1)));
  }
  default:
    return std::nullopt;
  }
}

Words Selector::selectToInteger(const CastInst &conversion) {
  const Value *source = conversion.getOperand(0), *unrounded = source;
  StringRef rounding = ".TRUNC";
  if (const auto *call = dyn_cast<IntrinsicInst>(source))
    for (auto [id, suffix] : roundings)
      if (call->getIntrinsicID() == id) {
        unrounded = call->getArgOperand(0);
        rounding = suffix;
      }
  bool isSigned = isa<FPToSIInst>(conversion), isWide = bitsOf(&conversion) > 32;
  bool fromDouble = source->getType()->isDoubleTy();
  StringRef type = isWide ? (isSigned ? ".S64" : ".U64") : (isSigned ? "" : ".U32");
  Operand x = real(unrounded);
  if (!isWide && !fromDouble)
    return {builder.compute("F2I" + type + rounding + ".NTZ", x)};
  // Only that form takes NaN to zero.
  Words result =
      wordsOfResult(builder.compute("F2I" + type + (fromDouble ? ".F64" : "") + rounding, x));
  auto isNan = m_SpecificFCmp(CmpInst::FCMP_UNO, m_Specific(source), m_AnyZeroFP());
  if (conversion.hasOneUse() &&
      match(conversion.user_back(), m_Select(isNan, m_Value(), m_Specific(&conversion))))
    return result;
  Operand isNumber =
      builder.compute(fromDouble ? "DSETP.NUM.AND" : "FSETP.NUM.AND", {x, x, Operand::always()});
  return choose(isNumber, result, Words(result.size(), Operand::zero()));
}

Operand Selector::selectToFloat(const CastInst &conversion) {
  bool isSigned = isa<SIToFPInst>(conversion), toDouble = conversion.getType()->isDoubleTy();
  Words x = extended(conversion.getOperand(0), isSigned);
  StringRef mnemonic(toDouble ? "I2F.F64" : "I2F");
  if (x.size() == 2)
    return builder.compute(mnemonic + (isSigned ? ".S64" : ".U64"), builder.join(x));
  if (!toDouble && set.has("I2FP.F32.S32"))
    return builder.compute(isSigned ? "I2FP.F32.S32" : "I2FP.F32.U32", x);
  return builder.compute(mnemonic + (isSigned ? "" : ".U32"), x);
}

Operand Selector::selectNarrowing(const CastInst &conversion) {
  Operand x = real(conversion.getOperand(0));
  bool toHalf = conversion.getType()->isHalfTy();
  if (conversion.getSrcTy()->isDoubleTy())
    return builder.compute(toHalf ? "F2F.F16.F64" : "F2F.F32.F64", x);
  if (StringRef mnemonic = packingMnemonic(set, toHalf); !mnemonic.empty())
    return builder.compute(mnemonic, {Operand::zero(), word(conversion.getOperand(0))});
  return builder.compute("F2F.F16.F32", x);
}

std::optional<Words> Selector::selectConversion(const CastInst &conversion) {
  const Value *source = conversion.getOperand(0);
  switch (conversion.getOpcode()) {
  case Op::FPToSI:
  case Op::FPToUI:
    return bitsOf(&conversion) == 1 ? std::nullopt : std::optional(selectToInteger(conversion));
  case Op::SIToFP:
  case Op::UIToFP:
    return wordsOfResult(selectToFloat(conversion));
  case Op::FPTrunc:
    return Words{selectNarrowing(conversion)};
  case Op::FPExt:
    if (source->getType()->isBFloatTy())
      return shift(Op::Shl, words(source), number(16));
    return wordsOfResult(source->getType()->isHalfTy()
                             ? builder.compute("HADD2.F32", word(source))
                             : builder.compute("F2F.F64.F32", real(source)));
  default:
    return std::nullopt;
  }
}

} // namespace weft::sass
