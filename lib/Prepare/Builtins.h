//===- Builtins.h - Recognise and call the builtins of docs/builtins.md ---===//
#pragma once

#include "llvm/IR/IRBuilder.h"

namespace weft::prepare {

bool isBlockBarrier(const llvm::Instruction &instruction);
bool isWarpOperation(const llvm::Instruction &instruction);

/// Calls `__weft_<name>`, and declares it if the module has not.
llvm::Value *emitBuiltin(llvm::IRBuilder<> &builder, const llvm::Twine &name, llvm::Type *result,
                         llvm::ArrayRef<llvm::Value *> arguments = {});
llvm::Value *emitLaneId(llvm::IRBuilder<> &builder);
llvm::Value *emitShuffle(llvm::IRBuilder<> &builder, llvm::Value *word, llvm::Value *lane);
llvm::Value *emitBallot(llvm::IRBuilder<> &builder, llvm::Value *condition);
/// Calls a row of MathFunctions.def. It has no 16-bit forms, so those go through `float`.
llvm::Value *emitMathCall(llvm::IRBuilder<> &builder, llvm::StringRef name,
                          llvm::ArrayRef<llvm::Value *> operands);

/// A marker that ends the thread, which `exitThreads` turns into a return once all is inlined.
constexpr llvm::StringLiteral threadExit = "__weft_exit_thread";
void emitThreadExit(llvm::IRBuilder<> &builder);
/// Reports a fault to the runtime and ends the thread.
void emitTrap(llvm::IRBuilder<> &builder);

} // namespace weft::prepare
