//===- Liveness.h - Where each virtual register holds a value that is still needed -===//
//
// This is liveness for one thread. Another thread's path cannot disturb it, since an instruction
// writes only the registers of the threads that run it.
//
//===----------------------------------------------------------------------===//
#pragma once

#include "Machine/Function.h"

#include "llvm/ADT/BitVector.h"

namespace weft::sass {

/// Visits the registers whose values `instruction` needs, the results that a guard keeps included.
void forEachNeeded(const Instruction &instruction, auto visit) {
  instruction.forEachRead(visit);
  unsigned word = 0;
  instruction.forEachWritten([&](Reg reg) {
    if (instruction.keptWords >> word++ & 1)
      visit(reg);
  });
}

/// The virtual registers that are live at the ends of each block, in increasing order.
struct Liveness {
  explicit Liveness(const MachineFunction &function);

  std::vector<std::vector<Reg>> in, out;
};

/// Instruction `i` of the whole function reads at point `2 i` and writes at `2 i + 1`.
struct Segment {
  uint32_t begin, end;
};
/// In order, and disjoint.
using LiveRange = llvm::SmallVector<Segment, 2>;

struct LiveRanges {
  explicit LiveRanges(const MachineFunction &function);

  LiveRange &operator[](Reg reg) { return ranges[reg - firstVirtual]; }
  const LiveRange &operator[](Reg reg) const { return ranges[reg - firstVirtual]; }

  std::vector<LiveRange> ranges;
  /// The point of each call at which only what lives across it is live, and its callee.
  std::vector<std::pair<uint32_t, const MachineFunction *>> calls;
  uint32_t points = 0;
};

/// The most words that are live at once.
unsigned measurePressure(const MachineFunction &function);

} // namespace weft::sass
