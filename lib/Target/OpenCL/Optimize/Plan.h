//===- Plan.h - How threads become work-items -----------------------------===//
//
// After Yang et al., "A GPGPU compiler for memory optimization and parallelism management" (PLDI
// 2010). Plans keep each thread's arithmetic in its order, except on tensor cores.
//
//===----------------------------------------------------------------------===//
#pragma once

#include "../Passes.h"

namespace weft::opencl {

struct Plan {
  enum class Kind : uint8_t {
    /// A block is a work-group, and a thread a work-item.
    AsLaunched,
    /// The grid is cut afresh, and a work-item runs several threads.
    Merged,
    /// The same, with one thread each, whose rows pass through local memory.
    Rows,
    /// The same as `Merged`, and the factors of a matrix product pass through local memory.
    Product,
  };

  Kind kind = Kind::AsLaunched;
  Dim3 group = {1, 1, 1};
  /// The threads of one work-item.
  Dim3 merge = {1, 1, 1};
  /// Along x they are a group's width apart, rather than neighbours.
  bool isCyclic = false;
  /// The trips of a loop whose data is in local memory at once.
  uint32_t depth = 0;
  bool usesTensorCores = false;
  bool readsImages = false;

  bool operator==(const Plan &) const = default;
  uint32_t getGroupSize() const { return group[0] * group[1] * group[2]; }
  /// The threads of one work-group.
  uint32_t getExtent(unsigned dim) const { return group[dim] * merge[dim]; }
};

/// The legal plans that are worth timing, the cost model's choice first.
SmallVector<Plan> listPlans(Kernel kernel);

/// Applies a plan of the kind `Merged` or `Rows`.
void mergeWorkItems(Kernel kernel, const Plan &plan);

class Tiling;
/// The most rows that one loop of an interior kernel could stage for each thread.
unsigned countRowStreams(Kernel interior);
void stageRows(Kernel interior, const Tiling &tiling, const Plan &plan);
/// The local memory for one of those rows in each thread.
inline uint32_t getRowBufferBytes(const Plan &plan) {
  return plan.getGroupSize() * (plan.depth + 2) * 4;
}

struct ProductSize {
  /// Of one thread's sums. Zero if the kernel has no matrix product.
  unsigned sumBytes = 0;
  /// There is one `float` sum, of 16-bit factors of one type.
  bool isNarrow = false;
};
ProductSize measureProduct(Kernel kernel);
void removeOwnTiling(Kernel kernel);
void tileProduct(Kernel kernel, const Plan &plan);

/// The pointer arguments that could be images, and whether reads of one depend on other data.
struct ImageUse {
  bool isPossible = false;
  bool gathers = false;
};
ImageUse findImageUse(Kernel kernel);
/// Takes a kernel whose accesses have their final widths. Returns how many images it reads.
unsigned readThroughImages(Kernel kernel);

} // namespace weft::opencl
