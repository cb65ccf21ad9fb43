//===- Instruction.cpp - SASS instructions, and finished kernels ----------===//

#include "Isa/Instruction.h"

#include "llvm/Support/MathExtras.h"

using namespace llvm;

namespace weft::sass {

unsigned Kernel::countRegisters() const {
  unsigned used = 0;
  for (const Instruction &instruction : code)
    for (const Operand &operand : instruction.operands)
      if (operand.kind == Operand::Register && operand.hasStorage())
        used = std::max(used, operand.value + operand.width);
  return used + reservedRegisters;
}

std::vector<uint32_t> layOutParameters(ArrayRef<uint32_t> sizesBytes) {
  std::vector<uint32_t> offsets;
  uint32_t end = 0;
  for (uint32_t sizeBytes : sizesBytes) {
    offsets.push_back(alignTo(end, sizeBytes));
    end = offsets.back() + sizeBytes;
  }
  offsets.push_back(end);
  return offsets;
}

std::optional<uint32_t> targetOf(const Instruction &instruction) {
  if (instruction.operands.empty() || instruction.opcode->slots.back().kind != Slot::Target)
    return std::nullopt;
  return instruction.operands.back().value;
}

bool accepts(const Architecture &architecture, const Slot &slot, const Operand &operand) {
  if ((operand.negated && !slot.negation) || (operand.absolute && !slot.takesAbsolute))
    return false;
  bool isAligned =
      !operand.hasStorage() || operand.isVirtual() ||
      (operand.value - (operand.kind == Operand::Uniform ? firstUniform : 0)) % slot.width == 0;
  bool isRegister = operand.kind == Operand::Register && isAligned;
  bool isUniform = operand.kind == Operand::Uniform && isAligned && architecture.latencies.uniform;
  bool isConstant = operand.kind == Operand::Constant && isUInt<15>(operand.value) &&
                    operand.value % (4 * slot.width) == 0;
  bool isImmediate = operand.kind == Operand::Immediate && !operand.negated && !operand.absolute;

  switch (slot.kind) {
  case Slot::Result:
  case Slot::A:
  case Slot::Register:
    return isRegister;
  case Slot::B:
  case Slot::C:
  case Slot::BOrC:
    return isRegister || isUniform || (isConstant && architecture.hasConstantOperands) ||
           (isImmediate && slot.type != Slot::NoImmediate);
  case Slot::PredicateResult:
  case Slot::Predicate:
    return operand.kind == Operand::Predicate;
  case Slot::UniformResult:
    return isUniform;
  case Slot::Address:
    return isRegister && isIntN(slot.offsetBits, operand.offsetBytes);
  case Slot::Constant:
    return isConstant;
  case Slot::Number:
  case Slot::SplitNumber:
  case Slot::SpecialRegister:
  case Slot::ConvergenceBarrier:
    return isImmediate && isUIntN(slot.width, operand.value);
  case Slot::Target:
    return isImmediate;
  case Slot::Literal:
    break;
  }
  llvm_unreachable("a literal has no operand");
}

} // namespace weft::sass
