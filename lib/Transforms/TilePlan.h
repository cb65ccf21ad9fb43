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
  /// How many neighbours along x and along y will become one lane.
  uint32_t mergedThreads = 1, mergedRows = 1;
  /// Loops along the depth axis leave no loop behind.
  bool holdsRows = false;

  uint32_t countLanes() const { return shape[AxisX] * shape[AxisY] * shape[AxisZ]; }
  uint32_t countMerged() const { return mergedThreads * mergedRows; }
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

/// A loop whose trips cannot be lanes, and why.
struct Obstacle {
  mlir::Location location;
  llvm::StringRef reason;
};

/// How the threads of a kernel walk memory in their own loops.
struct Walks {
  /// A thread's trips read neighbouring elements, far from the next thread's.
  bool alongRows = false;
  /// Some of those rows may not start at a multiple of 16 bytes.
  bool hasOddRows = false;
  /// Neighbouring threads read neighbouring elements.
  bool alongColumns = false;
  /// Some sum must keep its order.
  bool isOrdered = false;
  bool rereads = false;
  /// Other loops, which all threads run in step, surround them.
  bool isNested = false;
  /// The most of any loop. Unknown trips count as the largest number.
  uint64_t trips = 0, bytesPerTrip = 0, bodySize = 0;
  std::optional<Obstacle> obstacle;
};

/// Which threads must stay in one tile.
struct Freedom {
  bool keepsWarps = false;
  bool keepsBlocks = false;
  std::array<bool, 3> ignoresBlocks = {};
  bool isTotal() const { return !keepsWarps && !keepsBlocks; }
};
Freedom findFreedom(Kernel kernel);
/// Shrinks the block along dimensions whose threads all do the very same.
void dropDuplicateThreads(Kernel kernel);

/// Gives an untiled kernel a `simt.thread_space`. On failure the kernel is fit for nothing.
bool tryToRecoverAxes(Kernel kernel);

/// Whether the tile is at most twice as wide and as high as a space whose size is known.
bool fitsInSpace(Kernel kernel, const TilePlan &plan);

/// One tile for each block, and on a GPU one hardware thread for each lane. Always legal.
TilePlan choosePlainTile(Kernel kernel);
/// The tile for a kernel with no matrix product, given its profile under the plain one.
TilePlan chooseTile(Kernel kernel, const KernelProfile &profile);
/// The tile for a matrix product, if the kernel's grid allows one.
std::optional<TilePlan> chooseProductTile(Kernel kernel, const Product &product);
/// The tile whose depth axis holds the trips of those loops, if that pays.
std::optional<TilePlan> chooseWalkTile(Kernel kernel, const Walks &walks);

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

/// Describes the innermost loops of a tiled kernel, if any others are uniform.
std::optional<Walks> findWalks(Kernel kernel);
/// Makes the trips of all those loops lanes of the depth axis, or fails.
bool spreadLoops(Kernel kernel, bool unrolled);

} // namespace weft::simt
