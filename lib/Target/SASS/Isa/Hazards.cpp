//===- Hazards.cpp - How far apart dependent instructions must be ---------===//

#include "Isa/Hazards.h"

using namespace llvm;

namespace weft::sass {
namespace {

bool hasFixedLatency(Unit unit) { return unit < Unit::Transcendental; }

/// These read all their operands in the same cycle after issue.
bool isSimple(Unit unit) { return unit == Unit::Alu || unit == Unit::Fma; }

/// From `writer` to an instruction of unit `reader` that reads a result of this kind.
unsigned resultCycles(const Architecture &architecture, Unit writer, Unit reader,
                      Operand::Kind kind) {
  const Latencies &latencies = architecture.latencies;
  if (!hasFixedLatency(writer))
    return 1;
  if (kind == Operand::Predicate && (!isSimple(reader) || writer == Unit::Double))
    return latencies.guard + (writer == Unit::Double ? 2 : 0);
  switch (writer) {
  case Unit::Uniform:
    return isSimple(reader) || reader == Unit::WideProduct ? latencies.uniformToSimple
                                                           : latencies.uniform;
  case Unit::Tensor:
    return latencies.tensor;
  case Unit::Double:
    return reader == Unit::Double ? latencies.doubleToDouble : latencies.doubleToOther;
  default:
    break;
  }
  if (reader == Unit::Tensor)
    return latencies.slow + 1;
  if (isSimple(writer) && isSimple(reader))
    return writer == reader ? latencies.sameUnit : latencies.otherUnit;
  bool areNearby = writer <= Unit::Half &&
                   (reader <= Unit::Half || (!hasFixedLatency(reader) && reader < Unit::Branch));
  return areNearby ? latencies.nearby : latencies.slow;
}

unsigned overwriteCycles(const Architecture &architecture, Unit first, Unit second,
                         Operand::Kind kind) {
  // Results leave one unit in order.
  if (first == second && isSimple(first))
    return 1;
  if (isSimple(first) && isSimple(second))
    return 2;
  return resultCycles(architecture, first, second, kind);
}

unsigned readThenWriteCycles(Unit reader, Unit writer) {
  if (reader == Unit::Tensor)
    return 8;
  return isSimple(reader) && isSimple(writer) ? 1 : 2;
}

} // namespace

bool needsScoreboard(const Architecture &architecture, const Opcode &opcode) {
  if (opcode.unit == Unit::Double)
    return architecture.doublesNeedScoreboard;
  return !hasFixedLatency(opcode.unit) && opcode.unit < Unit::Branch;
}

unsigned minStallCycles(const Opcode &opcode) {
  if (opcode.unit == Unit::Fence)
    return opcode.name == "ERRBAR" ? 0 : 6;
  return opcode.unit == Unit::Branch || opcode.name.starts_with("BMOV") ? 5 : 1;
}

unsigned distanceCycles(const Architecture &architecture, const Instruction &first,
                        const Instruction &second) {
  Unit from = first.opcode->unit, to = second.opcode->unit;
  unsigned cycles = 0;
  auto atLeast = [&](unsigned least) { cycles = std::max(cycles, least); };
  for (const Operand &written : first.results()) {
    // A guard is read at issue, as a branch reads it.
    if (written.overlaps(second.guard))
      atLeast(resultCycles(architecture, from, Unit::Branch, written.kind));
    if (second.opcode->readsDescriptor &&
        written.overlaps({.kind = Operand::Uniform, .width = 2, .value = descriptorRegister}))
      atLeast(resultCycles(architecture, from, to, written.kind));
    for (const Operand &read : second.sources())
      if (written.overlaps(read))
        atLeast(resultCycles(architecture, from, to, written.kind));
    for (const Operand &rewritten : second.results())
      if (written.overlaps(rewritten))
        atLeast(overwriteCycles(architecture, from, to, written.kind));
  }
  for (const Operand &read : first.sources())
    for (const Operand &written : second.results())
      if (read.overlaps(written))
        atLeast(readThenWriteCycles(from, to));
  if (first.is("LDGDEPBAR") && second.is("DEPBAR.LE"))
    atLeast(scoreboardDelayCycles);
  for (uint8_t scoreboard : {first.control.readScoreboard, first.control.writeScoreboard})
    if (second.control.waitMask >> scoreboard & 1)
      atLeast(scoreboardDelayCycles);
  return cycles;
}

unsigned horizonCycles(const Architecture &architecture, const Instruction &instruction) {
  unsigned cycles = scoreboardDelayCycles;
  for (const Operand &result : instruction.results())
    cycles = std::max(
        cycles, resultCycles(architecture, instruction.opcode->unit, Unit::Tensor, result.kind));
  return cycles;
}

bool canReuse(const Instruction &instruction, size_t position, const Instruction &next) {
  // The cache has one entry for each of the three source fields, so no operand may change fields.
  auto isPlain = [](const Instruction &candidate) {
    return candidate.opcode->unit == Unit::Fma && !candidate.isGuarded() &&
           all_of(candidate.operands,
                  [](const Operand &operand) { return operand.kind == Operand::Register; });
  };
  if (!isPlain(instruction) || !isPlain(next) || position >= next.operands.size())
    return false;
  const Operand &operand = instruction.operands[position];
  Slot::Kind slot = instruction.opcode->slots[position].kind;
  return slot >= Slot::A && slot <= Slot::C && slot == next.opcode->slots[position].kind &&
         operand.overlaps(next.operands[position]) && !operand.overlaps(instruction.operands[0]);
}

} // namespace weft::sass
