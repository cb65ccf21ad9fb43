//===- Work.h - What the code for a launch would do -----------------------===//
#pragma once

#include "weft/Target/CPU/BlockSize.h"

#include "llvm/ADT/EnumeratedArray.h"

namespace weft::cpu {

/// Kinds of work that have one price on a processor. Vector work is counted by the register.
enum class Work : uint8_t {
  Arithmetic,
  /// A multiply-add of `tt.dot`, which has enough of them in flight to hide their latency.
  Product,
  /// An op on a tensor that has no other strips, which waits for the op before it. The more
  /// registers that one has to work through, the shorter the wait.
  Wait,
  Access,
  /// One lane of an access whose addresses are not consecutive.
  Lane,
  /// The same again, to find the pattern of addresses. Strips that are rows all share the first's.
  Pattern,
  Scalar,
  /// Scalar work on an address whose row and column both change, so that LLVM cannot just step it.
  Address,
  /// Going on to the next program, or to the next strip of a nest.
  Program,
  Strip,
  /// Starting and leaving a loop.
  Loop,
  /// Computing a mask, and making an access under one.
  Mask,
  Masked,
  /// Moving lanes within a register, or joining short rows into a strip.
  Shuffle,
  /// One step of a reduction within a strip, which waits for the step before.
  Fold,
  /// A load or a store of a tile in the workspace.
  Move,
  /// The same for a value that was meant to stay in a register.
  Spill,
  /// A cache line of the workspace that has left the first cache, and one that has left the second.
  NearLine,
  FarLine,
  /// A cache line of the kernel's arguments, and a jump to a row that no prefetcher has begun.
  DataLine,
  RowJump,
  Last = RowJump
};

using WorkTable = llvm::EnumeratedArray<double, Work>;

struct Census {
  /// In the whole launch.
  WorkTable counts = WorkTable(0.0);
  unsigned stripLanes = 0, liveRegisters = 0;
  uint64_t workspaceBytes = 0;
};

/// Changes the launch's function, which is normalised.
Census countWork(const SizedLaunch &launch, const Processor &processor);

} // namespace weft::cpu
