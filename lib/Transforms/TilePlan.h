//===- TilePlan.h - How threads become the lanes of tiles -----------------===//
#pragma once

#include "weft/Analysis/KernelProfile.h"

namespace weft::simt {

struct TilePlan {
  /// The tile is warps of 32 lanes in CUDA's linear order, rather than a box of threads.
  bool byWarps = false;
  /// Powers of two. The tile pads a block that is smaller, and splits one that is a multiple.
  TileShape shape = {1, 1, 1, 1};
  /// Along these dimensions tiles cover the whole grid, with no regard for its blocks.
  std::array<bool, 3> ignoresBlocks = {};
  uint32_t warps = 1;
  uint32_t stages = 1;
  /// How many neighbours along x will become one lane.
  uint32_t mergedThreads = 1;
};

/// The most that any of a kernel's products needs.
struct Product {
  /// Of the factors, as the hardware will multiply them.
  unsigned elementBits = 0;
  /// How many sums one loop keeps.
  uint64_t sums = 0;
  /// What one thread loads or multiplies in one trip.
  uint64_t stagedBytes = 0;
  /// Of the first loop.
  std::optional<uint64_t> trips;
};

/// One tile for each block, and on a GPU one hardware thread for each lane. Always legal.
TilePlan choosePlainTile(Kernel kernel);
/// The tile for a kernel with no matrix product, given its profile under the plain one.
TilePlan chooseTile(Kernel kernel, const KernelProfile &profile);
/// The tile for a matrix product, if the kernel's grid allows one.
std::optional<TilePlan> chooseProductTile(Kernel kernel, const Product &product);

/// Offers the tuner the plans around `chosen`, and returns the one that it asks for.
TilePlan takeCandidate(Kernel kernel, const TilePlan &chosen);

/// Rewrites thread and block indices in terms of lanes and programs.
void applyTile(Kernel kernel, const TilePlan &plan);

/// Gives a tiled kernel a second body, without bounds tests, for tiles far from any boundary.
void peelInterior(Kernel kernel);
/// Keeps only that body, for a profile. Returns whether the tests stood in the way of wide
/// accesses.
bool assumeInterior(Kernel kernel);

/// Describes the loops of an untiled kernel that may be matrix products.
std::optional<Product> findProduct(Kernel kernel);
/// Rewrites the products of a kernel with a product tile. Returns whether it found any.
bool formDots(Kernel kernel);

} // namespace weft::simt
