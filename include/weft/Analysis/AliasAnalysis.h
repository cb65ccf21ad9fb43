//===- AliasAnalysis.h - Which accesses may touch the same bytes ----------===//
#pragma once

#include "weft/Analysis/IndexAnalysis.h"

namespace weft::simt {

class AliasAnalysis {
public:
  AliasAnalysis(Kernel kernel, IndexAnalysis &indices);

  /// Whether any two accesses through these roots, by any threads, may overlap.
  bool mayShareMemory(mlir::Value rootA, mlir::Value rootB) const;

  /// Whether the two accesses of one thread may overlap, within one trip of the loops around both.
  bool mayOverlap(Access a, Access b);

  /// The same, with `later` in a later trip of `loop` than `earlier`.
  bool mayOverlapAcrossTrips(Access earlier, Access later, mlir::Operation *loop);

  /// Whether nothing in the kernel may write what is read through this root.
  bool isReadOnly(mlir::Value root) const;

  /// Whether a thread may see the memory of `root` change while it runs `op`.
  bool mayChangeIn(mlir::Value root, mlir::Operation *op) const;

  /// Whether one thread's access may be moved past `op`, in either direction.
  bool commutes(Access access, mlir::Operation *op);

  /// Whether generic pointers may lead into shared or local memory.
  bool hasEscaped(Space space) const { return escaped.contains(space); }

private:
  Kernel kernel;
  IndexAnalysis &indices;
  llvm::SetVector<mlir::Value> writtenRoots;
  llvm::SmallDenseSet<Space> escaped;
};

/// Whether `value` is defined outside `op`.
bool isInvariantIn(mlir::Value value, mlir::Operation *op);

} // namespace weft::simt
