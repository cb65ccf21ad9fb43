//===- TritonDialect.h - The part of Triton IR that Weft uses -------------===//
//
// The block barrier is `tt::BarrierOp`, which prints as `gpu.barrier`: the one spelling that
// Triton 3.6 and 3.9 both compile, for NVIDIA and for AMD. Loading `TritonDialect` loads it too, so
// a context cannot also hold MLIR's own `gpu` dialect.
//
//===----------------------------------------------------------------------===//
#pragma once

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

#include "weft/Dialect/Triton/BarrierDialect.h.inc"
#include "weft/Dialect/Triton/TritonDialect.h.inc"
#include "weft/Dialect/Triton/TritonEnums.h.inc"
#define GET_TYPEDEF_CLASSES
#include "weft/Dialect/Triton/TritonTypes.h.inc"

namespace weft::tt {

/// Hints that Triton trusts, on an argument or on the op that defines a value. Each is one integer,
/// or a dense tensor with one for each axis.
constexpr llvm::StringLiteral divisibilityHint = "tt.divisibility";
constexpr llvm::StringLiteral contiguityHint = "tt.contiguity";
constexpr llvm::StringLiteral constancyHint = "tt.constancy";

/// Empty for a scalar.
llvm::ArrayRef<int64_t> getShape(mlir::Type type);
/// A scalar if `shape` is empty, and otherwise a tensor.
mlir::Type getTileType(llvm::ArrayRef<int64_t> shape, mlir::Type element);
/// These three keep the shape of their first argument, which may be a scalar.
mlir::Type withElementType(mlir::Type type, mlir::Type element);
mlir::Type getPointeeType(mlir::Type pointers);
mlir::Type getMaskType(mlir::Type type);

using CombineBuilder = llvm::function_ref<llvm::SmallVector<mlir::Value>(
    mlir::OpBuilder &, mlir::ValueRange left, mlir::ValueRange right)>;

mlir::LogicalResult verifySameShape(mlir::Operation *op);

/// Operands and results are all scalars, or all tensors of one shape.
template <typename Op>
struct SameShape : mlir::OpTrait::TraitBase<Op, SameShape> {
  static mlir::LogicalResult verifyTrait(mlir::Operation *op) { return verifySameShape(op); }
};

} // namespace weft::tt

#define GET_OP_CLASSES
#include "weft/Dialect/Triton/TritonOps.h.inc"
