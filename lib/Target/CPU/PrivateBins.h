//===- PrivateBins.h - Atomic updates that wait in a thread's own array ---===//
#pragma once

#include "Evaluator.h"

namespace weft::cpu {

class PrivateBins {
public:
  /// This and `flush` go around the loop over programs.
  PrivateBins(Evaluator &evaluator, tt::FuncOp function);
  void flush();

  /// Emits the current strip of any atomic update.
  void emit(tt::AtomicRMWOp atomic);

private:
  /// A stand-in for the start of one argument's array.
  struct Bins {
    /// The first of the ops that update them, all in the same way.
    tt::AtomicRMWOp atomic;
    llvm::Value *shared, *own;
    /// Slots for how many bytes of `own` are in use, and for how many would have paid by now.
    llvm::Value *usedBytes, *earnedBytes;
  };

  const Bins *findBins(tt::AtomicRMWOp atomic) const;
  void updateOwn(const Bins &bins, tt::AtomicRMWOp atomic, llvm::Value *offsets,
                 llvm::Value *active);
  void grow(const Bins &bins, llvm::Value *offsets);
  /// Calls `body` with the offset of each cache line from `begin` up to `end`.
  void forEachLine(llvm::Value *begin, llvm::Value *end,
                   llvm::function_ref<void(llvm::Value *)> body);
  /// A cache line of values that change nothing.
  llvm::Value *identities(const Bins &bins);

  Evaluator &evaluator;
  VectorBuilder &b;
  llvm::SmallVector<Bins> all;
};

} // namespace weft::cpu
