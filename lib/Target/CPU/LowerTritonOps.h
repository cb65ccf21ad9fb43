//===- LowerTritonOps.h - Histograms, prints and assertions ---------------===//
#pragma once

#include "weft/Dialect/Triton/TritonDialect.h"

namespace weft::cpu {

/// On a `cpu.call` of `dprintf`: the format, which follows the first argument.
constexpr llvm::StringLiteral formatAttr = "cpu.format";

/// Rewrites the ops that the import of Triton IR leaves to a back end.
void lowerTritonOps(tt::FuncOp function);

} // namespace weft::cpu
