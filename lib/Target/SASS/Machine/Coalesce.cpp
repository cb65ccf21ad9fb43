//===- Coalesce.cpp - Remove copies by giving both sides one register -----===//
//
// Selection copies values into phis and into tuples. Two tuples can be merged if the narrower fits
// into the wider at an aligned place, and no two words that come together are live at once. Copies
// that run most often go first.
//
//===----------------------------------------------------------------------===//

#include "Machine/Liveness.h"
#include "Machine/Passes.h"

#include <numeric>

using namespace llvm;

namespace weft::sass {
namespace {

bool overlap(const LiveRange &first, const LiveRange &second) {
  const Segment *a = first.begin(), *b = second.begin();
  while (a != first.end() && b != second.end()) {
    if (a->begin < b->end && b->begin < a->end)
      return true;
    ++(a->end <= b->end ? a : b);
  }
  return false;
}

class Coalescer {
public:
  explicit Coalescer(MachineFunction &function)
      : function(function), ranges(function), mergedInto(function.endOfRegisters()),
        writeFrequencies(function.endOfRegisters()) {
    for (const Block &block : function.blocks)
      for (const Instruction &instruction : block.code)
        instruction.forEachWritten([&](Reg reg) {
          writeFrequencies[reg] = std::max(writeFrequencies[reg], block.frequency());
        });
    std::iota(mergedInto.begin(), mergedInto.end(), 0);
  }

  Reg find(Reg reg) {
    while (mergedInto[reg] != reg)
      reg = mergedInto[reg] = mergedInto[mergedInto[reg]];
    return reg;
  }

  void tryMerge(Reg kept, Reg merged) {
    kept = find(kept);
    merged = find(merged);
    if (function.tupleOf(kept).width < function.tupleOf(merged).width)
      std::swap(kept, merged);
    const Tuple &wide = function.tupleOf(kept), &narrow = function.tupleOf(merged);
    if (wide.first == narrow.first || (kept - wide.first) % narrow.width != merged - narrow.first)
      return;
    Reg place = kept - (merged - narrow.first);
    for (unsigned word = 0; word < narrow.width; ++word)
      if (overlap(ranges[place + word], ranges[narrow.first + word]))
        return;
    for (unsigned word = 0; word < narrow.width; ++word) {
      LiveRange both;
      std::ranges::merge(ranges[place + word], ranges[narrow.first + word],
                         std::back_inserter(both), {}, &Segment::begin, &Segment::begin);
      ranges[place + word] = std::move(both);
      mergedInto[narrow.first + word] = place + word;
      writeFrequencies[place + word] =
          std::max(writeFrequencies[place + word], writeFrequencies[narrow.first + word]);
    }
  }

  /// Whether the register carries a value around a loop or past a join, with a gap in its life.
  bool isCarried(Reg reg) { return ranges[find(reg)].size() > 1; }

  /// Of the most frequent instruction that writes it.
  float writeFrequency(Reg reg) { return writeFrequencies[find(reg)]; }

private:
  MachineFunction &function;
  LiveRanges ranges;
  std::vector<Reg> mergedInto;
  std::vector<float> writeFrequencies;
};

} // namespace

void coalesce(MachineFunction &function) {
  struct Copy {
    Reg to, from;
    float frequency;
  };
  std::vector<Copy> copies;
  for (const Block &block : function.blocks)
    for (const Instruction &instruction : block.code)
      if (const Operand *source = copiedOperand(instruction); source && source->isVirtual())
        copies.push_back({instruction.operands[0].value, source->value, block.frequency()});
  std::ranges::sort(
      copies, {}, [](const Copy &copy) { return std::tuple(-copy.frequency, copy.to, copy.from); });

  // A sum that a loop builds should not be bound to the place that a store after the loop gives it.
  Coalescer coalescer(function);
  auto widthOf = [&](Reg reg) { return function.tupleOf(coalescer.find(reg)).width; };
  for (const Copy &copy : copies)
    if (widthOf(copy.to) <= widthOf(copy.from) ||
        coalescer.writeFrequency(copy.from) <= copy.frequency)
      coalescer.tryMerge(copy.to, copy.from);

  // Such a sum also stays in one register throughout, which leaves the others in whole pieces.
  for (const Block &block : function.blocks)
    for (const Instruction &instruction : block.code)
      if (instruction.is("FFMA") || instruction.is("DFMA") ||
          instruction.opcode->unit == Unit::Tensor)
        if (const Operand &sum = instruction.operands.back();
            block.loop && sum.isVirtual() && coalescer.isCarried(sum.value))
          coalescer.tryMerge(sum.value, instruction.operands[0].value);
  function.renameRegisters([&](Reg reg) { return coalescer.find(reg); });
}

} // namespace weft::sass
