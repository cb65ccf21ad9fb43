//===- SimtToTriton.h - From a predicated tile to Triton IR ---------------===//
#pragma once

#include "weft/Dialect/Simt/Kernel.h"

#include "mlir/IR/BuiltinOps.h"

namespace weft::simt {

/// Adds the kernel, which has been through the lowering pipeline, to `module` as a `tt.func`.
/// Returns how to launch it: a manifest that lacks only its assumptions and data segment.
mlir::FailureOr<Manifest> convertToTriton(Kernel kernel, mlir::ModuleOp module);

} // namespace weft::simt
