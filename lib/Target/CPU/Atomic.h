//===- Atomic.h - One lane's atomic update --------------------------------===//
#pragma once

#include "VectorBuilder.h"

#include "weft/Dialect/Triton/TritonDialect.h"

namespace weft::cpu {

llvm::AtomicRMWInst::BinOp convertKind(tt::AtomicKind kind);

/// Makes an update of the op's kind, scope and order. Returns the old bits.
llvm::Value *updateOneLane(VectorBuilder &builder, tt::AtomicRMWOp atomic, llvm::Value *address,
                           llvm::Value *value);

} // namespace weft::cpu
