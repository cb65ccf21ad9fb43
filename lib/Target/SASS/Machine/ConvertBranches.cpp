//===- ConvertBranches.cpp - Turn short branches into guards --------------===//
//
//   Before:  @P0 BRA else;  LDG R0, [R2];  BRA join;  else: MOV R0, RZ;  join:
//   After:   MOV R0, RZ;  @!P0 LDG R0, [R2]
//
// This saves the branch and the barrier that would bring the warp together again, and it lets the
// scheduler overlap loads from several conditions. It runs after coalescing, which is more exact
// on real branches.
//
//===----------------------------------------------------------------------===//

#include "Machine/Liveness.h"
#include "Machine/Passes.h"

using namespace llvm;

namespace weft::sass {
namespace {

/// Both arms together. A branch that a warp takes as one costs less, and so pays sooner.
constexpr size_t maxDivergentInstructions = 20, maxUniformInstructions = 10;

class Converter {
public:
  explicit Converter(MachineFunction &function)
      : blocks(function.blocks), liveness(function), entries(blocks.size()) {
    for (const Block &block : blocks)
      for (unsigned successor : block.successors)
        ++entries[successor];
  }

  /// Later blocks come first, so that an arm is already as simple as it gets.
  void run() {
    for (unsigned head = blocks.size(); head-- > 0;) {
      convert(blocks[head]);
      absorbSuccessor(blocks[head]);
    }
  }

private:
  /// Whether the threads that skip an arm must not run this instruction of it. `bypassing` is what
  /// they still need.
  static bool needsGuard(const Instruction &instruction, ArrayRef<Reg> bypassing) {
    bool isNeeded = is_contained({Unit::Global, Unit::Shared}, instruction.opcode->unit);
    instruction.forEachWritten([&](Reg reg) { isNeeded |= binary_search(bypassing, reg); });
    return isNeeded;
  }

  bool canGuard(const Block &head, unsigned index, unsigned other) const {
    const Block &arm = blocks[index];
    if (entries[index] != 1 || arm.successors.size() != 1 || arm.loop != head.loop ||
        (arm.isRare && !head.isRare) || arm.isConvergent())
      return false;
    const Operand &condition = head.code.back().guard;
    return none_of(arm.code, [&](const Instruction &instruction) {
      if (instruction.opcode->unit == Unit::Branch)
        return true;
      if (instruction.isGuarded() && (needsGuard(instruction, liveness.in[other]) ||
                                      needsGuard(instruction, liveness.in[arm.successors[0]])))
        return true;
      return any_of(instruction.results(),
                    [&](auto &result) { return result.overlaps(condition); });
    });
  }

  void appendGuarded(Block &head, unsigned arm, Operand guard, ArrayRef<Reg> bypassing) {
    for (Instruction &instruction : blocks[arm].code) {
      if (needsGuard(instruction, bypassing)) {
        instruction.guard = guard;
        unsigned word = 0;
        instruction.forEachWritten(
            [&](Reg reg) { instruction.keptWords |= binary_search(bypassing, reg) << word++; });
      }
      head.code.push_back(std::move(instruction));
    }
    blocks[arm] = {};
  }

  void convert(Block &head) {
    if (!head.branches())
      return;
    unsigned first = head.successors[0], second = head.successors[1];
    if (!canGuard(head, first, second) || !canGuard(head, second, first) ||
        blocks[first].successors != blocks[second].successors ||
        blocks[first].code.size() + blocks[second].code.size() >
            (head.isDivergent ? maxDivergentInstructions : maxUniformInstructions))
      return;

    // Threads that have nothing more to do are better ended at once.
    const Block &after = blocks[blocks[first].successors[0]];
    if (after.code.empty() && after.successors.empty() &&
        (blocks[first].code.empty() || blocks[second].code.empty()))
      return;

    Operand guard = head.code.back().guard;
    head.code.pop_back();
    head.successors = blocks[first].successors;
    head.isDivergent = false;
    unsigned join = head.successors[0];
    --entries[join];
    // The arm that is likelier to load goes last, so that nothing waits to overwrite its result.
    if (blocks[first].code.size() > blocks[second].code.size() ||
        (blocks[first].code.size() == blocks[second].code.size() && !guard.negated)) {
      std::swap(first, second);
      guard = -guard;
    }
    appendGuarded(head, first, guard, liveness.in[second]);
    appendGuarded(head, second, -guard, liveness.in[join]);
  }

  void absorbSuccessor(Block &head) {
    if (head.successors.size() != 1 || entries[head.successors[0]] != 1)
      return;
    Block &next = blocks[head.successors[0]];
    if (next.loop != head.loop)
      return;
    std::ranges::move(next.code, std::back_inserter(head.code));
    head.successors = next.successors;
    head.isDivergent = next.isDivergent;
    next = {};
  }

  std::vector<Block> &blocks;
  /// Only the sets at the starts of blocks stay true.
  const Liveness liveness;
  /// How many edges lead to each block.
  std::vector<unsigned> entries;
};

} // namespace

void convertBranches(MachineFunction &function) {
  Converter(function).run();
  function.dropUnreachedBlocks();
}

} // namespace weft::sass
