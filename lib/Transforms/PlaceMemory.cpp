//===- PlaceMemory.cpp - Decide where shared memory lives -----------------===//
//
// Shared memory is on chip for NVIDIA, unless a generic pointer may lead into it or it takes an
// atomic whose result is used: Triton may duplicate inline assembly that has a used result. In all
// other cases it is scratch in global memory.
//
// It also marks the loads from global memory that the kernel writes through the same root. Another
// block may be writing there, and hardware threads that read different values for one scalar would
// part ways at a branch.
//
//===----------------------------------------------------------------------===//

#include "weft/Analysis/AliasAnalysis.h"
#include "weft/Transforms/Passes.h"

using namespace mlir;

namespace weft::simt {

static bool hasNativeForm(Access access) {
  if (auto atomic = dyn_cast<AtomicOp>(*access))
    return atomic->use_empty() && atomic.getCombiner() != Combiner::Exchange &&
           access.getElementBytes() >= 4;
  return !isa<CompareSwapOp>(*access);
}

static bool fitsNativeShared(Kernel kernel, ArrayRef<Access> accesses) {
  IndexAnalysis indices(kernel);
  bool escaped = AliasAnalysis(kernel, indices).hasEscaped(Space::Shared);
  bool used = false;
  for (Access access : accesses) {
    bool isShared = isIn(access.getRoot(), Space::Shared);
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
