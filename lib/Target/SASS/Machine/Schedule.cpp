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
#include "Machine/Liveness.h"
#include "Machine/Passes.h"

#include <set>

using namespace llvm;

namespace weft::sass {
namespace {

/// No instruction passes more than this many, which bounds the time that a long block takes.
constexpr unsigned window = 256;
constexpr unsigned none = ~0U;

/// Live words, and live predicates.
using Pressure = std::array<int, 2>;

/// What one register holds from one write to the next.
struct Value {
  bool isPredicate = false, isLiveOut = false;
  unsigned writer = none;
  /// Those not yet scheduled, in their original order.
  SmallVector<unsigned, 2> users = {};
};

struct Node {
  struct Edge {
    unsigned to, cycles;
  };
  SmallVector<Edge, 4> successors;
  SmallVector<unsigned, 4> usedValues;
  unsigned waitingFor = 0, earliestCycle = 0, height = 0;
  /// Of its results; and of all that is live just before it.
  Pressure written = {}, pressure = {};
};

bool mustStayInOrder(const Instruction &first, const Instruction &second, bool haveOneBase) {
  const Access &a = first.access, &b = second.access;
  if (a.effect == Access::Ordered || b.effect == Access::Ordered)
    return true;
  if ((a.effect == Access::Read && b.effect == Access::Read) || !(a.regions & b.regions))
    return false;
  if (!haveOneBase || a.sizeBytes == Access::anySize || b.sizeBytes == Access::anySize)
    return true;
  int32_t distance = second.sources()[0].offsetBytes - first.sources()[0].offsetBytes;
  return distance < a.sizeBytes && -distance < b.sizeBytes;
}

/// The dependences and values of one block.
class Graph {
public:
  Graph(const MachineFunction &function, ArrayRef<Instruction> code, ArrayRef<Reg> liveIn,
        ArrayRef<Reg> liveOut, unsigned reach = window)
      : nodes(code.size()), function(function), code(code), reach(reach) {
    for (Reg reg : liveIn)
      valueOf(reg);
    for (unsigned index = 0; index < code.size(); ++index) {
      addMemoryEdges(index);
      addRegisterEdges(index);
      addControlEdges(index);
    }
    for (Reg reg : liveOut)
      values[valueOf(reg)].isLiveOut = true;
    measurePressures();
  }

  /// Counts each wide load's words as live until the last of them is used.
  void keepLoadsWhole() {
    std::vector<SmallVector<unsigned, 4>> results(nodes.size());
    for (auto [id, value] : enumerate(values))
      if (value.writer != none && code[value.writer].operands[0].width == 4 &&
          code[value.writer].opcode->unit != Unit::Tensor)
        results[value.writer].push_back(id);
    for (ArrayRef<unsigned> words : results) {
      std::set<unsigned> users;
      for (unsigned id : words)
        users.insert(values[id].users.begin(), values[id].users.end());
      for (unsigned id : words) {
        values[id].users.assign(users.begin(), users.end());
        for (unsigned user : users)
          if (!is_contained(nodes[user].usedValues, id))
            nodes[user].usedValues.push_back(id);
      }
    }
    measurePressures();
  }

  Pressure peak() const {
    Pressure highest = {};
    for (const Node &node : nodes)
      highest = {std::max(highest[0], node.pressure[0]), std::max(highest[1], node.pressure[1])};
    return highest;
  }

  std::vector<Node> nodes;
  std::vector<Value> values;

private:
  unsigned valueOf(Reg reg) {
    auto [entry, isNew] = currentValues.try_emplace(reg, values.size());
    if (isNew)
      values.push_back({.isPredicate = reg >= firstVirtual && function.tupleOf(reg).isPredicate});
    return entry->second;
  }

  void addEdge(unsigned from, unsigned to, unsigned cycles) {
    if (from == none || from == to)
      return;
    nodes[from].successors.push_back({to, cycles});
    ++nodes[to].waitingFor;
  }

