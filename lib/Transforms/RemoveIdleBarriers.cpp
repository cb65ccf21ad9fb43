//===- RemoveIdleBarriers.cpp - Drop barriers that order nothing ----------===//
//
// A barrier or a `__syncwarp` is idle if no access before it may conflict with one after it, or if
// another has just done its work. They are what remains of a tree that has become a reduction.
//
// Fences, volatile accesses and atomics whose results are used let other blocks see an order among
// any accesses, so they conflict with all.
//
//===----------------------------------------------------------------------===//

#include "weft/Analysis/AliasAnalysis.h"
#include "weft/Analysis/LoopNest.h"
#include "weft/Transforms/Passes.h"

using namespace mlir;

namespace weft::simt {
namespace {

bool isWarpFence(Operation *op) {
  auto fence = dyn_cast<FenceOp>(op);
  return fence && fence.getScope() == Scope::Warp;
}

/// Whether barriers may matter to the op.
bool isOrdered(Operation *op) {
  auto access = dyn_cast<Access>(op);
  return access ? !isIn(access.getRoot(), Space::Local) : isa<FenceOp>(op) && !isWarpFence(op);
}

bool isSignal(Operation *op) {
  auto access = dyn_cast<Access>(op);
  if (auto atomic = dyn_cast<AtomicOp>(op))
    return !op->use_empty() || atomic.getCombiner() == Combiner::Exchange;
  return !access || isSynchronizing(access);
}

/// The accesses on one side of a barrier.
struct Side {
  void add(Operation *op) {
    hasSignal |= isSignal(op);
    isEmpty = false;
    if (auto access = dyn_cast<Access>(op))
      writes[access.getRoot()] |= !isa<LoadOp>(op);
  }

  bool conflictsWith(const Side &other, const AliasAnalysis &aliases) const {
    if (hasSignal || other.hasSignal)
      return !isEmpty && !other.isEmpty;
    for (auto [root, isWritten] : writes)
      for (auto [otherRoot, isOtherWritten] : other.writes)
        if ((isWritten || isOtherWritten) && aliases.mayShareMemory(root, otherRoot))
          return true;
    return false;
  }

  llvm::SmallDenseMap<Value, bool> writes;
  bool hasSignal = false;
  bool isEmpty = true;
};

/// `ops` is the whole kernel, in order.
bool separatesConflict(Operation *barrier, ArrayRef<Operation *> ops,
                       const AliasAnalysis &aliases) {
  Operation *outermostLoop = getOutermostLoop(barrier);
  Side before;
  Side after;
  bool isPast = false;
  for (Operation *op : ops) {
    isPast |= op == barrier;
    if (!isOrdered(op))
      continue;
    // The other side of a divergent branch meets this one at a barrier, or ends before it opens.
    bool isOnBothSides = (outermostLoop && outermostLoop->isAncestor(op)) ||
                         insideMutuallyExclusiveRegions(barrier, op);
    if (!isPast || isOnBothSides)
      before.add(op);
    if (isPast || isOnBothSides)
      after.add(op);
  }
  return before.conflictsWith(after, aliases);
}

bool containsOrdered(Operation *op) { return llvm::any_of(collect<Operation *>(op), isOrdered); }

/// Whether every way to `barrier` has passed one as strong, and no access since.
bool isRepeated(Operation *barrier) {
  for (Operation *op = barrier; !isa<func::FuncOp>(op); op = op->getParentOp()) {
    if (op != barrier && containsOrdered(op))
      return false;
    for (Operation *earlier = op->getPrevNode(); earlier; earlier = earlier->getPrevNode()) {
      if (isa<BarrierOp>(earlier) || (isWarpFence(earlier) && isWarpFence(barrier)))
        return true;
      if (containsOrdered(earlier))
        return false;
    }
  }
  return false;
}

/// The barriers of a branch's two sides pair up by their order, so none of those may go.
bool mayPairUp(Operation *barrier) {
  auto synchronizes = [](Region &side) {
    return llvm::any_of(side.getOps(), llvm::IsaPred<BarrierOp, FenceOp>);
  };
  auto branch = dyn_cast<scf::IfOp>(barrier->getParentOp());
  return branch && llvm::all_of(branch->getRegions(), synchronizes);
}

} // namespace

void removeIdleBarriers(Kernel kernel) {
  IndexAnalysis indices(kernel);
  AliasAnalysis aliases(kernel, indices);
  SmallVector<Operation *> ops =
      llvm::filter_to_vector(collect<Operation *>(kernel), [](Operation *op) {
        return isOrdered(op) || isa<BarrierOp, FenceOp>(op);
      });
  SmallVector<Operation *> idle = llvm::filter_to_vector(ops, [&](Operation *op) {
    return (isa<BarrierOp>(op) || isWarpFence(op)) && !mayPairUp(op) &&
           (isRepeated(op) || !separatesConflict(op, ops, aliases));
  });
  for (Operation *op : idle)
    op->erase();
}

} // namespace weft::simt
