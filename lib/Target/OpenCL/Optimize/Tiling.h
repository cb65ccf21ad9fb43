//===- Tiling.h - The threads that each work-item stands for --------------===//
#pragma once

#include "Plan.h"

namespace weft::opencl {

using Position = std::array<Value, 3>;

/// Leaves one `simt.global_id` for each dimension, at the start of the kernel.
Position gatherGlobalIds(Kernel kernel);

/// Builds positions in a grid of threads that is cut into the plan's tiles, one for each group.
class Tiling {
public:
  /// Records the plan's work-group and grid in the kernel.
  Tiling(Kernel kernel, const Plan &plan);

  /// The global id of the group's first thread.
  Value getOrigin(ScalarBuilder &builder, unsigned dim) const;
  /// The work-item's position in its group, along one dimension or in all.
  static Value getLane(ScalarBuilder &builder, unsigned dim);
  Value getRank(ScalarBuilder &builder) const;
  /// Where in the tile a work-item's thread number `copy` lies. Threads come in runs of four
  /// neighbours, so that work-items next to each other read vectors next to each other.
  Value getOffset(ScalarBuilder &builder, unsigned dim, uint32_t copy) const;
  /// The global ids of all its threads, x fastest.
  SmallVector<Position> getThreads(ScalarBuilder &builder) const;
  /// Whether the launch has a thread with this global id. Null if no tile can stick out.
  Value isInGrid(ScalarBuilder &builder, unsigned dim, Value position) const;

private:
  Dim3 block;
  Plan plan;
};

/// Replaces the block and thread indices of a kernel that runs as it was launched by lanes and
/// programs, which the shared passes work on.
void useLanes(Kernel kernel);

} // namespace weft::opencl
