//===- AssignScoreboards.cpp - Track the instructions whose latency varies -===//
//
// A scoreboard counts instructions in flight, and a wait on it lasts until the count is zero. There
// are six. One serves all late reads of operands. Results share the other five, and sharing costs
// time when a wait for one result is also a wait for a later one, so each instruction takes the
// scoreboard where that is expected to cost least. The waits then come from a data-flow analysis.
//
//===----------------------------------------------------------------------===//

#include "Isa/Hazards.h"
#include "Machine/Passes.h"

#include <map>

using namespace llvm;

namespace weft::sass {
namespace {

constexpr uint8_t readScoreboard = scoreboardCount - 1, allScoreboards = (1 << scoreboardCount) - 1;
constexpr int64_t never = int64_t{1} << 40;

void forEachNamed(const Instruction &instruction, auto visit) {
  instruction.forEachRead(visit);
  instruction.forEachWritten(visit);
}

void chooseScoreboards(const Architecture &architecture, MutableArrayRef<Instruction> code) {
  // When each instruction would issue if the code ran straight through, with no false waits.
  std::vector<int64_t> issuedAt;
  std::array<int64_t, firstVirtual> readyAt = {};
  int64_t now = 0;
  for (const Instruction &instruction : code) {
    forEachNamed(instruction, [&](Reg reg) { now = std::max(now, readyAt[reg]); });
    issuedAt.push_back(now++);
    int64_t latency = needsScoreboard(architecture, *instruction.opcode)
                          ? expectedLatencyCycles(architecture, instruction)
                          : 0;
    instruction.forEachWritten([&](Reg reg) { readyAt[reg] = now + latency; });
  }
  std::vector<int64_t> neededAt(code.size(), never);
  std::array<int64_t, firstVirtual> nextNamedAt;
  nextNamedAt.fill(never);
  for (size_t index = code.size(); index-- > 0;) {
    code[index].forEachWritten(
        [&](Reg reg) { neededAt[index] = std::min(neededAt[index], nextNamedAt[reg]); });
    forEachNamed(code[index], [&](Reg reg) { nextNamedAt[reg] = issuedAt[index]; });
  }

  struct Use {
    int64_t readyAt = 0, neededAt = -1;
  };
  std::array<Use, readScoreboard> uses;
  // `DEPBAR` takes the first scoreboard to count nothing but groups of copies.
  bool countsCopies = false;
  for (Instruction &instruction : code) {
    countsCopies |= instruction.is("LDGDEPBAR") || instruction.is("DEPBAR.LE");
    if (instruction.is("LDGDEPBAR"))
      instruction.control.writeScoreboard = 0;
  }
  for (auto [instruction, issued, needed] : zip_equal(code, issuedAt, neededAt)) {
    if (!needsScoreboard(architecture, *instruction.opcode) || !instruction.writes())
      continue;
    Use own{issued + expectedLatencyCycles(architecture, instruction), needed};
    // Of two that cost nothing, prefer one that is needed at nearly the same time, to keep others
    // free.
    auto cost = [&](const Use &use) {
      if (use.neededAt <= issued)
        return std::pair<int64_t, int64_t>(0, 8);
      int64_t delay =
          std::max<int64_t>({0, own.readyAt - use.neededAt, use.readyAt - own.neededAt});
      return std::pair(delay, std::abs(use.neededAt - own.neededAt));
    };
    Use &chosen = *std::ranges::min_element(uses.begin() + countsCopies, uses.end(), {}, cost);
    if (chosen.neededAt > issued)
      own = {std::max(own.readyAt, chosen.readyAt), std::min(own.neededAt, chosen.neededAt)};
    chosen = own;
    instruction.control.writeScoreboard = &chosen - uses.data();
  }
}

/// For each register, masks of the scoreboards of the instructions that may still use it. A reader
/// has the bit of its write scoreboard, if it has one, since a wait on either shows that it is
/// done.
struct InFlight {
  std::array<uint8_t, firstUniform> writers = {}, readers = {};
  /// For each convergence barrier, the scoreboards of the results that were started since its
  /// `BSSY`.
  std::array<uint8_t, convergenceBarrierCount> sinceParting = {};
  /// The scoreboards of all results.
  uint8_t results = 0;

