//===- SelectIntegers.cpp - Integer instructions, and the patterns that fold into one -===//

#include "Select/Selector.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace weft::sass {
namespace {

using Op = llvm::Instruction;

uint32_t combineTables(unsigned opcode, uint32_t left, uint32_t right) {
  return opcode == Op::And ? left & right : opcode == Op::Or ? left | right : left ^ right;
}

} // namespace

Words Selector::extended(const Value *value, bool isSigned) {
  unsigned bits = bitsOf(value);
  if (bits >= 32)
    return words(value);
  if (const auto *constant = dyn_cast<ConstantInt>(value))
    return {number(isSigned ? constant->getSExtValue() : constant->getZExtValue())};
  if (bits == 1)
    return choose(word(value), {number(isSigned ? ~0U : 1)}, {Operand::zero()});
  if (const auto *load = dyn_cast<LoadInst>(value); load && loadsSigned(*load) == isSigned)
    return words(value);
  if (!isSigned)
    return {logic(firstInput & secondInput, word(value), number(maskTrailingOnes<uint32_t>(bits)))};
  // A digit from 8 on repeats the sign of a byte.
  return {
      builder.compute("PRMT", {word(value), number(bits == 8 ? 0x8880 : 0x9910), Operand::zero()})};
}

Words Selector::selectResize(const Op &cast) {
  const Value *source = cast.getOperand(0);
  unsigned bits = bitsOf(&cast);
  if (bits == 1)
    return {
        builder.compute("ISETP.NE.AND", {logic(firstInput & secondInput, word(source), number(1)),
                                         Operand::zero(), Operand::always()})};
  bool isSigned = isa<SExtInst>(cast);
  Words result = bits <= bitsOf(source) ? words(source) : extended(source, isSigned);
  if (bits <= 32)
    return {result[0]};
  if (result.size() == 1)
    result.push_back(isSigned ? shift(Op::AShr, result, number(31))[0] : Operand::zero());
  return result;
}

bool Selector::fitsWord(const Value *value, bool isSigned) const {
  if (bitsOf(value) <= 32)
    return isSigned;
  return isSigned ? ComputeMaxSignificantBits(value, layout) <= 32
                  : computeKnownBits(value, layout).countMaxActiveBits() <= 32;
}

Words Selector::multiplyAdd(const Value *left, const Value *right, const Words &addend) {
  if (addend.size() == 1)
    return multiplyAdd({extended(left, true)[0]}, {word(right)}, addend);
  for (bool isSigned : {true, false})
    if (fitsWord(left, isSigned) && fitsWord(right, isSigned))
      return split(builder.compute(isSigned ? "IMAD.WIDE" : "IMAD.WIDE.U32",
                                   {extended(left, true)[0], word(right), builder.join(addend)}),
                   2);
  // The index of a pointer may be narrower than the pointer.
  Words factor = extended(left, true);
  if (factor.size() == 1)
    factor.push_back(shift(Op::AShr, factor, number(31))[0]);
  return multiplyAdd(factor, words(right), addend);
}

Words Selector::multiplyAdd(const Value *value, int64_t factor, const Words &addend) {
  // A stride in bytes costs no more to add than the stride in elements that it came from.
  const Value *elements = nullptr;
  if (uint64_t places = 0; addend.size() == 2 && bitsOf(value) == 64 && isInt<16>(factor) &&
                           match(value, m_Shl(m_Value(elements), m_ConstantInt(places))) &&
                           places < 16 && fitsWord(elements, true))
    return multiplyAdd(elements, factor * (int64_t{1} << places), addend);
  auto *type = IntegerType::get(value->getContext(), 32 * addend.size());
  return multiplyAdd(value, ConstantInt::getSigned(type, factor, /*ImplicitTrunc=*/true), addend);
}

Words Selector::selectSum(const Value *left, const Value *right) {
  for (auto [term, other] : {std::pair(left, right), std::pair(right, left)}) {
    const Value *x = nullptr, *y = nullptr;
    uint64_t places = 0;
    if (!isFoldable(term) || bitsOf(term) < 32)
      continue;
    if (match(term, m_Mul(m_Value(x), m_Value(y))))
      return multiplyAdd(x, y, words(other));
    if (match(term, m_Shl(m_Value(x), m_ConstantInt(places))) && places < 31)
      return multiplyAdd(x, int64_t{1} << places, words(other));
  }
  for (auto [term, other] : {std::pair(left, right), std::pair(right, left)}) {
    const Value *x = nullptr, *y = nullptr;
    if (!isFoldable(term) || bitsOf(term) != 32 ||
        !match(term, m_AddLike(m_Value(x), m_Value(y))) || isFoldable(x) || isFoldable(y))
      continue;
    Words terms = {word(x), word(other), word(y)};
    auto isRegister = [](const Operand &operand) { return operand.kind == Operand::Register; };
    std::ranges::partition(terms, isRegister);
    if (isRegister(terms[1]))
      return {builder.compute("IADD3", {terms[0], terms[2], terms[1]})};
  }
  return add(words(left), words(right));
}

