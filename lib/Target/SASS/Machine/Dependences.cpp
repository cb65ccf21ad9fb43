//===- Dependences.cpp - What must come before what in a block ------------===//

#include "Machine/Dependences.h"

#include "Isa/Hazards.h"
#include "Machine/Liveness.h"
#include "Machine/Passes.h"

#include <set>

using namespace llvm;

namespace weft::sass {
namespace {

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

} // namespace

Graph::Graph(const MachineFunction &function, ArrayRef<Instruction> code, ArrayRef<Reg> liveIn,
             ArrayRef<Reg> liveOut, unsigned reach)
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

void Graph::keepLoadsWhole() {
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

Pressure Graph::peak() const {
  Pressure highest = {};
  for (const Node &node : nodes)
    highest = {std::max(highest[0], node.pressure[0]), std::max(highest[1], node.pressure[1])};
  return highest;
}

unsigned Graph::valueOf(Reg reg) {
  auto [entry, isNew] = currentValues.try_emplace(reg, values.size());
  if (isNew)
    values.push_back({.isPredicate = reg >= firstVirtual && function.tupleOf(reg).isPredicate});
  return entry->second;
}

void Graph::addEdge(unsigned from, unsigned to, unsigned cycles) {
  if (from == none || from == to)
    return;
  nodes[from].successors.push_back({to, cycles});
  ++nodes[to].waitingFor;
}

void Graph::addResultEdge(unsigned from, unsigned to) {
  if (from == none)
    return;
  const Architecture &architecture = function.set.architecture;
  addEdge(from, to,
          needsScoreboard(architecture, *code[from].opcode)
              ? expectedLatencyCycles(architecture, code[from])
              : distanceCycles(architecture, code[from], code[to]));
}

void Graph::addRegisterEdges(unsigned index) {
  auto use = [&](Reg reg) {
    unsigned id = valueOf(reg);
    RegisterValue &value = values[id];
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
    RegisterValue old = values[valueOf(reg)];
    addEdge(old.writer, index, 1);
    for (unsigned user : old.users)
      addEdge(user, index, 1);
    currentValues[reg] = values.size();
    values.push_back({.isPredicate = old.isPredicate, .writer = index});
    nodes[index].written[old.isPredicate] += reg >= firstVirtual;
  });
}

/// Nothing moves past a transfer of control, or past the instruction that follows a `WARPSYNC`.
void Graph::addControlEdges(unsigned index) {
  addEdge(lastFixed, index, 1);
  bool isFixed = code[index].opcode->unit == Unit::Branch && !code[index].is("BRA");
  if (!isFixed && (index == 0 || !code[index - 1].is("WARPSYNC")))
    return;
  for (unsigned earlier = lastFixed + 1; earlier < index; ++earlier)
    addEdge(earlier, index, 1);
  lastFixed = index;
}

void Graph::addMemoryEdges(unsigned index) {
  const Instruction &instruction = code[index];
  if (instruction.access.effect == Access::None)
    return;
  unsigned base =
      instruction.access.effect == Access::Ordered ? none : valueOf(instruction.sources()[0].value);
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
bool Graph::highWordsMatch(unsigned earlier, unsigned later) {
  if (code[later].access.effect == Access::Ordered || code[later].sources()[0].width == 1)
    return true;
  unsigned writer = values[valueOf(code[later].sources()[0].value + 1)].writer;
  return writer == none || writer < earlier;
}

void Graph::measurePressures() {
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

} // namespace weft::sass
