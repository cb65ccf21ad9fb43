//===- FormDots.cpp - Turn sums of products into matrix products ----------===//
//
//   for (k = 0; k < n; ++k)          for (k0 = 0; k0 + 16 <= n; k0 += 16)
//     sum = fma(A(y, k), B(k, x),      sum = simt.dot A(y, k0 + lane), B(k0 + lane, x), sum
//               sum)                 ... and once more, masked, for the rest
//
// A and B are any code that only reads, so transposed, scaled and batched operands need no patterns
// of their own: all that matters is that one does not vary along x, nor the other along y.
//
// The terms are added in source order. Those past the end are -0 times 0, which changes no sum, and
// are never loaded, so no NaN can come from them. Only 16-bit factors go to tensor cores.
//
//===----------------------------------------------------------------------===//

#include "LoopSplitting.h"
#include "TilePlan.h"

#include "weft/Analysis/Cost.h"

using namespace mlir;

namespace weft::simt {
namespace {

/// The step of each of the loop's sums, if it does nothing else.
SmallVector<math::FmaOp> getSteps(scf::ForOp loop) {
  // A short loop does not repay the trip through shared memory.
  constexpr uint64_t minTrips = 16;
  if (getTripCount(loop).value_or(minTrips) < minTrips)
    return {};
  WalkResult search = loop.getBody()->walk([](Operation *op) {
    auto load = dyn_cast<LoadOp>(op);
    bool onlyReads = load ? !load.getIsVolatile() : isa<scf::IfOp>(op) || isMemoryEffectFree(op);
    return onlyReads ? WalkResult::advance() : WalkResult::interrupt();
  });
  if (search.wasInterrupted() || !isInnermostLoop(loop) || !getConstant(loop.getStep()))
    return {};
  SmallVector<math::FmaOp> steps;
  for (auto [sum, next] : llvm::zip(loop.getRegionIterArgs(), loop.getYieldedValues())) {
    auto step = next.getDefiningOp<math::FmaOp>();
    if (!step || step.getC() != sum || !sum.hasOneUse() || !next.hasOneUse())
      return {};
    // A 16-bit sum rounds at every step, which a matrix product's does not.
    if (step.getType().getIntOrFloatBitWidth() < 32)
      return {};
    steps.push_back(step);
  }
  return steps;
}

/// The two factors, before they were widened if tensor cores may take them as they were.
std::array<Value, 2> getFactors(Kernel kernel, math::FmaOp step) {
  auto a = step.getA().getDefiningOp<arith::ExtFOp>();
  auto b = step.getB().getDefiningOp<arith::ExtFOp>();
  if (a && b && a.getIn().getType() == b.getIn().getType() && step.getType().isF32() &&
      !kernel.get(Kernel::Property::StrictSums) && !kernel.isForCpu())
    return {a.getIn(), b.getIn()};
  return {step.getA(), step.getB()};
}

/// For each sum, the factor that varies along y and then the one that varies along x.
SmallVector<Value> matchFactors(Kernel kernel, AxisAnalysis &axes, scf::ForOp loop) {
  SmallVector<Value> factors;
  for (math::FmaOp step : getSteps(loop)) {
    auto [a, b] = getFactors(kernel, step);
    if (axes.getAxes(a) == axisBit(AxisX))
      std::swap(a, b);
    if (axes.getAxes(a) != axisBit(AxisY) || axes.getAxes(b) != axisBit(AxisX) ||
        !axes.isUniform(loop.getInductionVar()) || !axes.isUniform(loop.getUpperBound()))
      return {};
    factors.append({a, b});
  }
  return factors;
}

void rewrite(Kernel kernel, scf::ForOp loop, ArrayRef<Value> factors) {
  ScalarBuilder builder(loop);
  Type type = loop.getInductionVar().getType();
  Value stride = builder.mul(loop.getStep(), kernel.getTile()[AxisDepth]);
  Value depth =
      builder.mul(builder.signedCast(LaneOp::create(builder, AxisDepth), type), loop.getStep());
  auto loadFactors = [&](Value counter) {
    IRMapping mapping;
    mapping.map(loop.getInductionVar(), counter);
    mapping.map(loop.getRegionIterArgs(), loop.getInitArgs());
    for (Operation &op : loop.getBody()->without_terminator())
      builder.clone(op, mapping);
    return llvm::map_to_vector(factors,
                               [&](Value value) { return mapping.lookupOrDefault(value); });
  };
  auto multiply = [&](ValueRange loaded, ValueRange sums) {
    SmallVector<Value> next;
    for (auto [i, sum] : llvm::enumerate(sums))
      next.push_back(DotOp::create(builder, loaded[2 * i], loaded[(2 * i) + 1], sum));
    return next;
  };

  Value end = endOfWholeStrides(builder, kernel, loop, stride);
  ValueRange sums =
      builder
          .loop(loop.getLowerBound(), end, stride, loop.getInitArgs(),
                [&](Value start, ValueRange carried) {
                  return multiply(loadFactors(builder.addNoWrap(start, depth)), carried);
                })
          .getResults();
  Value hasRest = builder.compare(arith::CmpIPredicate::slt, end, loop.getUpperBound());
  scf::IfOp rest = builder.guard(hasRest, sums, [&] {
    SmallVector<Value> padding;
    for (auto [i, factor] : llvm::enumerate(factors))
      padding.push_back(arith::ConstantOp::create(
          builder, builder.getFloatAttr(factor.getType(), i % 2 ? 0.0 : -0.0)));
    Value remaining = builder.sub(loop.getUpperBound(), end);
    scf::IfOp loaded =
        builder.guard(builder.compare(arith::CmpIPredicate::slt, depth, remaining), padding,
                      [&] { return loadFactors(builder.addNoWrap(end, depth)); });
    return multiply(loaded.getResults(), sums);
  });
  loop.replaceAllUsesWith(rest.getResults());
  loop.erase();
}

} // namespace

std::optional<Product> findProduct(Kernel kernel) {
  std::optional<Product> product;
  for (scf::ForOp loop : collect<scf::ForOp>(kernel)) {
    SmallVector<math::FmaOp> steps = getSteps(loop);
    if (steps.empty())
      continue;
    if (!product)
      product = Product{.trips = getTripCount(loop)};
    DenseSet<Value> factors;
    for (math::FmaOp step : steps)
      factors.insert_range(getFactors(kernel, step));
    uint64_t factorBytes = 0;
    for (Value factor : factors) {
      unsigned bits = factor.getType().getIntOrFloatBitWidth();
      product->elementBits = std::max(product->elementBits, bits);
      factorBytes += bits / 8;
    }
    uint64_t loadedBytes = 0;
    for (Access load : collect<Access>(loop))
      loadedBytes += load.getSizeBytes();
    product->stagedBytes = std::max({product->stagedBytes, factorBytes, loadedBytes});
    product->sums = std::max<uint64_t>(product->sums, steps.size());
  }
  return product;
}

bool formDots(Kernel kernel) {
  bool formed = false;
  for (scf::ForOp loop : collect<scf::ForOp>(kernel)) {
    AxisAnalysis axes(kernel);
    SmallVector<Value> factors = matchFactors(kernel, axes, loop);
    if (factors.empty())
      continue;
    kernel.explain(loop.getLoc(), "this loop runs as a matrix product");
    rewrite(kernel, loop, factors);
    formed = true;
  }
  return formed;
}

} // namespace weft::simt
