//===- OpKinds.h - The classes of ops that the back end tells apart -------===//
#pragma once

#include "mlir/IR/Operation.h"

namespace weft::cpu {

/// Whether the op only moves, repeats or selects elements at positions known in advance.
bool isShapeOp(mlir::Operation *op);

/// Whether the op is tensor arithmetic of the kind that makes indices and masks.
bool isCheap(mlir::Operation *op);

/// Whether each lane of the one result needs only that lane of the operands, and may be computed
/// again or not at all. That includes plain loads, and divisions, which never trap here.
bool isLaneWise(mlir::Operation *op);

/// Whether the op is a quotient, a remainder or a root, which takes one slow instruction.
bool isDivision(mlir::Operation *op);

/// Whether the op takes a routine of the math library.
bool isMathFunction(mlir::Operation *op);

/// Null if the op is not an access, or has no mask.
mlir::Value maskOf(mlir::Operation *op);

} // namespace weft::cpu
