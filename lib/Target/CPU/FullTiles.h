//===- FullTiles.h - When masks are true in every lane of a tile or a strip ===//
#pragma once

#include "Evaluator.h"

namespace weft::cpu {

/// In a partial tile with at least this many index bits, the strips that are full go unmasked. A
/// smaller tile would gain less than compiling its nests a third time costs.
constexpr unsigned leastIndexBitsToTestStrips = 9;

struct MaskTest {
  /// If this scalar is true, so are `masks`. It is null if nothing could be tested.
  llvm::Value *holds;
  TrueMasks masks;
};

/// Emits a test of the bounds checks that guard the accesses within `ops`, as far as they can be
/// told from the values for which `isAvailable` is true. In a nest it tests the current strip, and
/// elsewhere the whole tile.
MaskTest testMasks(Evaluator &evaluator, llvm::ArrayRef<mlir::Operation *> ops,
                   llvm::function_ref<bool(mlir::Value)> isAvailable);

} // namespace weft::cpu
