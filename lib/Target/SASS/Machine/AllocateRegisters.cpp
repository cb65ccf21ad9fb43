//===- AllocateRegisters.cpp - Give each tuple its physical registers -----===//
//
// Each physical register has a bit for every point of the code. Tuples take the lowest place where
// all their words' ranges are free, the widest first, and within a width in the order that they
// start. At first they pass over places that would cost a stall. If they do not all fit that way,
// they take any; and failing that, the least used are spilled from where the pressure is highest.
//
// Predicates come before words, since they spill into words. A call takes the registers that its
// callee changes, so what lives across a recursive call is always spilled.
//
//===----------------------------------------------------------------------===//

#include "Isa/Hazards.h"
#include "Machine/Liveness.h"
#include "Machine/Passes.h"

#include <cmath>

using namespace llvm;

namespace weft::sass {
namespace {

/// A load or a store reads its registers some time after it issues. An instruction that overwrites
/// them has to wait for that, so where there is room they are kept for this many more points.
constexpr uint32_t lateReadPoints = 16;

struct Candidate {
  Tuple tuple;
  uint32_t start;
  /// What spilling it would cost, for each point that this would free.
  float weight;
};

class Allocator {
public:
  /// Tuples from `firstSpillTemporary` on were made by spilling, and cannot be spilled again.
  Allocator(MachineFunction &function, bool forPredicates, Reg firstSpillTemporary)
      : function(function), forPredicates(forPredicates), ranges(function),
        physical(function.endOfRegisters()), readsLate(ranges.points),
        readWith(function.endOfRegisters()) {
    std::vector<float> uses(function.endOfRegisters());
    uint32_t point = 0;
    for (const Block &block : function.blocks) {
      point += 2;
      float frequency = block.frequency();
      const Instruction *previous = nullptr;
      for (const Instruction &instruction : block.code) {
        noteBankConflicts(instruction, std::exchange(previous, &instruction));
        instruction.forEachRead([&](Reg reg) { uses[reg] += frequency; });
        instruction.forEachWritten([&](Reg reg) { uses[reg] += frequency; });
        readsLate[point] = needsScoreboard(function.set.architecture, *instruction.opcode);
        point += 2;
      }
    }
    for (Reg first = firstVirtual; first < function.endOfRegisters();
         first += function.tupleOf(first).width)
      if (function.tupleOf(first).isPredicate == forPredicates)
        addCandidate(function.tupleOf(first), uses, first < firstSpillTemporary);
    std::ranges::sort(candidates, {}, [](const Candidate &each) {
      return std::tuple(-each.tuple.width, each.start, each.tuple.first);
    });
  }

  /// Returns whether every tuple found a place among the first `count` registers.
  bool place(unsigned count, bool avoidsStalls) {
    taken.assign(count, BitVector(ranges.points + lateReadPoints));
    beingRead = taken;
    std::ranges::fill(physical, unplacedMark);
    if (!forPredicates && (function.frameBytes != 0 || function.program.functions.size() > 1))
      taken[stackPointer].set();
    for (auto [point, callee] : ranges.calls)
      for (BitVector &points : MutableArrayRef(taken).take_front(countChanged(*callee)))
        points.set(point);
    return all_of(candidates,
                  [&](const Candidate &each) { return placeTuple(each.tuple, avoidsStalls); });
  }

  /// The cheapest tuples without which at most `count` registers are live anywhere.
  std::vector<Reg> chooseSpills(int count) {
    std::vector<int> pressure(ranges.points);
    auto forEachPoint = [&](const Tuple &tuple, auto visit) {
      for (Reg reg = tuple.first; reg < tuple.first + tuple.width; ++reg)
        for (auto [begin, end] : ranges[reg])
          std::for_each(pressure.begin() + begin, pressure.begin() + end, visit);
    };
    for (const Candidate &candidate : candidates)
      forEachPoint(candidate.tuple, [](int &live) { ++live; });
    for (auto [point, callee] : ranges.calls)
      pressure[point] += static_cast<int>(countChanged(*callee));

    std::ranges::sort(candidates, {}, [](const Candidate &each) {
      return std::pair(each.weight, each.tuple.first);
    });
    std::vector<Reg> chosen;
    for (const Candidate &candidate : candidates) {
      bool helps = false;
      forEachPoint(candidate.tuple, [&](int live) { helps |= live > count; });
      if (!helps || std::isinf(candidate.weight))
        continue;
      chosen.push_back(candidate.tuple.first);
      forEachPoint(candidate.tuple, [](int &live) { --live; });
    }
    return chosen;
  }

  void rewrite() {
    function.renameRegisters([&](Reg reg) {
      if (function.tupleOf(reg).isPredicate != forPredicates)
        return reg;
      return physical[reg] + (forPredicates ? firstPredicate : 0);
    });
  }

private:
  unsigned countChanged(const MachineFunction &callee) const {
    if (&callee == &function)
      return maxRegisters;
    return forPredicates ? callee.footprint.predicates : callee.footprint.registers;
  }

  void addCandidate(const Tuple &tuple, ArrayRef<float> uses, bool canSpill) {
    uint32_t start = ~0U, length = 0;
    float cost = 0;
    for (Reg reg = tuple.first; reg < tuple.first + tuple.width; ++reg) {
      cost += uses[reg];
      for (auto [begin, end] : ranges[reg]) {
        start = std::min(start, begin);
        length += end - begin;
      }
    }
    if (length != 0)
      candidates.push_back(
          {tuple, start,
           canSpill ? cost / static_cast<float>(length) : std::numeric_limits<float>::infinity()});
  }

