//===- Expansion.h - Write the sequences that stand in for missing instructions -===//
#pragma once

#include "weft/Math/Lanes.h"

namespace weft::sass {

using math::equal;
using math::Lanes;
using math::resize;

/// Offers each instruction to `expand`, with a builder before it, and replaces it by the result
/// unless that is null. The instruction itself may stay in use by being cloned.
void expandEach(llvm::Function &kernel,
                llvm::function_ref<llvm::Value *(llvm::IRBuilder<> &, llvm::Instruction &)> expand);

/// One instruction without side effects. Its result has the type of its first operand by default.
Lanes machine(llvm::StringRef mnemonic, llvm::ArrayRef<Lanes> operands,
              llvm::Type *result = nullptr);

/// A convergent call.
llvm::Value *callBuiltin(llvm::IRBuilder<> &builder, llvm::StringRef name, llvm::Type *result,
                         llvm::ArrayRef<llvm::Value *> operands);

/// `usual`, unless `rare` holds: then `compute` runs, out of line. The builder has to be before an
/// instruction, where it stays.
Lanes unlessRare(Lanes usual, Lanes rare, llvm::function_ref<Lanes()> compute);

} // namespace weft::sass
