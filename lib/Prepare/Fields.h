//===- Fields.h - The scalars that make up a type -------------------------===//
#pragma once

#include "llvm/ADT/SmallVector.h"
#include "llvm/IR/Argument.h"
#include "llvm/IR/DataLayout.h"

namespace weft::prepare {

struct Field {
  uint64_t offsetBytes = 0;
  /// A pointer, a floating-point type or an integer of 8 to 64 bits.
  llvm::Type *type = nullptr;
  bool isPadding = false;
};

/// The type that the source gives a parameter. Clang passes a struct by the address of a copy.
inline llvm::Type *sourceType(const llvm::Argument &parameter) {
  return parameter.hasByValAttr() ? parameter.getParamByValType() : parameter.getType();
}

/// Fields that cover every byte of `type` once, in address order. Integers cover padding and
/// unions, whose LLVM type shows only one member.
llvm::SmallVector<Field> fieldsOf(llvm::Type *type, const llvm::DataLayout &layout);

/// Appends the widest integers, of at most `maxBytes`, that are aligned and cover [begin, end).
void appendIntegerFields(llvm::SmallVectorImpl<Field> &fields, llvm::LLVMContext &context,
                         uint64_t begin, uint64_t end, uint64_t maxBytes, bool isPadding = false);

} // namespace weft::prepare
