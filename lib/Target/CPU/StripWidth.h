//===- StripWidth.h - How many lanes a kernel processes at a time ---------===//
#pragma once

#include "Schedule.h"

#include "weft/Target/CPU/Processor.h"

namespace weft::cpu {

struct StripPlan {
  StripSizes sizes;
  /// On RISC-V, LMUL for the strip's 32-bit lanes. Otherwise one.
  unsigned group = 1;
  /// Whether compile time matters more than long strips and second versions would gain.
  bool isLarge = false;
};

/// The width that `--strip-width` or `--lmul` asks for.
std::optional<unsigned> forcedLanes(const Processor &processor);

/// `function` is normalised and `processor` is complete.
StripPlan planStrips(tt::FuncOp function, const Processor &processor);

/// The plan and its grounds, for `--explain`.
std::string explainStrips(tt::FuncOp function, const Processor &processor, const StripPlan &plan);

} // namespace weft::cpu
