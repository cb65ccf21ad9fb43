//===- AliasAnalysis.cpp - Which accesses may touch the same bytes --------===//
//
// Roots are told apart by their memory, by `__restrict__` and by the alias classes that each launch
// checks. Accesses through one root are told apart by the difference of their offsets.
//
//===----------------------------------------------------------------------===//

#include "weft/Analysis/AliasAnalysis.h"

using namespace mlir;

namespace weft::simt {

bool isInvariantIn(Value value, Operation *op) {
  return !op->isAncestor(value.getParentBlock()->getParentOp());
}

AliasAnalysis::AliasAnalysis(Kernel kernel, IndexAnalysis &indices)
    : kernel(kernel), indices(indices) {
  kernel.getFunction().walk([&](Operation *op) {
    if (isa<StoreOp, AtomicOp, CompareSwapOp>(op))
      writtenRoots.insert(cast<Access>(op).getRoot());
    if (auto address = dyn_cast<AddressOfOp>(op))
      if (auto buffer = address.getRoot().getDefiningOp<BufferOp>())
        escaped.insert(buffer.getSpace());
  });
}

bool AliasAnalysis::mayShareMemory(Value rootA, Value rootB) const {
  if (rootA == rootB)
    return true;
  auto a = rootA.getDefiningOp<BufferOp>();
  auto b = rootB.getDefiningOp<BufferOp>();
  auto parameter = [&](Value root) {
    return kernel.getParameter(cast<BlockArgument>(root).getArgNumber());
  };
  if (!a && !b) {
    Kernel::Parameter first = parameter(rootA);
    Kernel::Parameter second = parameter(rootB);
    if (first.isRestrict || second.isRestrict)
      return false;
    return !first.aliasClass || !second.aliasClass || first.aliasClass == second.aliasClass;
  }
  if (!a || (isIn(rootB, Space::Generic) && !isIn(rootA, Space::Generic)))
    return mayShareMemory(rootB, rootA);

  if (a.getSpace() == Space::Generic)
    return !b || b.getSpace() == Space::Generic || b.getSpace() == Space::Data ||
           hasEscaped(b.getSpace());
  if (!b)
    return a.getSpace() == Space::Data && !parameter(rootB).aliasClass &&
           !parameter(rootB).isRestrict;
  auto endsBefore = [](BufferOp first, BufferOp second) {
    std::optional<uint64_t> size = first.getSize();
    return size && first.getStart() + *size <= second.getStart();
  };
  return a.getSpace() == b.getSpace() && !endsBefore(a, b) && !endsBefore(b, a);
}

bool AliasAnalysis::isReadOnly(Value root) const {
  return llvm::none_of(writtenRoots, [&](Value written) { return mayShareMemory(root, written); });
}

/// Whether other threads' accesses may become ordered with this thread's at `op`.
static bool isSynchronization(Operation *op) {
  auto access = dyn_cast<Access>(op);
  return access ? isSynchronizing(access)
                : isa<BarrierOp, FenceOp, ShuffleOp, ReduceOp, ClockOp>(op);
}

bool AliasAnalysis::mayChangeIn(Value root, Operation *op) const {
  if (isReadOnly(root))
    return false;
  WalkResult search = op->walk([&](Operation *nested) {
    auto store = dyn_cast<StoreOp>(nested);
    bool changes = isSynchronization(nested) || (store && mayShareMemory(root, store.getRoot()));
    return changes ? WalkResult::interrupt() : WalkResult::advance();
  });
  return search.wasInterrupted();
}

bool AliasAnalysis::commutes(Access access, Operation *op) {
  if (isSynchronizing(access))
    return false;
  bool isLoad = isa<LoadOp>(*access);
  if (isLoad && isReadOnly(access.getRoot()))
    return true;
  WalkResult search = op->walk([&](Operation *nested) {
    auto other = dyn_cast<Access>(nested);
    bool conflicts = isSynchronization(nested) ||
                     (other && !(isLoad && isa<LoadOp>(nested)) && mayOverlap(access, other));
    return conflicts ? WalkResult::interrupt() : WalkResult::advance();
  });
  return !search.wasInterrupted();
}

bool AliasAnalysis::mayOverlap(Access a, Access b) {
  if (a.getRoot() != b.getRoot())
    return mayShareMemory(a.getRoot(), b.getRoot());
  LinearForm distance =
      indices.getModularForm(b.getOffset()).minus(indices.getModularForm(a.getOffset()));
  return !indices.isWithin(distance, a.getSizeBytes(), INT64_MAX) &&
         !indices.isWithin(distance, -INT64_MAX, -b.getSizeBytes());
}

bool AliasAnalysis::mayOverlapAcrossTrips(Access earlier, Access later, Operation *loop) {
  if (earlier.getRoot() != later.getRoot())
    return mayShareMemory(earlier.getRoot(), later.getRoot());
  auto counted = dyn_cast<scf::ForOp>(loop);
  if (!counted)
    return true;
  Value counter = counted.getInductionVar();
  LinearForm from = indices.getModularForm(earlier.getOffset());
  LinearForm to = indices.getModularForm(later.getOffset());
  LinearForm distance = to.minus(from);
  if (!distance.isConstant() || !llvm::all_of(from.terms, [&](const LinearForm::Term &term) {
        return term.atom == counter || isInvariantIn(term.atom, loop);
      }))
    return true;

  // Both addresses move the same way on each trip, by at least `stride`.
  int64_t minStep =
      std::max<int64_t>(indices.getRange(counted.getStep()).getSignedMin().getSExtValue(), 1);
  int64_t stride = 0;
  int64_t nearest = 0;
  if (llvm::MulOverflow(from.getCoefficient(counter), minStep, stride) ||
      llvm::AddOverflow(distance.constant, stride, nearest))
    return true;
  bool staysAbove = stride >= 0 && nearest >= earlier.getSizeBytes();
  bool staysBelow = stride <= 0 && nearest <= -later.getSizeBytes();
  return !staysAbove && !staysBelow;
}

} // namespace weft::simt
