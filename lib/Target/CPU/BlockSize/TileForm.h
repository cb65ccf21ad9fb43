//===- TileForm.h - How a value depends on a kernel's block sizes ---------===//
//
// A kernel is *tiled* along an axis if all that it does there is a function of the position
//
//   tile * size + lane
//
// where `tile` counts programs or trips. Then the size only groups the same positions differently.
// A `TileForm` describes one value of a kernel at two choices of sizes. Sums of tile starts and
// lanes stay open, and when they meet any other op they *settle* into positions, or turn out to
// depend on a size.
//
//===----------------------------------------------------------------------===//
#pragma once

#include "mlir/IR/Operation.h"
#include "llvm/ADT/SmallVector.h"

#include <array>
#include <optional>

namespace weft::cpu {

/// A number at the reference's sizes and at the candidate's.
using Both = std::array<int64_t, 2>;

/// What steps through the tiles: a loop, the function for the grid, or null if there is one tile.
using Driver = mlir::Operation *;

/// `factor` times a counter that runs from zero to below `count`.
struct TileStart {
  Both factor;
  std::optional<Both> count;
  Driver driver;
};

struct Position {
  static constexpr int64_t unknownBound = INT64_MAX;

  Driver driver = nullptr;
  /// How many positions the tiles hold.
  std::optional<Both> covered;
  /// A mask turns off the positions from here on.
  std::optional<int64_t> bound;
  /// Whether it has been clamped or wrapped, so that an address past the end is still a good one.
  bool isConfined = false;

  bool operator==(const Position &) const = default;
};

struct TileAxis {
  Both size;
  /// The lane's factor in the open sum.
  int64_t laneFactor = 0;
  std::optional<Position> position;

  bool varies() const { return size[0] != size[1]; }
  bool operator==(const TileAxis &) const = default;
};

/// Where and why a value came to depend on a size.
struct Dependence {
  mlir::Operation *op = nullptr;
  const char *reason = nullptr;
  /// Whether it differs between the tiles of a launch, and not only between launches.
  bool isOnTile = false;

  explicit operator bool() const { return op != nullptr; }
};

struct TileForm {
  /// Takes the shapes, and depends on nothing.
  TileForm(mlir::Value reference, mlir::Value candidate);
  TileForm() = default;

  /// Whether it is the same function of the same things at both sizes, with no position in it.
  bool isPlain() const;
  /// Whether it has an axis whose tiles `driver` steps through.
  bool isDrivenBy(Driver driver) const;

  /// These two keep the sum open. A factor must be the same at both sizes.
  void add(const TileForm &other, mlir::Operation *at);
  void scale(int64_t factor);
  /// Closes the sum.
  TileForm settled(mlir::Operation *at) const;
  /// Takes in the positions of an operand with this shape, and whatever else it depends on.
  void mergePositions(const TileForm &other, mlir::Operation *at);
  void inherit(const TileForm &other);
  void depend(mlir::Operation *at, const char *reason, bool isOnTile = true);

  llvm::SmallVector<TileAxis, 2> axes;
  llvm::SmallVector<TileStart, 2> starts;
  /// How much greater the sum's constant is in the candidate.
  int64_t skew = 0;
  /// The least and the most that the rest of the sum is, in the candidate.
  std::optional<std::array<int64_t, 2>> rest;
  /// Its value, if it has only one in each launch.
  std::optional<Both> constant;
  /// For a scalar: what makes it change within a launch.
  Driver driver = nullptr;

  Dependence dependence;
  /// It has been reduced over only some of the tiles that these step through.
  llvm::SmallVector<Driver, 1> partialIn;
};

} // namespace weft::cpu
