//===- VerifyHazards.cpp - Check a kernel's control codes -----------------===//
//
// From each instruction, every path is followed until the instruction is known to be complete. This
// shares the latencies with the pass that assigns control codes, but not its method. Every kernel
// goes through it, compiled or assembled.
//
//===----------------------------------------------------------------------===//

#include "Isa/Hazards.h"
#include "Isa/Listing.h"

#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace weft::sass {
namespace {

const Operand *findOverlap(ArrayRef<Operand> operands, ArrayRef<Operand> others) {
  for (const Operand &operand : operands)
    if (any_of(others, [&](const Operand &other) { return operand.overlaps(other); }))
      return &operand;
  return nullptr;
}

class Verifier {
public:
  Verifier(const Architecture &architecture, ArrayRef<Instruction> code)
      : architecture(architecture), code(code), successors(code.size()), visitedBy(code.size()) {}

  std::optional<Hazard> run() {
    if (code.back().fallsThrough())
      return Hazard{code.size() - 1, "execution can run past the last instruction"};
    // A return may lead to any instruction whose address is taken.
    SmallVector<size_t, 2> returnPoints;
    for (const Instruction &instruction : code)
      if (instruction.is("MOV.LABEL"))
        returnPoints.push_back(*targetOf(instruction));
    for (auto [index, instruction] : enumerate(code)) {
      if (instruction.fallsThrough())
        successors[index].push_back(index + 1);
      if (instruction.is("BRA") || instruction.isCall())
        successors[index].push_back(*targetOf(instruction));
      if (instruction.isReturn())
        append_range(successors[index], returnPoints);
    }
    for (size_t index = 0; index < code.size() && !found; ++index) {
      checkAlone(index);
      checkDistances(index, index, 0);
      if (needsScoreboard(architecture, *code[index].opcode)) {
        checkResultsAwaited(index);
        checkSourcesKept(index);
      }
    }
    return found;
  }

private:
  void report(size_t at, std::string message, std::optional<size_t> other = {}) {
    if (!found)
      found = Hazard{at, std::move(message), other};
  }

  void checkAlone(size_t index) {
    const Instruction &instruction = code[index];
    const Control &control = instruction.control;
    unsigned least = minStallCycles(*instruction.opcode);
    if (control.stallCycles < least)
      report(index,
             formatv("'{0}' needs a stall count of at least {1}", instruction.opcode->name, least));
    if (!control.yields &&
        (control.stallCycles == 0 || control.stallCycles > Control::maxStallWithoutYield))
      report(index,
             formatv("a stall count of {0} needs the 'Y' flag", unsigned{control.stallCycles}));
    if (!needsScoreboard(architecture, *instruction.opcode) &&
        std::min(control.readScoreboard, control.writeScoreboard) != Control::noScoreboard)
      report(index, "'" + instruction.opcode->name + "' cannot set a scoreboard");
    if (instruction.results().empty() && !instruction.is("LDGDEPBAR") &&
        control.writeScoreboard != Control::noScoreboard)
      report(index, "'" + instruction.opcode->name + "' has no result for a write scoreboard");
    for (auto [position, operand] : enumerate(instruction.operands))
      if (operand.reused && (control.yields || index + 1 == code.size() ||
                             !canReuse(instruction, position, code[index + 1])))
        report(index, "the next instruction cannot reuse " + registerName(operand));
  }

  /// `last` issued `elapsed` cycles after `first`.
  void checkDistances(size_t first, size_t last, unsigned elapsed) {
    elapsed += std::max<unsigned>(code[last].control.stallCycles, 1);
    if (elapsed >= horizonCycles(architecture, code[first]))
      return;
    for (size_t next : successors[last]) {
      if (unsigned needed = distanceCycles(architecture, code[first], code[next]); elapsed < needed)
        return report(first,
                      formatv("unsafe stall count: a dependent instruction issues after {0} of the "
                              "{1} cycles that '{2}' needs",
                              elapsed, needed, code[first].opcode->name),
                      next);
      checkDistances(first, next, elapsed);
    }
  }

  /// Visits what can run after `start` and before a wait on one of the scoreboards in `mask`.
  void forEachUnawaited(size_t start, unsigned mask, function_ref<void(size_t)> visit) {
    ++search;
    SmallVector<size_t, 2> pending = successors[start];
    while (!pending.empty() && !found) {
      size_t index = pending.pop_back_val();
      if (std::exchange(visitedBy[index], search) == search ||
          (code[index].control.waitMask & mask))
        continue;
      visit(index);
      append_range(pending, successors[index]);
    }
  }

  void checkResultsAwaited(size_t start) {
    ArrayRef<Operand> results = code[start].results();
    if (!code[start].writes())
      return;
    unsigned laterBarriers = 0;
    forEachUnawaited(start, 1 << code[start].control.writeScoreboard, [&](size_t index) {
      const Instruction &next = code[index];
      if (next.is("BSSY"))
        laterBarriers |= 1 << next.operands[0].value;
      if (next.givesWay() || (next.is("BSYNC") && !(laterBarriers >> next.operands[0].value & 1)))
        report(index,
               formatv("other threads may run from here, with no wait for {0}",
                       registerName(results[0])),
               start);
      const Operand *early = findOverlap(results, code[index].operands);
      if (!early)
        early = findOverlap(results, code[index].guard);
      if (early)
        report(
            index,
            formatv("{0} is used with no wait on a scoreboard that the '{1}' which writes it sets",
                    registerName(*early), code[start].opcode->name),
            start);
    });
  }

  void checkSourcesKept(size_t start) {
    // Only general registers are read late.
    SmallVector<Operand> sources;
    for (const Operand &source : code[start].sources())
      if (source.kind == Operand::Register && source.hasStorage())
        sources.push_back(source);
    if (sources.empty())
      return;
    const Control &control = code[start].control;
    forEachUnawaited(start, 1 << control.readScoreboard | 1 << control.writeScoreboard,
                     [&](size_t index) {
                       if (const Operand *lost = findOverlap(sources, code[index].results()))
                         report(index,
                                formatv("{0} is overwritten with no wait on a scoreboard that the "
                                        "'{1}' which reads it sets",
                                        registerName(*lost), code[start].opcode->name),
                                start);
                     });
  }

  const Architecture &architecture;
  ArrayRef<Instruction> code;
  std::vector<SmallVector<size_t, 2>> successors;
  /// The latest search that reached each instruction.
  std::vector<unsigned> visitedBy;
  unsigned search = 0;
  std::optional<Hazard> found;
};

} // namespace

std::optional<Hazard> findHazard(const Architecture &architecture, const Kernel &kernel) {
  return Verifier(architecture, kernel.code).run();
}

} // namespace weft::sass