  void addResultEdge(unsigned from, unsigned to) {
    if (from == none)
      return;
    const Architecture &architecture = function.set.architecture;
    addEdge(from, to,
            needsScoreboard(architecture, *code[from].opcode)
                ? expectedLatencyCycles(architecture, code[from])
                : distanceCycles(architecture, code[from], code[to]));
  }

  void addRegisterEdges(unsigned index) {
    auto use = [&](Reg reg) {
      unsigned id = valueOf(reg);
      Value &value = values[id];
      if (!value.users.empty() && value.users.back() == index)
        return;
      addResultEdge(value.writer, index);
      value.users.push_back(index);
      if (reg >= firstVirtual)
        nodes[index].usedValues.push_back(id);
    };
    forEachNeeded(code[index], use);
    if (code[index].opcode->readsDescriptor)
      use(descriptorRegister);
    code[index].forEachWritten([&](Reg reg) {
      Value old = values[valueOf(reg)];
      addEdge(old.writer, index, 1);
      for (unsigned user : old.users)
        addEdge(user, index, 1);
      currentValues[reg] = values.size();
      values.push_back({.isPredicate = old.isPredicate, .writer = index});
      nodes[index].written[old.isPredicate] += reg >= firstVirtual;
    });
  }

  /// Nothing moves past a transfer of control, or past the instruction that follows a `WARPSYNC`.
  void addControlEdges(unsigned index) {
    addEdge(lastFixed, index, 1);
    bool isFixed = code[index].opcode->unit == Unit::Branch && !code[index].is("BRA");
    if (!isFixed && (index == 0 || !code[index - 1].is("WARPSYNC")))
      return;
    for (unsigned earlier = lastFixed + 1; earlier < index; ++earlier)
      addEdge(earlier, index, 1);
    lastFixed = index;
  }

  void addMemoryEdges(unsigned index) {
    const Instruction &instruction = code[index];
    if (instruction.access.effect == Access::None)
      return;
    unsigned base = instruction.access.effect == Access::Ordered
                        ? none
                        : valueOf(instruction.sources()[0].value);
    for (auto [earlier, earlierBase] : reverse(accesses)) {
      if (index - earlier >= reach)
        break;
      if (mustStayInOrder(code[earlier], instruction,
                          base == earlierBase && highWordsMatch(earlier, index)))
        addEdge(earlier, index, 1);
      if (code[earlier].access.effect == Access::Ordered)
        break;
    }
    accesses.emplace_back(index, base);
  }

  /// Given that the low words of two addresses are one value, whether the addresses are.
  bool highWordsMatch(unsigned earlier, unsigned later) {
    if (code[later].access.effect == Access::Ordered || code[later].sources()[0].width == 1)
      return true;
    unsigned writer = values[valueOf(code[later].sources()[0].value + 1)].writer;
    return writer == none || writer < earlier;
  }

  void measurePressures() {
    std::vector<Pressure> changes(nodes.size() + 1);
    std::vector<bool> isCounted(values.size());
    for (const Node &node : nodes)
      for (unsigned id : node.usedValues)
        isCounted[id] = true;
    for (auto [id, value] : enumerate(values)) {
      if (!isCounted[id] && !value.isLiveOut)
        continue;
      ++changes[value.writer == none ? 0 : value.writer + 1][value.isPredicate];
      if (!value.isLiveOut)
        --changes[value.users.back() + 1][value.isPredicate];
    }
    Pressure running = {};
    for (auto [node, change] : zip(nodes, changes))
      node.pressure = running = {running[0] + change[0], running[1] + change[1]};
  }

  const MachineFunction &function;
  ArrayRef<Instruction> code;
  /// Accesses that are further apart get no edge.
  const unsigned reach;
  DenseMap<Reg, unsigned> currentValues;
  unsigned lastFixed = none;
  /// Each access so far, and the value of its address.
  std::vector<std::pair<unsigned, unsigned>> accesses;
};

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
      Value &value = values[id];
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
  std::vector<Value> values;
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
