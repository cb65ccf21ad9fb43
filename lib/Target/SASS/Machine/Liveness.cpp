//===- Liveness.cpp - Where each virtual register holds a value that is still needed -===//
//
// Each register is followed back from its uses to its definitions, which takes time in proportion
// to the result.
//
//===----------------------------------------------------------------------===//

#include "Machine/Liveness.h"

using namespace llvm;

namespace weft::sass {

Liveness::Liveness(const MachineFunction &function)
    : in(function.blocks.size()), out(function.blocks.size()) {
  // For each register, the blocks that write it, and those that need it before they do.
  std::vector<SmallVector<unsigned, 1>> writers(function.endOfRegisters()), users(writers.size());
  for (auto [index, block] : enumerate(function.blocks)) {
    auto hasBlock = [&](ArrayRef<unsigned> list) { return !list.empty() && list.back() == index; };
    for (const Instruction &instruction : block.code) {
      forEachNeeded(instruction, [&](Reg reg) {
        if (!hasBlock(writers[reg]) && !hasBlock(users[reg]))
          users[reg].push_back(index);
      });
      instruction.forEachWritten([&](Reg reg) {
        if (!hasBlock(writers[reg]))
          writers[reg].push_back(index);
      });
    }
  }

  auto predecessors = function.findPredecessors();
  for (Reg reg = firstVirtual; reg < function.endOfRegisters(); ++reg) {
    auto add = [&](std::vector<Reg> &set) {
      bool isNew = set.empty() || set.back() != reg;
      if (isNew)
        set.push_back(reg);
      return isNew;
    };
    for (auto &pending = users[reg]; !pending.empty();)
      if (unsigned block = pending.pop_back_val(); add(in[block]))
        for (unsigned predecessor : predecessors[block])
          if (add(out[predecessor]) && !binary_search(writers[reg], predecessor))
            pending.push_back(predecessor);
  }
}

LiveRanges::LiveRanges(const MachineFunction &function)
    : ranges(function.endOfRegisters() - firstVirtual) {
  Liveness liveness(function);
  auto extend = [&](Reg reg, uint32_t end) {
    if (reg >= firstVirtual)
      (*this)[reg].back().end = end;
  };
  auto start = [&](Reg reg, uint32_t point) {
    if (reg < firstVirtual)
      return;
    LiveRange &range = (*this)[reg];
    if (range.empty() || range.back().end < point)
      range.push_back({point, point});
    range.back().end = point + 1;
  };
  for (auto [index, block] : enumerate(function.blocks)) {
    // A block starts with points of its own, so that an empty one has some.
    for (Reg reg : liveness.in[index])
      start(reg, points);
    points += 2;
    for (const Instruction &instruction : block.code) {
      forEachNeeded(instruction, [&](Reg reg) { extend(reg, points + 1); });
      instruction.forEachWritten([&](Reg reg) { start(reg, points + 1); });
      if (const MachineFunction *callee = function.calleeOf(instruction))
        calls.emplace_back(points + 1, callee);
      points += 2;
    }
    for (Reg reg : liveness.out[index])
      extend(reg, points);
  }
}

unsigned measurePressure(const MachineFunction &function) {
  LiveRanges ranges(function);
  std::vector<int> changes(ranges.points + 1);
  for (Reg reg = firstVirtual; reg < function.endOfRegisters(); ++reg)
    if (!function.tupleOf(reg).isPredicate)
      for (auto [begin, end] : ranges[reg]) {
        ++changes[begin];
        --changes[end];
      }
  for (auto [point, callee] : ranges.calls) {
    changes[point] += static_cast<int>(callee->footprint.registers);
    changes[point + 1] -= static_cast<int>(callee->footprint.registers);
  }
  int pressure = 0, highest = 0;
  for (int change : changes)
    highest = std::max(highest, pressure += change);
  return highest;
}

} // namespace weft::sass
