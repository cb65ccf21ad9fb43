//===- ListOpcodes.cpp - Print a listing with every opcode in every form --===//
//
// Usage: weft-list-opcodes 90. The harness assembles the result and has nvdisasm read it back.
//
//===----------------------------------------------------------------------===//

#include "Isa/Hazards.h"
#include "Isa/Listing.h"

using namespace weft::sass;

namespace {

/// Every operand that the slot takes, of those that are tried. Each field gets its own value.
std::vector<Operand> samplesFor(const Architecture &architecture, const Slot &slot,
                                unsigned position) {
  std::vector<Operand> plain = {
      {.width = slot.width,
       .value = 132 + 20 * position,
       .offsetBytes = slot.kind == Slot::Address ? -0x730 : 0},
      Operand::predicate(firstPredicate + 1 + position),
      {.kind = Operand::Uniform, .width = slot.width, .value = firstUniform + 42},
      Operand::constant(0x1238, slot.width)};
  if (slot.kind == Slot::SpecialRegister)
    for (const SpecialRegister &special : specialRegisters())
      plain.push_back(Operand::immediate(special.number));
  else if (slot.kind >= Slot::B && slot.kind <= Slot::BOrC)
    plain.push_back(Operand::immediate(0xc0490fdb));
  else
    plain.push_back(
        Operand::immediate(slot.kind == Slot::Target ? 1 : 0xad & ((1 << slot.width) - 1)));

  std::vector<Operand> samples;
  for (Operand operand : plain)
    for (unsigned modifiers = 0; modifiers < 4; ++modifiers) {
      operand.negated = modifiers & 1;
      operand.absolute = modifiers & 2;
      if (accepts(architecture, slot, operand))
        samples.push_back(operand);
    }
  return samples;
}

} // namespace

int main(int argc, char **argv) {
  unsigned sm = 0;
  if (argc != 2 || llvm::StringRef(argv[1]).getAsInteger(10, sm) || !findArchitecture(sm))
    return 1;
  const Architecture *architecture = findArchitecture(sm);
  InstructionSet set(*architecture);
  Kernel kernel;
  kernel.name = "everything";
  const Control cautious{.stallCycles = Control::maxStall, .yields = true, .waitMask = 1};
  auto add = [&](Instruction instruction) {
    instruction.control = cautious;
    if (needsScoreboard(*architecture, *instruction.opcode))
      (instruction.results().empty() && !instruction.is("LDGDEPBAR")
           ? instruction.control.readScoreboard
           : instruction.control.writeScoreboard) = 0;
    kernel.code.push_back(instruction);
    if (horizonCycles(*architecture, instruction) > Control::maxStall)
      kernel.code.push_back({.opcode = &set.get("NOP", 0), .operands = {}, .control = cautious});
  };

  for (const Opcode &opcode : set.all()) {
    Instruction usual{.opcode = &opcode, .operands = {}};
    for (auto [position, slot] : enumerate(opcode.slots))
      usual.operands.push_back(samplesFor(*architecture, slot, position).front());
    // The uniform unit has predicates of its own, which Weft does not use.
    if (opcode.unit != Unit::Uniform)
      usual.guard = -Operand::predicate(firstPredicate);
    add(usual);
    for (auto [position, slot] : enumerate(opcode.slots))
      for (const Operand &sample : samplesFor(*architecture, slot, position)) {
        Instruction varied = usual;
        varied.operands[position] = sample;
        if (sample != usual.operands[position])
          add(varied);
      }
  }
  add({.opcode = &set.get("EXIT", 0), .operands = {}});
  llvm::outs() << printListing(*architecture, kernel);
}
