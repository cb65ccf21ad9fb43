//===- SelectConditions.cpp - Comparisons, logic on predicates, and choices -===//

#include "Select/Selector.h"

#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace weft::sass {
namespace {

using Op = llvm::Instruction;

/// By LLVM's predicate, from `FCMP_OEQ` to `FCMP_UNE` and from `ICMP_EQ` to `ICMP_SLE`.
constexpr StringLiteral floatTests[] = {".EQ",  ".GT",  ".GE",  ".LT",  ".LE",  ".NE",  ".NUM",
                                        ".NAN", ".EQU", ".GTU", ".GEU", ".LTU", ".LEU", ".NEU"};
constexpr StringLiteral integerTests[] = {".EQ", ".NE", ".GT", ".GE", ".LT",
                                          ".LE", ".GT", ".GE", ".LT", ".LE"};

} // namespace

Operand Selector::selectComparison(const CmpInst &comparison, StringRef combiner,
                                   const Operand &other) {
  CmpInst::Predicate predicate = comparison.getPredicate();
  const Value *leftValue = comparison.getOperand(0), *rightValue = comparison.getOperand(1);
  if (predicate == CmpInst::FCMP_FALSE || predicate == CmpInst::FCMP_TRUE) {
    Operand outcome = predicate == CmpInst::FCMP_TRUE ? Operand::always() : -Operand::always();
    return logic(combiner == ".AND" ? firstInput & secondInput : firstInput | secondInput, outcome,
                 other, other);
  }
  bool isFloat = comparison.isFPPredicate(), isSigned = comparison.isSigned();
  Words left = isFloat ? Words{real(leftValue)} : extended(leftValue, isSigned);
  Words right = isFloat ? Words{real(rightValue)} : extended(rightValue, isSigned);
  if (left[0].kind != Operand::Register) {
    std::swap(left, right);
    predicate = CmpInst::getSwappedPredicate(predicate);
  }
  if (isFloat)
    return builder.compute(Twine(leftValue->getType()->isDoubleTy() ? "DSETP" : "FSETP") +
                               floatTests[predicate - CmpInst::FCMP_OEQ] + combiner,
                           {left[0], right[0], other});

  std::string test = ("ISETP" + integerTests[predicate - CmpInst::ICMP_EQ]).str();
  StringRef type = isSigned ? "" : ".U32";
  if (left.size() == 1)
    return builder.compute(test + type + combiner, {left[0], right[0], other});
  Operand ofLowWords = builder.compute(test + ".U32.AND", {left[0], right[0], Operand::always()});
  return builder.compute(test + type + combiner + ".EX", {left[1], right[1], other, ofLowWords});
}

std::optional<Operand> Selector::selectConditionLogic(const Op &instruction) {
  const Value *left = nullptr, *right = nullptr;
  if (match(&instruction, m_Not(m_Value(left))))
    return -word(left);
  bool isAnd = match(&instruction, m_LogicalAnd(m_Value(left), m_Value(right))) ||
               match(&instruction, m_Mul(m_Value(left), m_Value(right)));
  if (isAnd || match(&instruction, m_LogicalOr(m_Value(left), m_Value(right)))) {
    for (auto [term, other] : {std::pair(right, left), std::pair(left, right)})
      if (isa<CmpInst>(term) && isFoldable(term))
        return selectComparison(*cast<CmpInst>(term), isAnd ? ".AND" : ".OR", word(other));
    return logic(isAnd ? firstInput & secondInput : firstInput | secondInput, word(left),
                 word(right), Operand::always());
  }
  auto operand = [&](unsigned index) { return word(instruction.getOperand(index)); };
  if (isa<SelectInst>(instruction))
    return logic((firstInput & secondInput) | (~firstInput & thirdInput), operand(0), operand(1),
                 operand(2));
  if (is_contained({Op::Xor, Op::Add, Op::Sub}, instruction.getOpcode()))
    return logic(firstInput ^ secondInput, operand(0), operand(1), Operand::always());
  return std::nullopt;
}

Words Selector::selectChoice(const SelectInst &choice) {
  const Value *amount = nullptr, *ifTrue = choice.getTrueValue(), *ifFalse = choice.getFalseValue();
  // Preparation guards a shift so that a large amount gives zero, as the instruction does anyway.
  if (bitsOf(&choice) == 32 && match(ifFalse, m_Zero()) &&
      match(ifTrue, m_LogicalShift(m_Value(), m_Value(amount))) &&
      match(choice.getCondition(),
            m_SpecificICmp(CmpInst::ICMP_ULT, m_Specific(amount), m_SpecificInt(32))))
    return words(ifTrue);

  // `c ? x * k : x` is one multiplication under a guard.
  Operand condition = word(choice.getCondition());
  const Value *factor = nullptr;
  if (choice.getType()->isFloatTy() && isFoldable(ifTrue) &&
      match(ifTrue, m_FMul(m_Specific(ifFalse), m_Value(factor))) && isa<ConstantFP>(factor)) {
    Words result = newWords(choice.getType());
    copy(result, words(ifFalse));
    Instruction &scaling =
        builder.append(function.make("FMUL", {result[0], result[0], word(factor)}));
    scaling.guard = condition;
    scaling.keptWords = 1;
    return result;
  }
  return choose(condition, words(ifTrue), words(ifFalse));
}

} // namespace weft::sass
