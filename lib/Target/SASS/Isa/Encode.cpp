//===- Encode.cpp - Put an instruction's operands into its 128-bit word ---===//
//
// Arithmetic has three fields for sources, at bits 24, 32 and 64. Only the one at 32 can hold
// anything but a register, so B and C change places when C needs it. Bits 9 to 11 say which.
//
//===----------------------------------------------------------------------===//

#include "Isa/Binary.h"

using namespace llvm;

namespace weft::sass {
namespace {

constexpr unsigned formPosition = 9, guardPosition = 12, controlPosition = 105;
constexpr unsigned reusePosition = 122, uniformFlagPosition = 91;

struct SourceField {
  unsigned position, negatedPosition, absolutePosition;
};
constexpr SourceField firstField{24, 72, 73}, wideField{32, 63, 62}, lastField{64, 75, 74};

void setPredicate(Word &word, unsigned position, const Operand &predicate) {
  word.set(position, 3, predicate.value - firstPredicate);
  word.set(position + 3, 1, predicate.negated);
}

void setSource(Word &word, const SourceField &field, const Operand &source) {
  switch (source.kind) {
  case Operand::Immediate:
    return word.set(field.position, 32, source.value);
  case Operand::Constant:
    word.set(38, 16, source.value);
    break;
  case Operand::Uniform:
    word.set(field.position, 6, source.value - firstUniform);
    word.set(uniformFlagPosition, 1, 1);
    break;
  default:
    word.set(field.position, 8, source.value);
  }
  word.set(field.negatedPosition, 1, source.negated);
  word.set(field.absolutePosition, 1, source.absolute);
}

/// Bits 9 to 11, given what the wide field holds.
unsigned formOf(Operand::Kind kind, bool isC) {
  switch (kind) {
  case Operand::Immediate:
    return isC ? 2 : 4;
  case Operand::Constant:
    return isC ? 3 : 5;
  case Operand::Uniform:
    return isC ? 7 : 6;
  default:
    return 1;
  }
}

void setSourcesBAndC(Word &word, const Operand *b, const Operand *c) {
  if (!b && !c)
    return;
  bool swaps = c && c->kind != Operand::Register;
  if (swaps)
    std::swap(b, c);
  word.set(formPosition, 3, formOf(b ? b->kind : Operand::Register, swaps));
  if (b)
    setSource(word, wideField, *b);
  if (c)
    setSource(word, lastField, *c);
}

void setTarget(Word &word, const Architecture &architecture, const Instruction &instruction,
               uint32_t index) {
  // In units of four bytes, from the next instruction.
  int64_t distance = (int64_t{*targetOf(instruction)} - index - 1) * (instructionBytes / 4);
  if (instruction.is("MOV.LABEL")) {
    word.set(32, 32, uint64_t{*targetOf(instruction)} * instructionBytes);
  } else if (instruction.is("BSSY")) {
    word.set(34, 30, distance);
  } else if (architecture.sm < 90) {
    word.set(34, 48, distance);
  } else {
    word.set(16, 8, distance);
    word.set(34, 48, distance >> 8);
  }
}

void setControl(Word &word, const Control &control) {
  word.set(controlPosition, 4, control.stallCycles);
  word.set(controlPosition + 4, 1, !control.yields);
  word.set(controlPosition + 5, 3, control.writeScoreboard);
  word.set(controlPosition + 8, 3, control.readScoreboard);
  word.set(controlPosition + 11, scoreboardCount, control.waitMask);
}

} // namespace

Word encode(const Architecture &architecture, const Instruction &instruction, uint32_t index) {
  Word word = instruction.opcode->bits;
  setPredicate(word, guardPosition, instruction.guard);
  setControl(word, instruction.control);
  const Operand *b = nullptr, *c = nullptr;
  for (auto [slot, operand] : zip_equal(instruction.opcode->slots, instruction.operands)) {
    assert(accepts(architecture, slot, operand) && !operand.isVirtual());
    if (operand.reused)
      word.set(reusePosition + slot.kind - Slot::A, 1, 1);
    switch (slot.kind) {
    case Slot::A:
      setSource(word, firstField, operand);
      break;
    case Slot::B:
      b = &operand;
      break;
    case Slot::C:
      c = &operand;
      break;
    case Slot::BOrC:
      (operand.kind == Operand::Register ? b : c) = &operand;
      break;
    case Slot::Register:
      setSource(word, {slot.position, lastField.negatedPosition, 0}, operand);
      break;
    case Slot::PredicateResult:
    case Slot::Predicate:
      setPredicate(word, slot.position, operand);
      break;
    case Slot::Result:
      word.set(slot.position, 8, operand.value);
      break;
    case Slot::UniformResult:
      word.set(slot.position, 6, operand.value - firstUniform);
      break;
    case Slot::Address:
      word.set(slot.position, 8, operand.value);
      word.set(slot.offsetPosition, slot.offsetBits, operand.offsetBytes);
      break;
    case Slot::Constant:
      setSource(word, wideField, operand);
      break;
    case Slot::SplitNumber:
      word.set(slot.position, 3, operand.value);
      word.set(slot.position + 8, 5, operand.value >> 3);
      break;
    case Slot::Target:
      setTarget(word, architecture, instruction, index);
      break;
    default:
      word.set(slot.position, slot.width, operand.value);
    }
  }
  setSourcesBAndC(word, b, c);
  return word;
}

} // namespace weft::sass
