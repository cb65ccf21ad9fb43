//===- Strided.h - RISC-V's accesses at a stride --------------------------===//
#pragma once

#include "VectorBuilder.h"

#include <optional>

namespace weft::cpu {

/// Lane `i` has the address `first + i * strideBytes`, provided that the scalar `holds` is true.
struct Strided {
  /// Stores `values`, or if that is null gives the loaded lanes, which are zero where `mask` is
  /// not.
  llvm::Value *access(llvm::Value *mask, llvm::Value *values) const;

  VectorBuilder &builder;
  llvm::VectorType *type;
  llvm::Value *first, *strideBytes, *holds;
};

/// Nothing unless the arithmetic behind `addresses` gives them one stride. Nor if they are known to
/// be consecutive or equal, which needs no strided access.
std::optional<Strided> findStrided(VectorBuilder &builder, llvm::Value *addresses,
                                   llvm::Type *element);

/// Reads each column of the array `from`, and writes it as a row of `to`.
void transposeByStrides(VectorBuilder &builder, llvm::Type *element, llvm::Value *from,
                        llvm::Value *to, int64_t rows, int64_t columns);

} // namespace weft::cpu
