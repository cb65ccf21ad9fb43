//===- BlockSize.h - Judge the block sizes of a Triton kernel -------------===//
//
// A block size is a constant of the kernel's Python source, so each size has its own Triton IR and
// its own grid. These functions take those as they come, and say which sizes keep the kernel's
// result and what each would cost.
//
//===----------------------------------------------------------------------===//
#pragma once

#include "weft/Dialect/Triton/TritonDialect.h"
#include "weft/Target/CPU/Processor.h"

#include <array>
#include <optional>
#include <vector>

namespace weft::cpu {

/// One launch of a kernel with one choice of sizes.
struct SizedLaunch {
  /// Imported.
  tt::FuncOp function;
  std::array<int64_t, 3> grid;
  /// For each argument of `function`, its value if it is an integer.
  llvm::ArrayRef<std::optional<int64_t>> arguments;
};

struct Obstacle {
  mlir::Location location;
  std::string reason;
};

/// Why `candidate` may give another result than `reference`, beyond the order of sums; empty if it
/// does not. Each open size is greater in `candidate`. Both functions are as Triton's front end
/// made them, with nothing folded.
std::vector<Obstacle> findSizeDependence(const SizedLaunch &reference,
                                         const SizedLaunch &candidate);

/// Cycles until the launch ends, by what they are spent on. Only their ratios are to be trusted.
struct Estimate {
  double arithmetic = 0;
  /// Starting programs and loops, computing addresses and masks, and finishing reductions.
  double overhead = 0;
  /// Moving tiles to and from the workspace, and spilling registers.
  double spills = 0;
  /// Waiting for data that is not in the first cache.
  double caches = 0;
  /// Threads that have run out of programs.
  double idle = 0;

  unsigned stripLanes = 0;
  /// The tiles that are live in memory, and the most vector registers that values want at once.
  uint64_t workspaceBytes = 0;
  unsigned liveRegisters = 0;

  double total() const { return arithmetic + overhead + spills + caches + idle; }
};

/// `processor` is complete. Fails, with a diagnostic, if the back end does not take the function.
mlir::FailureOr<Estimate> estimateLaunch(const SizedLaunch &launch, const Processor &processor,
                                         unsigned threads);

} // namespace weft::cpu
