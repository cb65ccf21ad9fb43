//===- Jam.cpp - Run several threads in one work-item ---------------------===//
//
//   for (k...) s += a[y][k] * b[k]   ->   for (k...) { t = b[k]; s0 += a[y0][k] * t; s1 += ... }
//
// The threads must not communicate, so any interleaving of them is right. A branch or a loop on
// which they may disagree is copied whole for each.
//
//===----------------------------------------------------------------------===//

#include "Jam.h"

#include "../Guards.h"

namespace weft::opencl {

Jam::Jam(Kernel kernel, const Plan &plan, Position ids, ArrayRef<Position> threads)
    : plan(plan), ids(ids), indices(kernel), variance(kernel), mappings(threads.size()) {
  for (unsigned dim = 0; dim < 2; ++dim)
    if (plan.merge[dim] > 1)
      merged |= Variance::along(dim);
  for (auto [mapping, thread] : llvm::zip(mappings, threads))
    mapping.map(ids, thread);
}

unsigned Jam::getLeader(unsigned thread, Variance::Set dims) const {
  unsigned x = thread % plan.merge[0];
  return (dims & Variance::along(0) ? x : 0) + (dims & Variance::along(1) ? thread - x : 0);
}

SmallVector<Value> Jam::expand(ValueRange values, ValueRange like) {
  SmallVector<Value> expanded;
  for (auto [value, model] : llvm::zip(values, like))
    for (auto [thread, mapping] : llvm::enumerate(mappings))
      if (getLeader(thread, variance.get(model)) == thread)
        expanded.push_back(mapping.lookupOrDefault(value));
  return expanded;
}

void Jam::define(ValueRange originals, ValueRange expanded, ValueRange like) {
  auto next = expanded.begin();
  for (auto [value, model] : llvm::zip(originals, like))
    for (auto [thread, mapping] : llvm::enumerate(mappings)) {
      unsigned leader = getLeader(thread, variance.get(model));
      mapping.map(value, leader == thread ? *next++ : mappings[leader].lookup(value));
    }
}

SmallVector<Value> Jam::copyBlock(ScalarBuilder &builder, Block &block, ValueRange like) {
  copy(builder, getOps(block));
  return expand(block.getTerminator()->getOperands(), like);
}

Variance::Set Jam::getVariance(Operation *op) const {
  Variance::Set dims = 0;
  op->walk([&](Operation *inner) {
    for (Value operand : inner->getOperands())
      dims |= variance.get(operand);
    for (Value result : inner->getResults())
      dims |= variance.get(result);
  });
  return dims;
}

void Jam::copyForEachThread(ScalarBuilder &builder, Operation *op) {
  Variance::Set dims = getVariance(op);
  for (auto [thread, mapping] : llvm::enumerate(mappings)) {
    unsigned leader = getLeader(thread, dims);
    if (leader == thread)
      builder.clone(*op, mapping);
    for (Value result : op->getResults())
      mapping.map(result, mappings[leader].lookup(result));
  }
}

/// Goes thread by thread, along the axis on which addresses are near, so that the stores which will
/// become one vector have none between them that might overlap.
void Jam::copyStores(ScalarBuilder &builder, ArrayRef<StoreOp> stores) {
  bool followsY = llvm::all_of(stores, [&](StoreOp store) {
    return indices.getModularForm(store.getOffset()).getCoefficient(ids[1]) ==
           Access(store).getElementBytes();
  });
  for (unsigned next = 0; next < mappings.size(); ++next) {
    unsigned thread =
        followsY ? (next % plan.merge[1] * plan.merge[0]) + (next / plan.merge[1]) : next;
    for (StoreOp store : stores)
      if (getLeader(thread, getVariance(store)) == thread)
        builder.clone(*store, mappings[thread]);
  }
}

void Jam::copy(ScalarBuilder &builder, ArrayRef<Operation *> ops) {
  SmallVector<StoreOp> stores;
  for (Operation *op : ops) {
    if (auto store = dyn_cast<StoreOp>(op)) {
      stores.push_back(store);
      continue;
    }
    if (!isMemoryEffectFree(op))
      copyStores(builder, std::exchange(stores, {}));
    copyOp(builder, op);
  }
  copyStores(builder, stores);
}

void Jam::copyOp(ScalarBuilder &builder, Operation *op) {
  if (isa<GlobalIdOp>(op))
    return;
  builder.setLoc(op->getLoc());
  auto isShared = [&](Value value) { return !variance.varies(value, merged); };
  auto first = [&](Value value) { return mappings.front().lookupOrDefault(value); };
  ValueRange results = op->getResults();

  if (auto loop = dyn_cast<scf::ForOp>(op);
      loop && isShared(loop.getInductionVar()) && isShared(loop.getUpperBound())) {
    scf::ForOp jammed = builder.loop(first(loop.getLowerBound()), first(loop.getUpperBound()),
                                     first(loop.getStep()), expand(loop.getInitArgs(), results),
                                     [&](Value counter, ValueRange carried) {
                                       for (IRMapping &mapping : mappings)
                                         mapping.map(loop.getInductionVar(), counter);
                                       define(loop.getRegionIterArgs(), carried, results);
                                       return copyBlock(builder, *loop.getBody(), results);
                                     });
    return define(results, jammed.getResults(), results);
  }
  auto branch = dyn_cast<scf::IfOp>(op);
  if (!branch || !isShared(branch.getCondition()))
    return copyForEachThread(builder, op);

  SmallVector<Type> types(ValueRange(expand(results, results)).getTypes());
  auto jammed = scf::IfOp::create(builder, types, first(branch.getCondition()), true,
                                  branch.elseBlock() != nullptr);
  for (auto [from, to] : llvm::zip(branch->getRegions(), jammed->getRegions()))
    if (!from.empty()) {
      OpBuilder::InsertionGuard restore(builder);
      builder.setInsertionPointToStart(&to.front());
      scf::YieldOp::create(builder, copyBlock(builder, from.front(), results));
    }
  define(results, jammed.getResults(), results);
}

} // namespace weft::opencl
