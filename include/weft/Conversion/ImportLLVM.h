//===- ImportLLVM.h - From a prepared LLVM kernel to `simt` ---------------===//
#pragma once

#include "weft/Dialect/Simt/Kernel.h"
#include "weft/Prepare/Prepare.h"

#include "mlir/IR/BuiltinOps.h"

namespace weft::simt {

/// Adds the kernel to `module` as a function with structured control flow. Failures are reported at
/// their CUDA locations.
mlir::FailureOr<Kernel> importKernel(const PreparedKernel &prepared, const Assumptions &assumptions,
                                     mlir::ModuleOp module);

} // namespace weft::simt
