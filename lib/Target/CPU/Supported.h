//===- Supported.h - Refuse what the back end cannot compile --------------===//
#pragma once

#include "weft/Dialect/Triton/TritonDialect.h"

namespace weft::cpu {

/// Reports the types, shapes and regions that the back end cannot compile.
mlir::LogicalResult verifySupported(tt::FuncOp function);

mlir::LogicalResult reportUnsupported(mlir::Operation *op);

} // namespace weft::cpu
