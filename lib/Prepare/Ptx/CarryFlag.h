//===- CarryFlag.h - The flag that `add.cc` sets and `addc` reads ---------===//
#pragma once

#include "llvm/IR/IRBuilder.h"

namespace weft::prepare::ptx {

llvm::Value *readCarry(llvm::IRBuilder<> &builder);
void writeCarry(llvm::IRBuilder<> &builder, llvm::Value *carry);
bool usesCarry(const llvm::Instruction &instruction);

/// Makes the flag a local variable, once calls are inlined.
void lowerCarryFlag(llvm::Function &function);

} // namespace weft::prepare::ptx
