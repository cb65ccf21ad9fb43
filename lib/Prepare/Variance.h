//===- Variance.h - Which branches may part the threads of a warp or block -===//
#pragma once

#include "Passes.h"

#include "llvm/ADT/DenseMap.h"

namespace llvm {
class DominatorTree;
class LoopInfo;
class PostDominatorTree;
} // namespace llvm

namespace weft::prepare {

bool readsSharedMemory(const llvm::LoadInst &load);
/// Whether threads wait for each other here: at a barrier, or at a warp operation with members.
bool isExchange(const llvm::Instruction &instruction, Among among);
/// Whether it is an exchange after which threads may read each other's writes. Of the warp
/// operations only `__syncwarp` promises that, but programs count on all that name fixed lanes.
bool ordersMemory(const llvm::Instruction &instruction, Among among);
/// Whether it is a warp operation whose members are the whole warp.
bool namesWholeWarp(const llvm::Instruction &instruction);

/// Assumes normal control flow.
class Variance {
public:
  Variance(llvm::Function &kernel, Among among, const Assumptions &assumptions,
           const llvm::DominatorTree &dominators, const llvm::LoopInfo &loops);

  /// Whether threads that run `block` together may leave it by different edges.
  bool splits(const llvm::BasicBlock *block) const { return of(block->getTerminator()) != 0; }
  /// Whether some threads may run `block` while others are on another path.
  bool mayBeSkipped(llvm::BasicBlock &block, const llvm::PostDominatorTree &postDominators) const;

private:
  /// The bits in which the threads that compute a value together may differ.
  uint64_t of(const llvm::Value *value) const { return bits.lookup(value); }
  uint64_t compute(llvm::Instruction &instruction) const;
  uint64_t computeCall(llvm::CallInst &call) const;
  uint64_t computeThreadId(unsigned axis) const;
  uint64_t computeInteger(llvm::Instruction &instruction, uint64_t ofOperands) const;
  bool joinsPartedThreads(llvm::BasicBlock *block) const;

  Among among;
  const Assumptions &assumptions;
  const llvm::DominatorTree &dominators;
  const llvm::LoopInfo &loops;
  llvm::DenseMap<const llvm::Value *, uint64_t> bits;
};

} // namespace weft::prepare
