//===- Structure.h - The addresses and masks that describe a box ----------===//
#pragma once

#include "mlir/IR/Value.h"

namespace weft::portable {

/// Whether a tensor of pointers is one scalar pointer, plus ranges times scalar strides.
bool isStrided(mlir::Value pointers);

/// Whether a mask is a conjunction of tests `range + scalar < scalar`, each along one dimension.
bool isPrefixMask(mlir::Value mask);

/// Whether the op is a load or a store that a back end cannot make by copying a box.
bool accessesLaneByLane(mlir::Operation *op);

} // namespace weft::portable
