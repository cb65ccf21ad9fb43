//===- UnobservedUpdates.cpp - Atomics that matter only once a kernel ends ===//

#include "weft/Analysis/UnobservedUpdates.h"

#include "weft/Analysis/AliasAnalysis.h"
#include "weft/Analysis/Spaces.h"
#include "weft/Dialect/Simt/ScalarBuilder.h"

using namespace mlir;

namespace weft::simt {

static bool isBlindUpdate(Operation *op) {
  auto atomic = dyn_cast<AtomicOp>(op);
  return atomic && atomic->use_empty() && atomic.getCombiner() != Combiner::Exchange &&
         atomic.getScope() == Scope::Device;
}

static bool maySignal(Operation *op) {
  if (auto fence = dyn_cast<FenceOp>(op))
    return fence.getScope() == Scope::Device || fence.getScope() == Scope::System;
  auto access = dyn_cast<Access>(op);
  return access && isGlobalMemory(access.getRoot()) && isSynchronizing(access) &&
         !isBlindUpdate(op);
}

DenseSet<Value> findUnobservedRoots(Kernel kernel, IndexAnalysis &indices) {
  if (!contains<AtomicOp>(kernel) || llvm::any_of(collect<Operation *>(kernel), maySignal))
    return {};
  auto areAlike = [](AtomicOp first, AtomicOp second) {
    return first && second && first.getCombiner() == second.getCombiner() &&
           first.getType() == second.getType();
  };
  // An update that stands for all of a root's accesses, or null.
  llvm::MapVector<Value, AtomicOp> updates;
  for (Access access : collect<Access>(kernel)) {
    AtomicOp update = isBlindUpdate(access) ? cast<AtomicOp>(*access) : nullptr;
    AtomicOp &known = updates.insert({access.getRoot(), update}).first->second;
    if (!areAlike(known, update))
      known = nullptr;
  }

  AliasAnalysis aliases(kernel, indices);
  DenseSet<Value> roots;
  for (auto [root, update] : updates) {
    if (!update || !isGlobalMemory(root) || update.getType().getIntOrFloatBitWidth() < 32 ||
        (update.getCombiner() == Combiner::FloatAdd && kernel.get(Kernel::Property::StrictSums)))
      continue;
    if (llvm::all_of(updates, [&](auto other) {
          return areAlike(update, other.second) || !aliases.mayShareMemory(root, other.first);
        }))
      roots.insert(root);
  }
  return roots;
}

} // namespace weft::simt
