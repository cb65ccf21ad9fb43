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

  /// Whether neither the kernel nor anyone it waits for may write what is read through this root.
  bool isReadOnly(mlir::Value root) const;

  /// Whether a thread may see the memory of `root` change while it runs `op`.
  bool mayChangeIn(mlir::Value root, mlir::Operation *op) const;

  /// Whether one thread's access may be moved past `op`, in either direction.
  bool commutes(Access access, mlir::Operation *op);

  /// Whether one thread may find other bytes at the access's address after `op` than before it.
  bool mayOverwrite(mlir::Operation *op, Access access);

  /// Whether no access in one trip of `loop` conflicts with one in another.
  bool hasIndependentTrips(mlir::scf::ForOp loop);

  /// Whether generic pointers may lead into shared or local memory.
  bool hasEscaped(Space space) const { return escaped.contains(space); }

private:
  /// How far one access starts after another: `form` plus something in [`low`, `high`].
  struct Distance {
    LinearForm form;
    int64_t low = 0, high = 0;
  };
  /// The atoms that `isFree` accepts, and those that vary along the depth axis, may have other
  /// values for `to` than for `from`.
  std::optional<Distance> measure(const LinearForm &from, const LinearForm &to,
                                  llvm::function_ref<bool(mlir::Value)> isFree);
  bool conflictsIn(mlir::Operation *op, Access access, bool loadsCount);

  Kernel kernel;
  IndexAnalysis &indices;
  llvm::SetVector<mlir::Value> writtenRoots;
  llvm::SmallDenseSet<Space> escaped;
  /// The values that may differ between the depth lanes, all of which are one thread.
  llvm::SetVector<mlir::Value> alongDepth;
};

} // namespace weft::simt
