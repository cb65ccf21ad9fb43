//===- Probes.h - Instructions that show whether a processor has a feature ===//
#pragma once

#include "weft/Target/CPU/Processor.h"

#include <vector>

namespace weft::cpu {

struct Probe {
  /// LLVM's name for it.
  std::string feature;
  /// Inline assembly, which may overwrite any register that a call may. Its operand starts as one,
  /// and must end as `least` or more.
  llvm::StringRef assembly;
  uint64_t least = 1;
};

/// One for each optional feature of the complete `processor` that kernels may use.
std::vector<Probe> listProbes(const Processor &processor);

} // namespace weft::cpu
