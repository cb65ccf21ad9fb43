//===- Interleave.h - Store a struct's fields together --------------------===//
#pragma once

#include "weft/Dialect/Triton/TritonDialect.h"

namespace weft::cpu {

/// On a store: every fourth lane repeats the address, value and mask of the one before.
constexpr llvm::StringLiteral storesTriplesAttr = "cpu.stores_triples";

/// Makes one store of those that fill in the fields of consecutive structs.
void interleaveStores(tt::FuncOp function);

} // namespace weft::cpu
