//===- Prefetch.h - Ask for memory before it is needed --------------------===//
#pragma once

#include "weft/Dialect/Triton/TritonDialect.h"

namespace weft::cpu {

/// Adds a `cpu.prefetch` for each access that streams through memory.
void insertPrefetches(tt::FuncOp function);

} // namespace weft::cpu
