//===- WordArithmetic.cpp - Integer arithmetic on one word or two ---------===//
//
// The halves of 64-bit values are often zero, so these leave out what that makes idle.
//
//===----------------------------------------------------------------------===//

#include "Select/Selector.h"

using namespace llvm;

namespace weft::sass {
namespace {

using Op = llvm::Instruction;

bool isZero(const Words &words) {
  return all_of(words, [](auto &word) { return word == Operand::zero(); });
}

/// The bits that `table` gives for these inputs. Applied to tables, it composes them.
uint32_t applyTable(uint32_t table, uint32_t first, uint32_t second, uint32_t third) {
  uint32_t result = 0;
  for (unsigned row = 0; row < 8; ++row)
    if (table >> row & 1)
      result |=
          (row & 4 ? first : ~first) & (row & 2 ? second : ~second) & (row & 1 ? third : ~third);
  return result;
}

} // namespace

/// Two new words go into one tuple at once. If each user made its own, they could not be coalesced.
Words Selector::pair(const Operand &low, const Operand &high) {
  auto isLone = [&](const Operand &half) {
    return half.isVirtual() && function.tupleOf(half.value).width == 1;
  };
  return isLone(low) && isLone(high) ? split(builder.inRegisters({low, high}), 2)
                                     : Words{low, high};
}

Words Selector::add(const Words &left, const Words &right, bool subtracts) {
  if (isZero(right))
    return left;
  if (isZero(left) && !subtracts)
    return right;
  auto term = [&](unsigned index) { return subtracts ? -right[index] : right[index]; };
  if (left.size() == 1)
    return {builder.compute("IADD3", {left[0], term(0), Operand::zero()})};
  if (right[0] == Operand::zero())
    return {left[0], add({left[1]}, {right[1]}, subtracts)[0]};
  Words low = builder.computeAll("IADD3", {left[0], term(0), Operand::zero()}, 2);
  return pair(low[0], builder.compute("IADD3.X", {left[1], term(1), low[1]}));
}

Words Selector::multiplyAdd(const Words &left, const Words &right, const Words &addend) {
  if (isZero(left) || isZero(right))
    return addend;
  std::optional<uint32_t> factor = asNumber(right[0]);
  bool isShift =
      factor && isPowerOf2_32(*factor) && (right.size() == 1 || right[1] == Operand::zero());
  if (isShift && *factor == 1)
    return add(left, addend);
  Operand places = Operand::immediate(isShift ? Log2_32(*factor) : 0);
  if (left.size() == 1)
    return {isShift ? builder.compute("LEA", {left[0], addend[0], places})
                    : builder.compute("IMAD", {left[0], right[0], addend[0]})};
  if (isShift) {
    Words low = builder.computeAll("LEA", {left[0], addend[0], places}, 2);
    return pair(low[0], builder.compute("LEA.HI.X", {left[0], addend[1], left[1], places, low[1]}));
  }
  Operand product = builder.compute("IMAD.WIDE.U32", {left[0], right[0], builder.join(addend)});
  Words high =
      multiplyAdd({left[1]}, {right[0]}, multiplyAdd({left[0]}, {right[1]}, {product.word(1)}));
  return high[0] == product.word(1) ? split(product, 2)
                                    : split(builder.inRegisters({product.word(0), high[0]}), 2);
}

/// An amount past the width shifts every bit out.
Words Selector::shift(unsigned opcode, const Words &value, const Operand &amount) {
  if (amount == Operand::zero() || isZero(value))
    return value;
  const Operand zero = Operand::zero();
  StringRef type = opcode == Op::AShr ? ".S" : ".U";
  if (value.size() == 1)
    return {opcode == Op::Shl
                ? builder.compute("SHF.L.U32", {value[0], amount, zero})
                : builder.compute("SHF.R" + type + "32.HI", {zero, amount, value[0]})};

  auto half = [&](unsigned index, const Operand &places) {
    return shift(opcode, {value[index]}, places)[0];
  };
  if (std::optional<uint32_t> places = asNumber(amount); places >= 32U) {
    if (opcode == Op::Shl)
      return {zero, half(0, number(*places - 32))};
    return {half(1, number(*places - 32)), opcode == Op::AShr ? half(1, number(31)) : zero};
  }
  if (opcode == Op::Shl)
    return pair(half(0, amount), builder.compute("SHF.L.U64.HI", {value[0], amount, value[1]}));
  return pair(builder.compute("SHF.R" + type + "64", {value[0], amount, value[1]}),
              half(1, amount));
}

Operand Selector::logic(uint32_t table, Operand first, Operand second, Operand third) {
  std::array inputs = {first, second, third};
  std::array<uint32_t, 3> columns = {firstInput, secondInput, thirdInput};
  auto rewritten = [&] { return applyTable(table, columns[0], columns[1], columns[2]) & 0xff; };
  if (first.kind == Operand::Predicate)
    return builder.compute("PLOP3.LUT", {first, second, third, Operand::immediate(table & 0xff)});
  if (all_of(inputs, asNumber))
    return number(applyTable(table, *asNumber(first), *asNumber(second), *asNumber(third)));

  for (auto [input, column] : zip_equal(inputs, columns))
    if (std::optional<uint32_t> bits = asNumber(input); bits == 0U || bits == ~0U) {
      column = *bits;
      input = Operand::zero();
    }
  table = rewritten();
  columns = {firstInput, secondInput, thirdInput};
  if (table == 0 || table == 0xff)
    return number(table == 0 ? 0 : ~0U);
  if (const auto *only = find(columns, table); only != columns.end())
    return inputs[only - columns.begin()];

  // Only the second input can be other than a register.
  for (unsigned index : {0, 2})
    if (inputs[index].kind != Operand::Register && inputs[1].kind == Operand::Register) {
      std::swap(inputs[index], inputs[1]);
      std::swap(columns[index], columns[1]);
    }
  return builder.compute("LOP3.LUT",
                         {inputs[0], inputs[1], inputs[2], Operand::immediate(rewritten())});
}

Words Selector::choose(const Operand &condition, const Words &ifTrue, const Words &ifFalse) {
  Words chosen;
  for (auto [first, second] : zip_equal(ifTrue, ifFalse)) {
    if (first == second)
      chosen.push_back(first);
    else if (first.kind == Operand::Register)
      chosen.push_back(builder.compute("SEL", {first, second, condition}));
    else
      chosen.push_back(builder.compute("SEL", {second, first, -condition}));
  }
  return chosen.size() == 2 ? pair(chosen[0], chosen[1]) : chosen;
}

} // namespace weft::sass
