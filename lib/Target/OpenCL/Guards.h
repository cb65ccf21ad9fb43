//===- Guards.h - Put existing code under a condition ---------------------===//
#pragma once

#include "Passes.h"

namespace weft::opencl {

/// Moves `ops`, which are in order in one block, into a branch that stands where the last of them
/// stood. Their other users see zeros where `condition` is false.
inline scf::IfOp guardOps(Value condition, ArrayRef<Operation *> ops) {
  DenseSet<Operation *> moved(llvm::from_range, ops);
  Block *block = ops.front()->getBlock();
  auto isOutside = [&](Operation *user) {
    return !moved.contains(block->findAncestorOpInBlock(*user));
  };
  ScalarBuilder builder(ops.back());
  SmallVector<Value> escaping, zeros;
  for (Operation *op : ops)
    for (Value result : op->getResults())
      if (llvm::any_of(result.getUsers(), isOutside)) {
        escaping.push_back(result);
        zeros.push_back(builder.zero(result.getType()));
      }
  scf::IfOp guard = builder.guard(condition, zeros, [&] { return escaping; });
  for (Operation *op : ops)
    op->moveBefore(guard.thenYield());
  for (auto [value, result] : llvm::zip(escaping, guard.getResults()))
    value.replaceUsesWithIf(result,
                            [&](OpOperand &use) { return !guard->isAncestor(use.getOwner()); });
  return guard;
}

/// Whether the op may run in a work-item that would have skipped it.
inline bool isHarmless(Operation *op) { return op->getNumRegions() == 0 && isPure(op); }

/// Guards those of `ops` that are not harmless, and those that depend on them.
inline void guardEffects(Value condition, ArrayRef<Operation *> ops) {
  SetVector<Operation *> guarded;
  auto isGuarded = [&](Value value) { return guarded.contains(value.getDefiningOp()); };
  for (Operation *op : ops)
    if (!isHarmless(op) || llvm::any_of(op->getOperands(), isGuarded))
      guarded.insert(op);
  if (!guarded.empty())
    guardOps(condition, guarded.getArrayRef());
}

inline SmallVector<Operation *> getOps(Block &block) {
  return SmallVector<Operation *>(llvm::make_pointer_range(block.without_terminator()));
}

} // namespace weft::opencl
