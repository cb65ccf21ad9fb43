//===- IndexTrace.h - Run a launch's index arithmetic on a sample ---------===//
//
// Only integers and addresses are computed, and of a tensor only the corners. The sample has the
// first and last programs and trips, where extremes and partial tiles are, and a few of the others.
//
//===----------------------------------------------------------------------===//
#pragma once

#include "weft/Target/CPU/BlockSize.h"

#include <map>

namespace weft::cpu {

class IndexTrace {
public:
  /// What a value was seen to be, on both sides of every branch.
  struct Range {
    int64_t least = INT64_MAX, most = INT64_MIN;
    /// Whether it sometimes came from memory, or from a loop whose bounds did.
    bool isOpen = false;

    bool isKnown() const { return !isOpen && least <= most; }
    bool operator==(const Range &) const = default;
  };

  explicit IndexTrace(const SizedLaunch &launch);

  Range rangeOf(mlir::Value value) const { return ranges.lookup(value); }
  /// The trips that a loop makes each time that it starts.
  Range tripsOf(mlir::Operation *loop) const { return trips.lookup(loop); }
  /// How often a block runs in the whole launch.
  double runsOf(mlir::Block *block) const { return runs.lookup(block); }
  /// Shares of all the strips that an access makes, if each of its tiles has `strips` of them.
  struct Coverage {
    /// Those in tiles whose mask is false somewhere, and the ones of those that are full or empty.
    double partial = 0, full = 0, empty = 0;
  };
  Coverage coverageOf(mlir::Operation *access, double strips) const;
  /// Whether an access's first row was seen to be consecutive elements, or all one element.
  bool hasConsecutiveRows(mlir::Operation *access) const { return inRows.contains(access); }
  /// Whether the access's last element lies where it would if all were consecutive.
  bool isDense(mlir::Operation *access) const { return dense.contains(access); }

private:
  class Interpreter;

  /// The shares of a tile's rows, and of each row, in which a mask is true.
  struct Extent {
    double down = 1, across = 1;

    auto operator<=>(const Extent &) const = default;
  };

  llvm::DenseMap<mlir::Value, Range> ranges;
  llvm::DenseMap<mlir::Operation *, Range> trips;
  llvm::DenseMap<mlir::Block *, double> runs;
  llvm::DenseMap<mlir::Operation *, std::map<Extent, double>> partialRuns;
  llvm::DenseSet<mlir::Operation *> inRows, dense;
};

} // namespace weft::cpu
