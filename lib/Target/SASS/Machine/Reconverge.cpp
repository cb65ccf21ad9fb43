//===- Reconverge.cpp - Bring a warp together again where its paths meet --===//
//
// Weft's warp operations act on whichever threads run them together, so threads must wait for each
// other at every join, as they would in lockstep, and not only at post-dominators.
//
// A join is a block with several predecessors, or a loop's exit. Its region is the blocks from its
// dominator up to it. Threads enlist in a barrier (BSSY) at the end of the dominator, and wait for
// each other (BSYNC) at the join. Those that leave the region another way withdraw (BREAK), and so
// does a thread that ends. This needs only that loops are reducible and have one latch.
//
//===----------------------------------------------------------------------===//

#include "Machine/Passes.h"

#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/SetVector.h"

using namespace llvm;

namespace weft::sass {
namespace {

struct Region {
  unsigned start, join;
  /// Without the join.
  SmallVector<unsigned> blocks;
};

class Reconverger {
public:
  explicit Reconverger(MachineFunction &function)
      : function(function), blocks(function.blocks), predecessors(function.findPredecessors()),
        dominators(blocks.size()), barriersAt(blocks.size()), breaks(blocks.size()) {
    for (unsigned index = 1; index < blocks.size(); ++index) {
      unsigned common = predecessors[index].front();
      for (unsigned other : predecessors[index])
        while (other < index && other != common)
          (other > common ? other : common) = dominators[std::max(other, common)];
      dominators[index] = common;
    }
    for (auto [block, barriers] : zip_equal(blocks, barriersAt))
      for (const Instruction &instruction : block.code)
        if (const MachineFunction *callee = function.calleeOf(instruction))
          barriers |= callee->footprint.barriers;
  }

  Barriers run() {
    // Outer regions end later, and have the first claim to a barrier.
    bool isComplete = true;
    for (unsigned join = blocks.size(); join-- > 1;)
      if (std::optional<Region> region = findRegion(join))
        isComplete &= protect(*region);
    for (auto [block, pending] : zip_equal(blocks, breaks))
      block.code.insert(block.end(), pending.begin(), pending.end());
    return {claimed, isComplete};
  }

private:
  /// Whether a thread that gets here ends without another instruction.
  bool onlyExits(unsigned index) const {
    const Block &block = blocks[index];
    return block.code.empty() && (block.successors.empty() ||
                                  (block.successors[0] > index && onlyExits(block.successors[0])));
  }

  bool isInsideLoopsOf(unsigned index, unsigned other) const {
    return !blocks[other].loop || blocks[other].loop->contains(blocks[index].loop);
  }

  unsigned countForwardEdges(unsigned index) const {
    return count_if(predecessors[index], [&](unsigned predecessor) { return predecessor < index; });
  }

  bool isJoin(unsigned index) const {
    if (countForwardEdges(index) > 1)
      return true;
    // A loop's exit that only copies values on the way to a join can leave the waiting to that.
    const Block &block = blocks[index];
    bool leadsToJoin = block.successors.size() == 1 && countForwardEdges(block.successors[0]) > 1 &&
                       all_of(block.code, copiedOperand);
    return !isInsideLoopsOf(index, dominators[index]) && !leadsToJoin;
  }

  std::optional<Region> findRegion(unsigned join) const {
    if (onlyExits(join) || !isJoin(join))
      return std::nullopt;
    unsigned start = dominators[join];
    while (!isInsideLoopsOf(join, start))
      start = dominators[start];

    SmallSetVector<unsigned, 16> members;
    members.insert(start);
    for (unsigned predecessor : predecessors[join])
      if (predecessor < join)
        members.insert(predecessor);
    for (size_t next = 1; next < members.size(); ++next)
      members.insert_range(predecessors[members[next]]);
    bool diverges = any_of(members, [&](unsigned index) {
      return blocks[index].isDivergent &&
             none_of(blocks[index].successors, [&](unsigned to) { return onlyExits(to); });
    });
    return diverges ? std::optional(Region{start, join, to_vector_of<unsigned>(members)})
                    : std::nullopt;
  }

  /// A kernel takes barriers in turn, so that paths which run side by side seldom share one. A
  /// callee takes the lowest, and so leaves the most to its callers.
  std::optional<unsigned> claimBarrier(const Region &region) {
    unsigned used = 0;
    for (unsigned index : region.blocks)
      used |= barriersAt[index];
    if (!function.isKernel())
      nextBarrier = 0;
    for (unsigned attempt = 0; attempt < convergenceBarrierCount; ++attempt) {
      unsigned barrier = nextBarrier++ % convergenceBarrierCount;
      if (used >> barrier & 1)
        continue;
      for (unsigned index : region.blocks)
        barriersAt[index] |= 1 << barrier;
      claimed |= 1 << barrier;
      return barrier;
    }
    return std::nullopt;
  }

  bool protect(const Region &region) {
    std::optional<unsigned> number = claimBarrier(region);
    if (!number)
      return false;
    Operand barrier = Operand::immediate(*number);
    BitVector isInside(blocks.size());
    for (unsigned index : drop_begin(region.blocks))
      isInside.set(index);
    isInside.set(region.join);
    // Only one successor can lie outside, since the block leads to the join.
    for (unsigned index : region.blocks)
      for (auto [place, successor] : enumerate(blocks[index].successors))
        if (!isInside.test(successor) && !onlyExits(successor)) {
          const Operand &taken = blocks[index].code.back().guard;
          breaks[index].emplace_back(function.make("BREAK", barrier)).guard =
              place == 0 ? taken : -taken;
        }

    Block &start = blocks[region.start], &join = blocks[region.join];
    if (function.set.architecture.clearsConvergenceBarriers)
      start.code.insert(start.end(), function.make("BMOV.32.CLEAR", {Operand::zero(), barrier}));
    start.code.insert(start.end(),
                      function.make("BSSY", {barrier, Operand::immediate(region.join)}));
    join.code.insert(join.code.begin(), function.make("BSYNC", barrier));
    return true;
  }

  MachineFunction &function;
  std::vector<Block> &blocks;
  const std::vector<SmallVector<unsigned, 2>> predecessors;
  std::vector<unsigned> dominators;
  /// For each block, a mask of the barriers that its regions or callees use, and the withdrawals at
  /// its end.
  std::vector<unsigned> barriersAt;
  std::vector<std::vector<Instruction>> breaks;
  unsigned nextBarrier = 0, claimed = 0;
};

} // namespace

Barriers reconverge(MachineFunction &function) { return Reconverger(function).run(); }

} // namespace weft::sass
