//===- RemoveOwnTiling.cpp - Undo the source's tiling of a matrix product -===//
//
//   for (s = 0; s < n; s += 32) {               for (k = 0; k < n rounded up; ++k)
//     stage tiles; barrier;                ->     sum += A(k - k % 32, k % 32) * B(...)
//     for (i = 0; i < 32; ++i) sum += ... }
//
// Such a kernel has one sum in each thread, so it is tiled better afresh. This works on a copy,
// which is kept only if that is then possible.
//
//===----------------------------------------------------------------------===//

#include "Plan.h"

#include "../Guards.h"

#include "weft/Analysis/LoopNest.h"
#include "weft/Transforms/Passes.h"

namespace weft::opencl {
namespace {

/// Whether `outer` only computes operands for `inner`, which runs for one of its steps.
bool onlySteps(Kernel kernel, scf::ForOp outer, scf::ForOp inner) {
  IndexAnalysis indices(kernel);
  std::optional<int64_t> step = getConstant(outer.getStep());
  auto isOperand = [&](Operation *op) { return op == inner || isHarmless(op); };
  return step && getConstant(outer.getLowerBound()) == 0 &&
         indices.isWithin(LinearForm::of(outer.getUpperBound()), 0, smallLimit) &&
         getConstant(inner.getLowerBound()) == 0 && getConstant(inner.getUpperBound()) == step &&
         getConstant(inner.getStep()) == 1 &&
         outer.getStep().getType() == inner.getStep().getType() &&
         llvm::all_of(getOps(*outer.getBody()), isOperand) &&
         llvm::equal(outer.getRegionIterArgs(), inner.getInitArgs()) &&
         llvm::equal(outer.getYieldedValues(), inner.getResults()) &&
         llvm::all_of(inner.getInitArgs(), [](Value sum) { return sum.hasOneUse(); });
}

void joinLoops(Kernel kernel) {
  for (scf::ForOp inner : llvm::filter_to_vector(collect<scf::ForOp>(kernel), isInnermostLoop)) {
    auto outer = dyn_cast<scf::ForOp>(inner->getParentOp());
    if (!outer || !onlySteps(kernel, outer, inner))
      continue;
    ScalarBuilder builder(outer);
    Value step = outer.getStep();
    Value end = builder.mul(
        builder.udiv(builder.add(outer.getUpperBound(), builder.sub(step, 1)), step), step);
    auto runTrip = [&](Value counter, ValueRange sums) {
      Value within = builder.urem(counter, step);
      IRMapping mapping;
      mapping.map(outer.getInductionVar(), builder.subNoWrap(counter, within));
      mapping.map(inner.getInductionVar(), within);
      mapping.map(inner.getRegionIterArgs(), sums);
      for (Operation &op : llvm::make_range(outer.getBody()->begin(), inner->getIterator()))
        builder.clone(op, mapping);
      for (Operation &op : inner.getBody()->without_terminator())
        builder.clone(op, mapping);
      return llvm::map_to_vector(inner.getYieldedValues(),
                                 [&](Value value) { return mapping.lookupOrDefault(value); });
    };
    outer.replaceAllUsesWith(
        builder.loop(outer.getLowerBound(), end, inner.getStep(), outer.getInitArgs(), runTrip));
    outer.erase();
  }
}

} // namespace

void removeOwnTiling(Kernel kernel) {
  if (!contains<BarrierOp>(kernel) || !contains<math::FmaOp>(kernel))
    return;
  OwningOpRef<func::FuncOp> copy = kernel.getFunction().clone();
  Kernel direct(*copy);
  direct.set(Property::Explain, 0);
  removeStaging(direct);
  if (contains<BarrierOp>(direct))
    return;
  runPasses(direct, {simplify, findGlobalIds, joinLoops});
  if (listPlans(direct).front().kind != Plan::Kind::Product)
    return;
  kernel.getFunction().getBody().takeBody(copy->getBody());
  kernel.set(Property::SharedBytes, 0);
}

} // namespace weft::opencl
