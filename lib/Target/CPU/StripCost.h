//===- StripCost.h - What a kernel costs in strips of one shape -----------===//
#pragma once

#include "weft/Dialect/Triton/TritonDialect.h"
#include "weft/Target/CPU/Processor.h"

namespace weft::cpu {

struct StripShape {
  unsigned lanes;
  /// The registers that one instruction works on, for 32-bit lanes.
  unsigned group;
};

struct StripCost {
  /// Only for comparing shapes: loops are taken to make a fixed number of trips.
  double cycles = 1;
  /// The most vector registers that are wanted at once.
  unsigned registers = 0;
};

/// `root` is a kernel or one of its loops.
StripCost estimateStrips(mlir::Operation *root, const Processor &processor, StripShape shape);

} // namespace weft::cpu