  /// The register file has two banks, for even and odd numbers, and each gives one operand a cycle.
  void noteBankConflicts(const Instruction &instruction, const Instruction *previous) {
    if (instruction.opcode->unit != Unit::Fma)
      return;
    SmallVector<Reg, 3> read;
    for (auto [position, operand] : drop_begin(enumerate(instruction.operands)))
      if (operand.isVirtual() && !(previous && position < previous->operands.size() &&
                                   canReuse(*previous, position, instruction)))
        read.push_back(operand.value);
    for (Reg reg : read)
      copy_if(read, std::back_inserter(readWith[reg]), [&](Reg other) { return other != reg; });
  }

  uint32_t lateEnd(const Segment &segment) const {
    return segment.end + (readsLate[segment.end - 1] ? lateReadPoints : 0);
  }

  bool isFree(const Tuple &tuple, unsigned place) const {
    return all_of(seq<unsigned>(tuple.width), [&](unsigned word) {
      return all_of(ranges[tuple.first + word], [&](const Segment &segment) {
        return taken[place + word].find_first_in(segment.begin, segment.end) < 0;
      });
    });
  }

  bool overwritesLateRead(const Tuple &tuple, unsigned place) const {
    return any_of(seq<unsigned>(tuple.width), [&](unsigned word) {
      return any_of(ranges[tuple.first + word], [&](const Segment &segment) {
        return beingRead[place + word].test(segment.begin) ||
               taken[place + word].find_first_in(segment.end, lateEnd(segment)) >= 0;
      });
    });
  }

  /// Nothing if it makes no difference.
  std::optional<unsigned> preferredBank(const Tuple &tuple) const {
    int oddExcess = 0;
    for (Reg other : readWith[tuple.first])
      if (physical[other] != unplacedMark)
        oddExcess += physical[other] % 2 == 1 ? 1 : -1;
    return tuple.width == 1 && oddExcess != 0 ? std::optional<unsigned>(oddExcess < 0)
                                              : std::nullopt;
  }

  bool placeTuple(const Tuple &tuple, bool avoidsStalls) {
    std::optional<unsigned> bank = preferredBank(tuple);
    unsigned best = unplacedMark, bestCost = ~0U;
    for (unsigned place = 0; place + tuple.width <= taken.size() && bestCost != 0;
         place += tuple.width) {
      if (!isFree(tuple, place))
        continue;
      unsigned cost =
          avoidsStalls ? 2 * overwritesLateRead(tuple, place) + (bank && *bank != place % 2) : 0;
      if (cost < bestCost)
        std::tie(best, bestCost) = std::pair(place, cost);
    }
    if (best == unplacedMark)
      return false;
    for (unsigned word = 0; word < tuple.width; ++word) {
      physical[tuple.first + word] = best + word;
      for (const Segment &segment : ranges[tuple.first + word]) {
        taken[best + word].set(segment.begin, segment.end);
        beingRead[best + word].set(segment.end, lateEnd(segment));
      }
    }
    return true;
  }

  static constexpr unsigned unplacedMark = ~0U;

  MachineFunction &function;
  const bool forPredicates;
  LiveRanges ranges;
  std::vector<Candidate> candidates;
  std::vector<unsigned> physical;
  /// By point.
  BitVector readsLate;
  /// For each virtual register, those that an instruction reads along with it.
  std::vector<SmallVector<Reg, 2>> readWith;
  /// For each physical register, by point.
  std::vector<BitVector> taken, beingRead;
};

/// Returns how many registers were spilled.
unsigned allocateFile(MachineFunction &function, bool forPredicates, unsigned wanted,
                      unsigned limit) {
  const Reg firstSpillTemporary = function.endOfRegisters();
  unsigned spilled = 0;
  // Gaps between tuples waste some registers, so each round aims lower.
  for (int aim = static_cast<int>(limit);; aim -= 1 + static_cast<int>(limit) / 32) {
    Allocator allocator(function, forPredicates, firstSpillTemporary);
    if (allocator.place(wanted, /*avoidsStalls=*/true) ||
        allocator.place(limit, /*avoidsStalls=*/false)) {
      allocator.rewrite();
      return spilled;
    }
    if (aim < -static_cast<int>(limit))
      reportFatalInternalError("one SASS instruction needs more registers than there are");
    std::vector<Reg> chosen = allocator.chooseSpills(aim);
    for (Reg first : chosen)
      spilled += function.tupleOf(first).width;
    spill(function, chosen);
  }
}

} // namespace

bool fitsRegisters(MachineFunction &function, unsigned count) {
  return Allocator(function, /*forPredicates=*/false, function.endOfRegisters())
      .place(count, /*avoidsStalls=*/false);
}

Spills allocateRegisters(MachineFunction &function, const RegisterBudget &budget) {
  Spills spills;
  spills.predicates =
      allocateFile(function, /*forPredicates=*/true, predicateCount, predicateCount);
  spills.words = allocateFile(function, /*forPredicates=*/false, budget.wanted, budget.limit);
  return spills;
}

} // namespace weft::sass
