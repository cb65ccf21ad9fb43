//===- Origin.h - What a value is computed from ---------------------------===//
#pragma once

#include "mlir/IR/Value.h"

namespace weft::cpu {

/// Whether a tensor that the value is computed from comes from memory, a loop or other lanes.
bool dependsOnData(mlir::Value value);

/// The kernel's argument from which `pointers` are computed, or null.
mlir::Value findRoot(mlir::Value pointers);

} // namespace weft::cpu
