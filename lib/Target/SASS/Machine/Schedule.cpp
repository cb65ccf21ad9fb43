//===- Schedule.cpp - Order each block's instructions to hide latency -----===//
//
// A list scheduler that works forwards and takes, of the instructions that could issue soonest, the
// one with the longest path to the block's end.
//
// Left alone it would start every load at once. So it keeps, for each instruction that is still to
// come, the pressure there if the rest ran in its original order. An instruction may jump the queue
// only if that stays within the limit at all that it passes. The first in the queue is always
// allowed, so the pressure never exceeds the larger of the limit and what it was.
//
//===----------------------------------------------------------------------===//

#include "Isa/Hazards.h"
#include "Machine/Dependences.h"
#include "Machine/Liveness.h"
#include "Machine/Passes.h"

using namespace llvm;

namespace weft::sass {
namespace {

class Scheduler {
public:
  Scheduler(const Architecture &architecture, Block &block, Graph graph, Pressure limit)
      : block(block), nodes(std::move(graph.nodes)), values(std::move(graph.values)), limit(limit) {
    for (unsigned index = nodes.size(); index-- > 0;) {
      Node &node = nodes[index];
      // A result that only later blocks use should still be on its way early.
      if (!block.code[index].results().empty())
        node.height = expectedLatencyCycles(architecture, block.code[index]);
      for (auto [to, cycles] : node.successors)
        node.height = std::max(node.height, cycles + nodes[to].height);
    }
  }

  void run() {
    const unsigned count = block.code.size() - block.branches();
    std::vector<Instruction> ordered;
    for (unsigned next = 0; ordered.size() < count;) {
      while (next < count && (queue.empty() || next - queue.front() < window))
        queue.push_back(next++);
      size_t place = choose();
      unsigned index = queue[place];
      issue(place);
      ordered.push_back(std::move(block.code[index]));
    }
    std::ranges::move(ordered, block.code.begin());
  }

private:
  unsigned startCycle(unsigned index) const {
    return std::max({now, nodes[index].earliestCycle,
                     unitFreeAt[to_underlying(block.code[index].opcode->unit)]});
  }

  bool fits(unsigned index, Pressure passed) const {
    Pressure growth = nodes[index].written;
    for (unsigned id : nodes[index].usedValues)
      growth[values[id].isPredicate] -= values[id].users.size() == 1 && !values[id].isLiveOut;
    return all_of(seq(2), [&](int file) {
      return growth[file] <= 0 || passed[file] + growth[file] <= limit[file];
    });
  }

  size_t choose() const {
    size_t best = 0;
    unsigned bestStart = startCycle(queue[0]);
    Pressure passed = {};
    for (auto [place, index] : enumerate(queue)) {
      const Node &node = nodes[index];
      passed = {std::max(passed[0], node.pressure[0]), std::max(passed[1], node.pressure[1])};
      if (node.waitingFor != 0)
        continue;
      unsigned start = startCycle(index);
      bool isBetter =
          start < bestStart || (start == bestStart && node.height > nodes[queue[best]].height);
      if (isBetter && fits(index, passed)) {
        best = place;
        bestStart = start;
      }
    }
    return best;
  }

  void issue(size_t place) {
    unsigned index = queue[place];
    const Node &node = nodes[index];
    Unit unit = block.code[index].opcode->unit;
    unsigned start = startCycle(index);
    now = start + 1;
    unitFreeAt[to_underlying(unit)] = start + issueCycles(unit);
    for (auto [to, cycles] : node.successors) {
      --nodes[to].waitingFor;
      nodes[to].earliestCycle = std::max(nodes[to].earliestCycle, start + cycles);
    }

    // Its results now live through what it passed, and its sources may no longer.
    ArrayRef passed = ArrayRef(queue).take_front(place);
    for (unsigned other : passed)
      for (int file : seq(2))
        nodes[other].pressure[file] += node.written[file];
    for (unsigned id : node.usedValues) {
      RegisterValue &value = values[id];
      value.users.erase(find(value.users, index));
      if (value.isLiveOut)
        continue;
      for (unsigned other : reverse(passed)) {
        if (!value.users.empty() && other <= value.users.back())
          break;
        --nodes[other].pressure[value.isPredicate];
      }
    }
    queue.erase(queue.begin() + place);
  }

  Block &block;
  std::vector<Node> nodes;
  std::vector<RegisterValue> values;
  const Pressure limit;
  /// The window's instructions that are still to be scheduled, in their original order.
  std::vector<unsigned> queue;
  unsigned now = 0;
  std::array<unsigned, to_underlying(Unit::Fence) + 1> unitFreeAt = {};
};

/// Takes the instructions that nothing depends on in turn, each after all that it still needs.
std::vector<Instruction> orderOnDemand(const Graph &graph, ArrayRef<Instruction> code) {
  std::vector<unsigned> deadlines(code.size());
  for (unsigned index = code.size(); index-- > 0;) {
    deadlines[index] = graph.nodes[index].successors.empty() ? index : none;
    for (Node::Edge edge : graph.nodes[index].successors)
      deadlines[index] = std::min(deadlines[index], deadlines[edge.to]);
  }
  auto order = to_vector(seq<unsigned>(code.size()));
  std::ranges::sort(order, {}, [&](unsigned index) { return std::pair(deadlines[index], index); });
  std::vector<Instruction> ordered;
  ordered.reserve(code.size());
  for (unsigned index : order)
    ordered.push_back(code[index]);
  return ordered;
}

/// Loads under different guards can overlap only if those are all live. The predicates that merely
/// pass through the block are better spilled than that.
int predicateLimit(const MachineFunction &function, const Block &block, ArrayRef<Reg> liveIn,
                   ArrayRef<Reg> liveOut) {
  int limit = predicateCount - 1;
  if (count_if(block.code, [](const Instruction &each) {
        return each.isGuarded() && each.opcode->unit == Unit::Global && each.writes();
      }) > 1)
    limit += static_cast<int>(count_if(liveIn, [&](Reg reg) {
      return function.tupleOf(reg).isPredicate && binary_search(liveOut, reg);
    }));
  return limit;
}

} // namespace

void lowerPressure(MachineFunction &function, unsigned aim) {
  // All edges take time that grows with the square of this.
  constexpr unsigned longestBlock = 2000;
  Liveness liveness(function);
  for (auto [block, in, out] : zip_equal(function.blocks, liveness.in, liveness.out)) {
    if (block.code.size() > longestBlock)
      continue;
    Graph graph(function, block.code, in, out, longestBlock);
    Pressure before = graph.peak();
    if (before[0] <= static_cast<int>(aim))
      continue;
    std::vector<Instruction> code = orderOnDemand(graph, block.code);
    Pressure after = Graph(function, code, in, out).peak();
    if (after[0] < before[0] && after[1] <= std::max<int>(before[1], predicateCount))
      block.code = std::move(code);
  }
}

void schedule(MachineFunction &function, unsigned maxPressure, bool keepsLoadsWhole) {
  Liveness liveness(function);
  for (auto [block, in, out] : zip_equal(function.blocks, liveness.in, liveness.out)) {
    Graph graph(function, block.code, in, out);
    if (keepsLoadsWhole)
      graph.keepLoadsWhole();
    Scheduler(function.set.architecture, block, std::move(graph),
              {static_cast<int>(maxPressure), predicateLimit(function, block, in, out)})
        .run();
  }
}

} // namespace weft::sass
