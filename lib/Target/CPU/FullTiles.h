//===- FullTiles.h - When a block's masks are true in every lane ----------===//
#pragma once

#include "Evaluator.h"

namespace weft::cpu {

/// A comparison with more index bits than this keeps its mask in full tiles too.
constexpr unsigned mostTestedIndexBits = 12;

struct FullTileTest {
  /// If this scalar is true, so is every element of each of `masks`.
  llvm::Value *holds;
  llvm::DenseSet<mlir::Value> masks;
};

/// Emits a test of the bounds checks that guard the accesses within `ops`, as far as they can be
/// told from the values for which `isAvailable` is true.
FullTileTest testForFullTile(Evaluator &evaluator, llvm::ArrayRef<mlir::Operation *> ops,
                             llvm::function_ref<bool(mlir::Value)> isAvailable);

} // namespace weft::cpu
