//===- PrintListing.cpp - Print a kernel with its control codes -----------===//
//
// Instructions are spelled as nvdisasm spells them, less its aliases and memory descriptors.
//
//===----------------------------------------------------------------------===//

#include "Isa/Listing.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <charconv>
#include <cmath>
#include <map>

using namespace llvm;

namespace weft::sass {
namespace {

/// Label numbers, by the index of their instruction.
using Labels = std::map<uint32_t, unsigned>;

std::string hex(uint32_t value) { return "0x" + utohexstr(value, /*LowerCase=*/true); }

std::string signedHex(uint32_t value) {
  return static_cast<int32_t>(value) < 0 ? "-" + hex(-value) : hex(value);
}

/// The shortest decimal that gives these bits again, or else the bits.
template <class Real>
std::string printReal(Real value, uint32_t bits) {
  if (!std::isfinite(value))
    return hex(bits);
  std::array<char, 32> text;
  return {text.data(), std::to_chars(text.begin(), text.end(), value).ptr};
}

std::string printImmediate(const Slot &slot, uint32_t bits, const Labels &labels) {
  if (slot.kind == Slot::Target)
    return ".L" + utostr(labels.at(bits));
  if (slot.kind == Slot::ConvergenceBarrier)
    return "B" + utostr(bits);
  if (slot.kind == Slot::SpecialRegister)
    return find_if(specialRegisters(), [&](auto &entry) { return entry.number == bits; })
        ->name.str();
  if (slot.type == Slot::Float)
    return printReal(bit_cast<float>(bits), bits);
  if (slot.type == Slot::Double)
    return printReal(bit_cast<double>(uint64_t{bits} << 32), bits);
  return signedHex(bits);
}

std::string printOperand(const Slot &slot, const Operand &operand, const Labels &labels) {
  if (operand.kind == Operand::Immediate)
    return printImmediate(slot, operand.value, labels);
  std::string text = operand.kind == Operand::Constant ? "c[0x0][" + hex(operand.value) + "]"
                                                       : registerName(operand) + slot.text;
  if (slot.kind == Slot::Address)
    return "[" + text + (slot.width == 2 ? ".64" : "") +
           (operand.offsetBytes ? "+" + signedHex(operand.offsetBytes) : "") + "]";
  if (operand.absolute)
    text = "|" + text + "|";
  if (operand.negated)
    text = slot.negation + text;
  return operand.reused ? text + ".reuse" : text;
}

std::string printControl(const Control &control) {
  auto digit = [](unsigned scoreboard) {
    return scoreboard == Control::noScoreboard ? '-' : static_cast<char>('0' + scoreboard);
  };
  std::string waits;
  for (unsigned scoreboard = 0; scoreboard < scoreboardCount; ++scoreboard)
    waits += control.waitMask >> scoreboard & 1 ? digit(scoreboard) : '-';
  return formatv("[B{0}:R{1}:W{2}:{3}:S{4:d2}]", waits, digit(control.readScoreboard),
                 digit(control.writeScoreboard), control.yields ? 'Y' : '-',
                 unsigned{control.stallCycles});
}

std::string printInstruction(const Instruction &instruction, const Labels &labels) {
  std::string guard;
  if (instruction.isGuarded())
    guard = (instruction.guard.negated ? "@!" : "@") + registerName(instruction.guard);
  std::string text =
      formatv("{0} {1,4} {2}", printControl(instruction.control), guard, instruction.opcode->name);
  const Operand *operand = instruction.operands.begin();
  for (auto [index, slot] : enumerate(instruction.opcode->syntax)) {
    text += index == 0 ? " " : ", ";
    text += slot.kind == Slot::Literal ? slot.text : printOperand(slot, *operand++, labels);
  }
  return text + " ;";
}

} // namespace

std::string registerName(const Operand &operand) {
  if (operand.kind == Operand::Predicate)
    return operand.hasStorage() ? "P" + utostr(operand.value - firstPredicate) : "PT";
  if (operand.kind == Operand::Uniform)
    return operand.hasStorage() ? "UR" + utostr(operand.value - firstUniform) : "URZ";
  return operand.hasStorage() ? "R" + utostr(operand.value) : "RZ";
}

std::string printListing(const Architecture &architecture, const Kernel &kernel) {
  Labels labels;
  for (const Instruction &instruction : kernel.code)
    if (std::optional<uint32_t> target = targetOf(instruction))
      labels[*target] = 0;
  for (auto [number, label] : enumerate(labels))
    label.second = number;

  std::string text;
  raw_string_ostream os(text);
  os << ".version " << listingVersion << "\n.target sm_" << architecture.sm << "\n.kernel "
     << kernel.name << '\n';
  for (uint32_t sizeBytes : kernel.parameterSizesBytes)
    os << ".parameter " << sizeBytes << '\n';
  os << ".shared " << kernel.staticSharedBytes << "\n.frame " << kernel.frameBytes << "\n\n";

  uint32_t line = 0;
  for (auto [index, instruction] : enumerate(kernel.code)) {
    if (auto label = labels.find(index); label != labels.end())
      os << ".L" << label->second << ":\n";
    std::string printed = printInstruction(instruction, labels);
    if (instruction.line != 0 && std::exchange(line, instruction.line) != instruction.line)
      printed = formatv("{0,-84} // line {1}", printed, line);
    os << "  " << printed << '\n';
  }
  return text;
}

} // namespace weft::sass
