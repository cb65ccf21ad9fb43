//===- Optimize.cpp - Choose a plan and carry it out ----------------------===//
//
// The passes that unroll loops and widen accesses are those of the Triton back end, for which a
// work-group is a tile with one lane in each hardware thread.
//
//===----------------------------------------------------------------------===//

#include "Tiling.h"

#include "../Guards.h"

#include "weft/Transforms/Passes.h"

using llvm::formatv;

namespace weft::opencl {
namespace {

using Kind = Plan::Kind;

/// `id % 2` reaches here as `threadIdx.x % 2`, which would tie the kernel to its blocks.
void restoreRemainders(Kernel kernel) {
  if (!kernel.get(Property::SmallGrid))
    return;
  for (arith::RemUIOp remainder : collect<arith::RemUIOp>(kernel)) {
    auto thread = remainder.getLhs().getDefiningOp<ThreadIdOp>();
    int64_t divisor = getConstant(remainder.getRhs()).value_or(0);
    if (thread && divisor > 0 && (*kernel.getBlock())[thread.getDim()] % divisor == 0) {
      ScalarBuilder builder(remainder);
      remainder.getLhsMutable().assign(GlobalIdOp::create(builder, thread.getDim()));
    }
  }
}

/// The shared pass masks off the loads past the last trip, which here takes a branch.
void loadTripsAhead(Kernel kernel) {
  pipelineLoads(kernel);
  llvm::MapVector<Value, SmallVector<LoadOp>> masked;
  for (LoadOp load : collect<LoadOp>(kernel))
    if (load.getMask()) {
      masked[load.getMask()].push_back(load);
      load.getMaskMutable().clear();
    }
  for (auto &[mask, loads] : masked)
    guardEffects(mask, SmallVector<Operation *>(llvm::make_pointer_range(llvm::make_range(
                           loads.front()->getIterator(), std::next(loads.back()->getIterator())))));
}

std::string describe(const Plan &plan) {
  if (plan.kind == Kind::AsLaunched)
    return "one work-item for each thread";
  std::string text = formatv("groups of {0}x{1} work-items", plan.group[0], plan.group[1]);
  if (plan.merge[0] * plan.merge[1] > 1)
    text += formatv(" with {0}x{1} threads each", plan.merge[0], plan.merge[1]);
  if (plan.depth)
    text += formatv(", {0} staged {1} deep", plan.kind == Kind::Rows ? "rows" : "matrix product",
                    plan.depth);
  return plan.usesTensorCores ? text + " for tensor cores" : text;
}

} // namespace

std::string optimize(Kernel kernel) {
  if (kernel.get(Property::Plain) || !kernel.getBlock())
    return describe({});
  if (!contains<BlockIdOp>(kernel))
    runPasses(kernel, {restoreRemainders});
  removeOwnTiling(kernel);
  SmallVector<Plan> plans = listPlans(kernel);
  Plan plan = plans[kernel.offerCandidates(plans.size())];
  if (plan.kind == Kind::AsLaunched)
    useLanes(kernel);
  else if (plan.kind == Kind::Product)
    tileProduct(kernel, plan);
  else
    mergeWorkItems(kernel, plan);
  runPasses(kernel, {simplify});

  kernel.set(Property::NativeShared, 1);
  // Code for no launch in particular is to be read, and a CPU's compiler unrolls across work-items.
  bool unrolls = kernel.get(Property::MinThreads) > 1 && !getDevice(kernel).isCpu &&
                 plan.kind != Kind::Product;
  if (unrolls)
    runPasses(kernel, {unrollLoops, prefetchLoads});
  runPasses(kernel, {mergeAccesses});
  if (unrolls)
    runPasses(kernel, {loadTripsAhead});
  std::string summary = describe(plan);
  if (unsigned images =
          plan.readsImages && getDevice(kernel).hasImages ? readThroughImages(kernel) : 0)
    summary += formatv(", {0} input{1} through images", images, images == 1 ? "" : "s");
  return summary;
}

} // namespace weft::opencl
