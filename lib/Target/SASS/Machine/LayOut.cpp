//===- LayOut.cpp - Put the blocks in a row, and join them with branches --===//
//
// Blocks keep their order, but for the rare ones, which go last. Empty blocks are skipped, and a
// branch to the end of the thread becomes an `EXIT`. The kernel comes first, and then its callees.
//
//===----------------------------------------------------------------------===//

#include "Machine/Passes.h"

using namespace llvm;

namespace weft::sass {
namespace {

constexpr unsigned threadEnd = ~0U;

/// The first block with an instruction on the way from `index`.
unsigned skipEmpty(ArrayRef<Block> blocks, unsigned index) {
  // A loop of empty blocks has no such block, and stays a loop.
  for (size_t step = 0; step < blocks.size() && blocks[index].code.empty(); ++step) {
    if (blocks[index].successors.empty())
      return threadEnd;
    index = blocks[index].successors[0];
  }
  return index;
}

/// Leaves the targets of calls and returns as they are.
void appendFunction(MachineFunction &function, std::vector<Instruction> &code) {
  std::vector<Block> &blocks = function.blocks;
  std::vector<bool> isTarget(blocks.size());
  isTarget[0] = true;
  std::vector<SmallVector<unsigned, 2>> targets(blocks.size());
  for (auto [block, next] : zip_equal(blocks, targets)) {
    for (unsigned successor : block.successors)
      if (next.emplace_back(skipEmpty(blocks, successor)) != threadEnd)
        isTarget[next.back()] = true;
    if (next.empty())
      next.push_back(threadEnd);
  }
  auto order = to_vector(seq<unsigned>(blocks.size()));
  erase_if(order, [&](unsigned index) { return !isTarget[index]; });
  std::ranges::sort(order, {},
                    [&](unsigned index) { return std::pair(blocks[index].isRare, index); });

  const size_t first = code.size();
  std::vector<uint32_t> starts(blocks.size());
  auto jump = [&](unsigned target, Operand guard) {
    code.push_back(target == threadEnd ? function.make("EXIT", {})
                                       : function.make("BRA", Operand::immediate(target)));
    code.back().guard = guard;
  };
  for (auto [place, index] : enumerate(order)) {
    Block &block = blocks[index];
    auto follows = [&](unsigned target) {
      return place + 1 < order.size() && order[place + 1] == target;
    };
    starts[index] = code.size();
    std::move(block.code.begin(), block.end(), std::back_inserter(code));
    SmallVector<unsigned, 2> &next = targets[index];
    if (block.branches()) {
      Operand guard = block.code.back().guard;
      if (follows(next[0]) || (!follows(next[1]) && next[1] <= index)) {
        std::swap(next[0], next[1]);
        guard = -guard;
      }
      jump(next[0], guard);
    }
    bool hasReturned = code.size() > starts[index] && code.back().isReturn();
    if (!follows(next.back()) && !hasReturned)
      jump(next.back(), Operand::always());
  }

  // A `BSSY` names the instruction after its `BSYNC`.
  for (Instruction &instruction : drop_begin(code, first))
    if (instruction.is("BRA") || instruction.is("BSSY"))
      instruction.operands.back().value = starts[*targetOf(instruction)] + instruction.is("BSSY");
}

} // namespace

void layOut(Program &program) {
  std::vector<Instruction> &code = program.kernel.code;
  std::vector<uint32_t> starts;
  for (MachineFunction &function : reverse(program.functions)) {
    starts.insert(starts.begin(), code.size());
    appendFunction(function, code);
  }
  for (size_t index = 0; index < code.size(); ++index)
    if (code[index].isCall()) {
      code[index].operands.back().value = starts[*targetOf(code[index])];
      code[index - 1].operands.back().value = index + 1;
    }
}

} // namespace weft::sass
