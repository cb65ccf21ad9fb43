//===- Streaming.h - Stores that go around the caches ---------------------===//
#pragma once

#include "VectorBuilder.h"

#include "weft/Dialect/Triton/TritonDialect.h"

namespace weft::cpu {

/// Marks the stores that would only push everything else out of the caches in a large grid.
void markStreamingStores(tt::FuncOp function);

/// Whether `op` streams in this launch, for whole lines from `address` on.
llvm::Value *isStreaming(VectorBuilder &builder, mlir::Operation *op, llvm::Value *address);
void storeStreaming(VectorBuilder &builder, llvm::Value *values, llvm::Value *address);
/// Makes the streamed stores visible to other threads. It precedes the kernel's return.
void finishStreaming(VectorBuilder &builder, tt::FuncOp function);

} // namespace weft::cpu
