//===- VectorMath.h - CUDA's math library on CPU vectors ------------------===//
//
// The functions of MathFunctions.def, within CUDA's error bounds, as target-independent LLVM IR.
//
//===----------------------------------------------------------------------===//
#pragma once

#include "llvm/IR/IRBuilder.h"

namespace weft {

/// Emits a call to the libdevice function `symbol`, such as `__nv_expf`. The operands have one
/// type: float, double, or a fixed vector of either. Returns null if there is no such function for
/// that type and number of operands.
///
/// The callee is defined in the builder's module on first use, as an internal function that the
/// optimiser inlines, so the builder stays in its block. Rare functions and rare arguments call the
/// C library lane by lane: link with libm. Any value is harmless in a lane, but poison is not, so
/// operands are frozen.
llvm::Value *emitMathCall(llvm::IRBuilderBase &builder, llvm::StringRef symbol,
                          llvm::ArrayRef<llvm::Value *> operands);

} // namespace weft
