//===- LoopReductions.h - Loops whose trips can be depth lanes ------------===//
#pragma once

#include "weft/Dialect/Simt/Kernel.h"

namespace weft::simt {

/// A value that a loop carries and combines with one term on each trip.
struct Reduction {
  Combiner combiner = Combiner::Add;
  /// One term, or the two factors of a fused product.
  llvm::SmallVector<mlir::Value, 2> terms;
  /// The op that gives the next value.
  mlir::Operation *step = nullptr;
  /// The loop also uses each next value, which makes this a scan.
  bool isPrefix = false;
  /// The value is the counter of the trip in which this other reduction last changed.
  std::optional<unsigned> positionOf = std::nullopt;
};

/// Matches `next = step(carried, terms)`, whatever else uses the two.
std::optional<Reduction> matchStep(mlir::Value carried, mlir::Value next);

/// One for each value that the loop carries. Nothing if any is no reduction, or if the loop has
/// another inside it or a step that is not constant.
std::optional<llvm::SmallVector<Reduction>> findReductions(mlir::scf::ForOp loop);

/// Whether the terms must be combined in the order of the trips.
bool isOrdered(Kernel kernel, const Reduction &reduction);

/// Replaces a loop with uniform bounds and independent trips by one that makes a depth of them at
/// once. With `unrolled`, its bounds are constant and no loop remains.
void runAlongDepth(Kernel kernel, mlir::scf::ForOp loop, llvm::ArrayRef<Reduction> reductions,
                   bool unrolled);

} // namespace weft::simt
