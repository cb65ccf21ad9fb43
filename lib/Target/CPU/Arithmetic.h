//===- Arithmetic.h - Element-wise ops as LLVM instructions ---------------===//
#pragma once

#include "VectorBuilder.h"

#include "mlir/IR/Operation.h"

namespace weft::cpu {

/// The LLVM type of one element of a scalar or tensor type, or null if there is none. `f16` and
/// `bf16` are `i16`, so that LLVM never calls a support routine for them.
llvm::Type *convertElementType(llvm::LLVMContext &context, mlir::Type type);

/// One element of a constant.
llvm::Constant *convertNumber(llvm::LLVMContext &context, mlir::TypedAttr number);

/// Applies a pure element-wise op with one result to scalars and vectors of one length. The result
/// is a scalar if they all are. Nothing traps or gives poison. Returns null for an unknown op.
llvm::Value *emitElementwise(VectorBuilder &builder, mlir::Operation *op,
                             llvm::ArrayRef<llvm::Value *> operands);

/// A quotient or remainder of integers, which never traps.
llvm::Value *divide(VectorBuilder &builder, llvm::Instruction::BinaryOps kind, llvm::Value *x,
                    llvm::Value *y);

/// Converts `f16` and `bf16` to `float`, and leaves other types alone.
llvm::Value *extendNarrowFloat(VectorBuilder &builder, llvm::Value *value, mlir::Type element);
/// Rounds a `float` or `double` once, to the nearest `element`.
llvm::Value *roundToFloatType(VectorBuilder &builder, llvm::Value *value, mlir::Type element);

} // namespace weft::cpu
