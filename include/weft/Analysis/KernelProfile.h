//===- KernelProfile.h - What the choice of a tile depends on -------------===//
#pragma once

#include "weft/Analysis/AxisAnalysis.h"

namespace weft::simt {

struct KernelProfile {
  /// About how many instructions one lane's copy of the code has.
  uint64_t size = 0;
  bool hasLoop = false;
  /// A loop that lanes leave at times that depend on their data, with or without a known count.
  bool hasRaggedLoop = false;
  /// A loop that exchanges values through shared memory or shuffles on every trip of its streaming.
  bool exchangesInHotLoop = false;
  /// A loop that reads or writes global memory.
  bool streamsInLoop = false;
  /// The smallest element that neighbours along x find next to each other in the busiest global
  /// accesses, or zero if there is none.
  int64_t contiguousBytes = 0;
  /// One of those accesses is contiguous along y instead.
  bool transposes = false;
  /// One of them is contiguous along neither, so several lanes in one thread would spread it more.
  bool scatters = false;
  /// Neighbours along x read overlapping or interleaved elements of rows that are aligned.
  bool sharesRows = false;
  /// The most elements of one array that a thread reads from the rows around its own.
  uint64_t stencilTaps = 0;
  /// A loop reads elements that all the threads of a row, or of a column, share.
  bool broadcastsInLoop = false;
  /// All threads update one address atomically.
  bool hasCommonAtomic = false;
  bool hasWhile = false;
  /// The element of an array that several loops read, or zero. The cache should then hold what the
  /// resident blocks read.
  int64_t rereadBytes = 0;
  /// A loop's bound is an element of an array, as for the rows of a sparse matrix.
  bool hasLoadedBound = false;
  /// About how many instructions run in loops that are the same for all lanes, as under
  /// `if (threadIdx.x == 0)`, and how many of all others each lane runs.
  uint64_t serialWork = 0, laneWork = 0;
  /// In a tile of warps, each warp's accesses continue those of the warp before.
  bool continuesAcrossWarps = true;
};

/// Takes a tiled kernel that is not yet predicated.
KernelProfile profileKernel(Kernel kernel);

} // namespace weft::simt
