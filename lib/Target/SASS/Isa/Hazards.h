//===- Hazards.h - What the control codes have to guarantee ---------------===//
//
// The hardware checks no dependence between instructions. Those with a fixed latency are kept apart
// by stall counts, and the others by scoreboards.
//
// At a `BSYNC`, and wherever threads give way, the warp may go on with those of another path. If
// that writes a register that a load of the first path has yet to fill, its own value is lost,
// although the lanes differ. So what was started after the paths parted has to be complete by then.
//
//===----------------------------------------------------------------------===//
#pragma once

#include "Isa/Instruction.h"

namespace weft::sass {

/// No two instructions need to be further apart than this.
constexpr unsigned maxDistanceCycles = 25;
/// A scoreboard can be waited on this long after the instruction that sets it.
constexpr unsigned scoreboardDelayCycles = 2;

/// Whether the instruction reads and writes its registers at times that only a scoreboard tells.
bool needsScoreboard(const Architecture &architecture, const Opcode &opcode);

/// The least stall count, whatever comes next.
unsigned minStallCycles(const Opcode &opcode);

/// The cycles that stall counts must put between the issue of `first` and of `second`.
unsigned distanceCycles(const Architecture &architecture, const Instruction &first,
                        const Instruction &second);

/// No later instruction needs to be further from this one.
unsigned horizonCycles(const Architecture &architecture, const Instruction &instruction);

/// Whether `next` can take operand number `position` of `instruction` from the reuse cache.
bool canReuse(const Instruction &instruction, size_t position, const Instruction &next);

struct Hazard {
  /// The index of the instruction whose control code is at fault.
  size_t at;
  std::string message;
  /// The instruction that it conflicts with.
  std::optional<size_t> other = {};
};

/// Checks a kernel's control codes on every path, and returns the first fault.
std::optional<Hazard> findHazard(const Architecture &architecture, const Kernel &kernel);

} // namespace weft::sass
