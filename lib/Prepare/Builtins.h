//===- Builtins.h - Recognise and call the builtins of docs/builtins.md ---===//
#pragma once

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicsNVPTX.h"

namespace weft::prepare {

struct ThreadAxis {
  llvm::Intrinsic::ID threadIdx, blockDim, blockIdx, gridDim;
};

constexpr std::array<ThreadAxis, 3> threadAxes = {{
    {llvm::Intrinsic::nvvm_read_ptx_sreg_tid_x, llvm::Intrinsic::nvvm_read_ptx_sreg_ntid_x,
     llvm::Intrinsic::nvvm_read_ptx_sreg_ctaid_x, llvm::Intrinsic::nvvm_read_ptx_sreg_nctaid_x},
    {llvm::Intrinsic::nvvm_read_ptx_sreg_tid_y, llvm::Intrinsic::nvvm_read_ptx_sreg_ntid_y,
     llvm::Intrinsic::nvvm_read_ptx_sreg_ctaid_y, llvm::Intrinsic::nvvm_read_ptx_sreg_nctaid_y},
    {llvm::Intrinsic::nvvm_read_ptx_sreg_tid_z, llvm::Intrinsic::nvvm_read_ptx_sreg_ntid_z,
     llvm::Intrinsic::nvvm_read_ptx_sreg_ctaid_z, llvm::Intrinsic::nvvm_read_ptx_sreg_nctaid_z},
}};

/// Empty for anything but a direct call.
llvm::StringRef calleeName(const llvm::Instruction &instruction);
/// The barrier of a cooperative group of several warps, until `lowerTileBarriers`.
constexpr llvm::StringLiteral tileBarrier = "__weft_tile_barrier";
bool isBlockBarrier(const llvm::Instruction &instruction);
bool isWarpOperation(const llvm::Instruction &instruction);
/// The mask of an `_among` builtin, or null.
llvm::Value *getMembers(const llvm::Instruction &instruction);
/// Whether it is a warp operation, other than one among no members.
bool waitsForLanes(const llvm::Instruction *instruction);
/// Turns the `_among` builtins into plain ones, once their members are sure to be together.
void dropMembers(llvm::CallInst &call);
void dropMembers(llvm::Function &kernel);

/// Calls `__weft_<name>`, and declares it if the module has not.
llvm::Value *emitBuiltin(llvm::IRBuilder<> &builder, const llvm::Twine &name, llvm::Type *result,
                         llvm::ArrayRef<llvm::Value *> arguments = {});
void emitBlockBarrier(llvm::IRBuilder<> &builder);
llvm::Value *emitLaneId(llvm::IRBuilder<> &builder);
/// Given `members`, these call the `_among` builtins.
llvm::Value *emitShuffle(llvm::IRBuilder<> &builder, llvm::Value *word, llvm::Value *lane,
                         llvm::Value *members = nullptr);
llvm::Value *emitBallot(llvm::IRBuilder<> &builder, llvm::Value *condition,
                        llvm::Value *members = nullptr);
/// Calls a row of MathFunctions.def. It has no 16-bit forms, so those go through `float`.
llvm::Value *emitMathCall(llvm::IRBuilder<> &builder, llvm::StringRef name,
                          llvm::ArrayRef<llvm::Value *> operands);

/// A marker that ends the thread, which `exitThreads` turns into a return once all is inlined.
constexpr llvm::StringLiteral threadExit = "__weft_exit_thread";
void emitThreadExit(llvm::IRBuilder<> &builder);
/// The device function that `emitFault` calls.
constexpr llvm::StringLiteral trapFunction = "__weft_trap";
/// Reports a fault to the runtime.
void emitFault(llvm::IRBuilder<> &builder);
/// Reports a fault and ends the thread.
void emitTrap(llvm::IRBuilder<> &builder);

} // namespace weft::prepare