  bool operator==(const InFlight &) const = default;

  /// Returns whether anything was new.
  bool merge(const InFlight &other) {
    InFlight before = *this;
    for (Reg reg = 0; reg < firstUniform; ++reg) {
      writers[reg] |= other.writers[reg];
      readers[reg] |= other.readers[reg];
    }
    for (auto [own, others] : zip_equal(sinceParting, other.sinceParting))
      own |= others;
    results |= other.results;
    return *this != before;
  }

  /// Adds the waits that `instruction` needs, and then steps over it.
  void advance(const Architecture &architecture, Instruction &instruction, bool isLockstep) {
    Control &control = instruction.control;
    forEachNamed(instruction,
                 [&](Reg reg) { control.waitMask |= reg < firstUniform ? writers[reg] : 0; });
    instruction.forEachWritten([&](Reg reg) {
      if (reg < firstUniform && (readers[reg] & ~control.waitMask))
        control.waitMask |= 1 << readScoreboard;
    });
    if (instruction.is("BSSY"))
      sinceParting[instruction.operands[0].value] = 0;
    else if (instruction.is("BSYNC") && isLockstep)
      control.waitMask |= sinceParting[instruction.operands[0].value];
    else if (instruction.is("BSYNC") || instruction.givesWay())
      control.waitMask |= results;
    uint8_t started = !instruction.writes() ? 0 : (1 << control.writeScoreboard) & allScoreboards;
    for (uint8_t &mask : sinceParting)
      mask = (mask & ~control.waitMask) | started;
    results = (results & ~control.waitMask) | started;

    if (control.waitMask != 0) {
      uint8_t keptWriters = ~control.waitMask,
              keptReaders = control.waitMask >> readScoreboard ? 0 : keptWriters;
      for (Reg reg = 0; reg < firstUniform; ++reg) {
        writers[reg] &= keptWriters;
        readers[reg] &= keptReaders;
      }
    }
    if (!needsScoreboard(architecture, *instruction.opcode))
      return;
    uint8_t bit = 1 << std::min(control.writeScoreboard, readScoreboard);
    instruction.forEachWritten([&](Reg reg) { writers[reg] |= bit; });
    instruction.forEachSource([&](Reg reg) {
      if (reg < firstPredicate) {
        readers[reg] |= bit;
        control.readScoreboard = readScoreboard;
      }
    });
  }
};

void addWaits(const Architecture &architecture, MutableArrayRef<Instruction> code) {
  // Otherwise threads that parted long before may run at any `BSYNC`.
  bool isLockstep = none_of(code, [](const Instruction &instruction) {
    return instruction.givesWay() && !instruction.is("EXIT");
  });
  std::map<uint32_t, InFlight> atTargets;
  for (bool changed = true; std::exchange(changed, false);) {
    InFlight state;
    for (auto [index, instruction] : enumerate(code)) {
      if (auto known = atTargets.find(index); known != atTargets.end())
        state.merge(known->second);
      state.advance(architecture, instruction, isLockstep);
      if (instruction.is("BRA"))
        changed |=
            atTargets[*targetOf(instruction)].merge(state) && *targetOf(instruction) <= index;
      if (!instruction.fallsThrough())
        state = {};
    }
  }
}

} // namespace

void assignScoreboards(const Architecture &architecture, Kernel &kernel, bool isCautious) {
  chooseScoreboards(architecture, kernel.code);
  // A fence has to follow the loads before it, whether or not their results are in use. Nothing is
  // in flight from one function to another.
  for (Instruction &instruction : kernel.code)
    if (isCautious || instruction.opcode->name.starts_with("MEMBAR") || instruction.isCall() ||
        instruction.isReturn())
      instruction.control.waitMask = allScoreboards;
  addWaits(architecture, kernel.code);
}

} // namespace weft::sass
