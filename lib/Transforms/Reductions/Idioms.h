//===- Idioms.h - One step of a reduction, spelled as several ops ---------===//
#pragma once

#include "weft/Dialect/Simt/SimtDialect.h"

namespace weft::simt {

/// CUDA's headers shuffle 64 bits as two halves. If `op` joins them again, finds the low half.
ShuffleOp findWideShuffle(mlir::Operation *op);

/// `if (v > s[i]) s[i] = v`, on integers in shared memory.
struct ConditionalUpdate {
  StoreOp store;
  /// The element as it was, which nothing has changed since.
  mlir::Value old;
  Combiner combiner;
};
std::optional<ConditionalUpdate> findConditionalUpdate(mlir::scf::IfOp branch);

} // namespace weft::simt
