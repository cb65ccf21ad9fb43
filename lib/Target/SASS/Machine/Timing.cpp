//===- Timing.cpp - How long instructions usually take --------------------===//
//
// These figures guide scheduling and estimates. Unlike those of Isa/Hazards.cpp, a wrong one costs
// only speed.
//
//===----------------------------------------------------------------------===//

#include "Isa/Hazards.h"
#include "Machine/Passes.h"

using namespace llvm;

namespace weft::sass {

unsigned expectedLatencyCycles(const Architecture &architecture, const Instruction &instruction) {
  switch (instruction.opcode->unit) {
  case Unit::Transcendental:
    return 20;
  case Unit::Special:
  case Unit::Shared:
    return 30;
  case Unit::Global:
    return 500;
  default:
    return horizonCycles(architecture, instruction);
  }
}

unsigned issueCycles(Unit unit) {
  switch (unit) {
  case Unit::Fma:
    return 1;
  case Unit::Transcendental:
  case Unit::Shared:
  case Unit::Global:
    return 4;
  case Unit::Tensor:
    return 16;
  default:
    return 2;
  }
}

uint64_t estimateCycles(const Architecture &architecture, const Kernel &kernel) {
  uint64_t now = 0;
  std::array<uint64_t, Control::noScoreboard + 1> clearAt = {};
  for (const Instruction &instruction : kernel.code) {
    const Control &control = instruction.control;
    for (unsigned scoreboard = 0; scoreboard < scoreboardCount; ++scoreboard)
      if (control.waitMask >> scoreboard & 1)
        now = std::max(now, clearAt[scoreboard]);
    clearAt[control.writeScoreboard] = std::max(
        clearAt[control.writeScoreboard], now + expectedLatencyCycles(architecture, instruction));
    now += control.stallCycles;
  }
  return now;
}

} // namespace weft::sass
