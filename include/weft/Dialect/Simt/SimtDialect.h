//===- SimtDialect.h - One CUDA thread's program --------------------------===//
#pragma once

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

#include "weft/Dialect/Simt/SimtDialect.h.inc"
#include "weft/Dialect/Simt/SimtEnums.h.inc"
#define GET_TYPEDEF_CLASSES
#include "weft/Dialect/Simt/SimtTypes.h.inc"

#include "weft/Dialect/Simt/SimtInterfaces.h.inc"
#define GET_OP_CLASSES
#include "weft/Dialect/Simt/SimtOps.h.inc"

namespace weft::simt {

/// Whether `root` is a `simt.buffer` in `space`.
bool isIn(mlir::Value root, Space space);

/// Whether the access is volatile or atomic: other threads may take part in it with no barrier.
bool isSynchronizing(Access access);

/// Whether the lanes of a warp meet at the op, and need no other warp there.
bool isWarpPoint(mlir::Operation *op);

/// The `arith` op that combines two numbers of `type`.
mlir::arith::AtomicRMWKind getArithKind(Combiner combiner, mlir::Type type);
/// How `op` combines its two operands, if it is one of those ops.
std::optional<Combiner> getCombiner(mlir::Operation *op);
/// The number that leaves any other unchanged.
mlir::TypedAttr getIdentity(Combiner combiner, mlir::Type type);

/// Whether an op of one of these kinds is `op` or is nested in it.
template <typename... Ops>
bool contains(mlir::Operation *op) {
  return op
      ->walk([](mlir::Operation *nested) {
        return mlir::isa<Ops...>(nested) ? mlir::WalkResult::interrupt()
                                         : mlir::WalkResult::advance();
      })
      .wasInterrupted();
}

/// The ops of one kind under `op`, inner before outer, as a list that survives rewriting.
template <typename Op>
llvm::SmallVector<Op> collect(mlir::Operation *op) {
  llvm::SmallVector<Op> found;
  op->walk([&](Op nested) { found.push_back(nested); });
  return found;
}

} // namespace weft::simt