Words Selector::selectLogic(const BinaryOperator &instruction) {
  unsigned opcode = instruction.getOpcode();
  std::array<Words, 3> inputs = {words(instruction.getOperand(0)),
                                 words(instruction.getOperand(1))};
  inputs[2].resize(inputs[0].size());
  uint32_t table = combineTables(opcode, firstInput, secondInput);
  for (unsigned index : {0, 1}) {
    const auto *inner = dyn_cast<BinaryOperator>(instruction.getOperand(index));
    if (!inner || !inner->isBitwiseLogicOp() || !isFoldable(inner) ||
        (isa<Constant>(inner->getOperand(1)) && isa<Constant>(instruction.getOperand(1))))
      continue;
    inputs = {inputs[1 - index], words(inner->getOperand(0)), words(inner->getOperand(1))};
    table = combineTables(opcode, firstInput,
                          combineTables(inner->getOpcode(), secondInput, thirdInput));
    break;
  }
  Words result;
  for (auto [first, second, third] : zip_equal(inputs[0], inputs[1], inputs[2]))
    result.push_back(logic(table, first, second, third));
  return result.size() == 2 ? pair(result[0], result[1]) : result;
}

std::optional<Words> Selector::selectIntegerArithmetic(const BinaryOperator &instruction) {
  const Value *left = instruction.getOperand(0), *right = instruction.getOperand(1);
  const Words zero(divideCeil(bitsOf(left), 32), Operand::zero());
  uint64_t places = 0;
  switch (unsigned opcode = instruction.getOpcode()) {
  case Op::Add:
    return selectSum(left, right);
  case Op::Sub:
    return add(words(left), words(right), /*subtracts=*/true);
  case Op::Mul:
    return bitsOf(left) < 32 ? multiplyAdd(words(left), words(right), zero)
                             : multiplyAdd(left, right, zero);
  case Op::Or:
    if (bitsOf(left) == 32 && cast<PossiblyDisjointInst>(instruction).isDisjoint())
      return selectSum(left, right);
    [[fallthrough]];
  case Op::And:
  case Op::Xor:
    return selectLogic(instruction);
  case Op::Shl:
    if (zero.size() == 2 && match(right, m_ConstantInt(places)) && places < 31 &&
        fitsWord(left, true))
      return multiplyAdd(left, int64_t{1} << places, zero);
    return shift(opcode, words(left), extended(right, false)[0]);
  case Op::LShr:
  case Op::AShr:
    return shift(opcode, extended(left, opcode == Op::AShr), extended(right, false)[0]);
  default:
    return std::nullopt;
  }
}

std::optional<Words> Selector::selectIntegerIntrinsic(const IntrinsicInst &call) {
  auto operand = [&](unsigned index) { return word(call.getArgOperand(index)); };
  // The position of the highest bit is -1 for zero.
  auto countLeadingZeros = [&](const Operand &value) {
    return add({number(31)}, {builder.compute("FLO.U32", value)}, /*subtracts=*/true);
  };
  if (const auto *extreme = dyn_cast<MinMaxIntrinsic>(&call)) {
    StringRef type = extreme->isSigned() ? "" : ".U32";
    bool isMin = ICmpInst::isLT(extreme->getPredicate());
    for (StringRef mnemonic : {"VIMNMX", "IMNMX"})
      if (set.has(mnemonic))
        return Words{
            builder.compute(mnemonic + type, {operand(0), operand(1),
                                              isMin ? Operand::always() : -Operand::always()})};
    Operand isLess =
        builder.compute("ISETP.LT" + type + ".AND", {operand(0), operand(1), Operand::always()});
    return choose(isMin ? isLess : -isLess, {operand(0)}, {operand(1)});
  }
  switch (call.getIntrinsicID()) {
  case Intrinsic::abs:
    return Words{builder.compute("IABS", operand(0))};
  case Intrinsic::ctpop:
    return Words{builder.compute("POPC", operand(0))};
  case Intrinsic::ctlz:
    return countLeadingZeros(operand(0));
  case Intrinsic::cttz:
    return countLeadingZeros(builder.compute("BREV", operand(0)));
  case Intrinsic::bitreverse:
    return Words{builder.compute("BREV", operand(0))};
  case Intrinsic::bswap:
    return Words{builder.compute("PRMT", {operand(0), number(0x0123), Operand::zero()})};
  case Intrinsic::fshl:
    return Words{builder.compute("SHF.L.W.U32.HI", {operand(1), operand(2), operand(0)})};
  case Intrinsic::fshr:
    return Words{builder.compute("SHF.R.W.U32", {operand(1), operand(2), operand(0)})};
  default:
    return std::nullopt;
  }
}

} // namespace weft::sass
