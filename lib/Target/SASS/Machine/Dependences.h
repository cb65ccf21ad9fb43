//===- Dependences.h - What must come before what in a block --------------===//
#pragma once

#include "Machine/Function.h"

namespace weft::sass {

/// No instruction passes more than this many, which bounds the time that a long block takes.
constexpr unsigned window = 256;
constexpr unsigned none = ~0U;

/// Live words, and live predicates.
using Pressure = std::array<int, 2>;

/// What one register holds from one write to the next.
struct RegisterValue {
  bool isPredicate = false, isLiveOut = false;
  unsigned writer = none;
  /// Those not yet scheduled, in their original order.
  llvm::SmallVector<unsigned, 2> users = {};
};

struct Node {
  struct Edge {
    unsigned to, cycles;
  };
  llvm::SmallVector<Edge, 4> successors;
  llvm::SmallVector<unsigned, 4> usedValues;
  unsigned waitingFor = 0, earliestCycle = 0, height = 0;
  /// Of its results; and of all that is live just before it.
  Pressure written = {}, pressure = {};
};

/// The dependences and values of one block.
class Graph {
public:
  Graph(const MachineFunction &function, llvm::ArrayRef<Instruction> code,
        llvm::ArrayRef<Reg> liveIn, llvm::ArrayRef<Reg> liveOut, unsigned reach = window);

  /// Counts each wide load's words as live until the last of them is used.
  void keepLoadsWhole();

  Pressure peak() const;

  std::vector<Node> nodes;
  std::vector<RegisterValue> values;

private:
  unsigned valueOf(Reg reg);
  void addEdge(unsigned from, unsigned to, unsigned cycles);
  void addResultEdge(unsigned from, unsigned to);
  void addRegisterEdges(unsigned index);
  void addControlEdges(unsigned index);
  void addMemoryEdges(unsigned index);
  bool highWordsMatch(unsigned earlier, unsigned later);
  void measurePressures();

  const MachineFunction &function;
  llvm::ArrayRef<Instruction> code;
  /// Accesses that are further apart get no edge.
  const unsigned reach;
  llvm::DenseMap<Reg, unsigned> currentValues;
  unsigned lastFixed = none;
  /// Each access so far, and the value of its address.
  std::vector<std::pair<unsigned, unsigned>> accesses;
};

} // namespace weft::sass
