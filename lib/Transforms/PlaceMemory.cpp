//===- PlaceMemory.cpp - Decide where shared memory lives -----------------===//
//
// Shared memory is on chip for NVIDIA, unless a generic pointer may lead into it or it takes an
// atomic whose result is used: Triton may duplicate inline assembly that has a used result. Nor may
// an atomic depend on what lanes have combined: Triton can keep such a value in a layout in which
// several hardware threads hold each element, and each of them would make the update. In all other
// cases it is scratch in global memory.
//
// It also marks the loads from global memory that the kernel writes through the same root. Another
// block may be writing there, and hardware threads that read different values for one scalar would
// part ways at a branch.
//
//===----------------------------------------------------------------------===//

#include "weft/Analysis/AliasAnalysis.h"
#include "weft/Transforms/Passes.h"
#include "weft/Transforms/Portable.h"

using namespace mlir;

namespace weft::simt {

static bool hasNativeForm(Access access) {
  if (auto atomic = dyn_cast<AtomicOp>(*access))
    return atomic->use_empty() && atomic.getCombiner() != Combiner::Exchange &&
           access.getElementBytes() >= 4;
  return !isa<CompareSwapOp>(*access);
}

/// The ops that the result of an exchange between lanes can reach, as an operand or as a mask.
static SetVector<Operation *> findDependentOnExchanges(Kernel kernel) {
  SetVector<Operation *> reached;
  for (Operation *op : collect<Operation *>(kernel))
    // A plain reduction over the whole block gives a scalar, which has no layout.
    if (auto reduce = dyn_cast<ReduceOp>(op);
        reduce ? reduce.getScope() == Scope::Warp || !reduce.getBits().empty()
               : isa<ShuffleOp, DotOp>(op))
      reached.insert(op);
  for (size_t next = 0; next < reached.size(); ++next) {
    Operation *op = reached[next];
    reached.insert_range(op->getUsers());
    op->walk([&](Operation *inner) { reached.insert(inner); });
    if (op->hasTrait<OpTrait::IsTerminator>() && op->getNumOperands())
      reached.insert(op->getParentOp());
  }
  return reached;
}

static bool fitsNativeShared(Kernel kernel, ArrayRef<Access> accesses) {
  IndexAnalysis indices(kernel);
  bool escaped = AliasAnalysis(kernel, indices).hasEscaped(Space::Shared);
  SetVector<Operation *> dependent = findDependentOnExchanges(kernel);
  bool used = false;
  for (Access access : accesses) {
    bool isShared = isIn(access.getRoot(), Space::Shared);
    if (isShared && isa<AtomicOp>(*access) && dependent.contains(access)) {
      kernel.explain(access.getLoc(), "shared memory is kept in global scratch, because this "
                                      "atomic depends on an exchange between lanes");
      return false;
    }
    used |= isShared;
    if (isShared ? hasNativeForm(access) : !(escaped && isIn(access.getRoot(), Space::Generic)))
      continue;
    kernel.explain(access.getLoc(), Twine("shared memory is kept in global scratch, because ") +
                                        (isShared ? "this atomic returns a value"
                                                  : "this pointer may lead into it"));
    return false;
  }
  return used;
}

void placeMemory(Kernel kernel) {
  if (isPortable(kernel))
    return;
  SmallVector<Access> accesses = collect<Access>(kernel);
  if (kernel.getTarget().kind == Target::Kind::Nvidia)
    kernel.set(Kernel::Property::NativeShared, fitsNativeShared(kernel, accesses));
  if (kernel.isForCpu())
    return;

  DenseSet<Value> written;
  for (Access access : accesses)
    if (!isa<LoadOp>(*access) && !isIn(access.getRoot(), Space::Shared))
      written.insert(access.getRoot());
  for (LoadOp load : collect<LoadOp>(kernel))
    load.setRacy(written.contains(load.getRoot()));
}

} // namespace weft::simt
