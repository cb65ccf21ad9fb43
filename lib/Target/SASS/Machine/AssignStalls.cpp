//===- AssignStalls.cpp - Keep dependent instructions far enough apart ----===//
//
// Each instruction gets the least stall count that lets the next one issue safely. A branch stalls
// until everything before it is complete, so that its target needs no knowledge of where it was
// reached from, and nor do the threads of another path. Assumes that scoreboards are assigned.
//
//===----------------------------------------------------------------------===//

#include "Isa/Hazards.h"
#include "Machine/Passes.h"

using namespace llvm;

namespace weft::sass {
namespace {

/// From this stall count on, another warp may as well have the scheduler.
constexpr unsigned yieldingStallCycles = 3;

class Staller {
public:
  Staller(const InstructionSet &set, bool isCautious) : set(set), isCautious(isCautious) {}

  /// Returns the instruction's new index.
  uint32_t append(Instruction instruction) {
    unsigned own = minStallCycles(*instruction.opcode);
    if (isCautious && own != 0)
      own = Control::maxStall;
    int missing = 0, elapsed = 0, unfinished = 0;
    for (const Instruction &earlier : reverse(code)) {
      elapsed += std::max<int>(earlier.control.stallCycles, 1);
      int remaining = static_cast<int>(horizonCycles(set.architecture, earlier)) - elapsed;
      unfinished = std::max(unfinished, remaining);
      if (remaining > missing)
        missing = std::max(
            missing,
            static_cast<int>(distanceCycles(set.architecture, earlier, instruction)) - elapsed);
      if (elapsed >= static_cast<int>(maxDistanceCycles))
        break;
    }
    if (instruction.opcode->unit == Unit::Branch) {
      missing = std::max(missing, unfinished - static_cast<int>(Control::maxStall));
      own = std::max(static_cast<int>(own), unfinished - missing);
    }
    delay(missing);
    instruction.control.stallCycles = own;
    code.push_back(std::move(instruction));
    return code.size() - 1;
  }

  std::vector<Instruction> code;

private:
  void delay(unsigned cycles) {
    while (cycles != 0) {
      uint8_t &stall = code.back().control.stallCycles;
      unsigned added = stall == 0 ? 0 : std::min(cycles, Control::maxStall - stall);
      stall += added;
      cycles -= added;
      if (cycles != 0) {
        code.push_back({.opcode = &set.get("NOP", 0), .operands = {}});
        --cycles;
      }
    }
  }

  const InstructionSet &set;
  const bool isCautious;
};

void setHints(MutableArrayRef<Instruction> code) {
  for (auto [index, instruction] : enumerate(code)) {
    Control &control = instruction.control;
    bool isArithmetic = instruction.opcode->unit < Unit::Transcendental;
    control.yields = control.stallCycles == 0 ||
                     control.stallCycles > Control::maxStallWithoutYield ||
                     (isArithmetic && control.stallCycles >= yieldingStallCycles);
    if (!control.yields && index + 1 < code.size())
      for (auto [position, operand] : enumerate(instruction.operands))
        operand.reused = canReuse(instruction, position, code[index + 1]);
  }
}

} // namespace

void assignStalls(const InstructionSet &set, Kernel &kernel, bool isCautious) {
  Staller staller(set, isCautious);
  std::vector<uint32_t> newIndices;
  newIndices.reserve(kernel.code.size());
  for (Instruction &instruction : kernel.code)
    newIndices.push_back(staller.append(std::move(instruction)));
  kernel.code = std::move(staller.code);
  for (Instruction &instruction : kernel.code)
    if (std::optional<uint32_t> target = targetOf(instruction))
      instruction.operands.back().value = newIndices[*target];
  setHints(kernel.code);
}

} // namespace weft::sass
