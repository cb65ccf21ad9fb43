//===- FormDots.cpp - Turn sums of products into matrix products ----------===//
//
//   for (k = 0; k < n; ++k) sum = fma(A(y, k), B(k, x), sum)   ->   simt.dot A, B, sum
//
// A and B are any code that only reads, so transposed, scaled and batched operands need no patterns
// of their own: all that matters is that one does not vary along x, nor the other along y.
//
// The terms are added in source order. Only 16-bit factors go to tensor cores.
//
//===----------------------------------------------------------------------===//

#include "LoopReductions.h"
#include "TilePlan.h"

#include "weft/Analysis/LoopNest.h"
#include "weft/Analysis/Products.h"

using namespace mlir;

namespace weft::simt {
namespace {

/// The loop's sums of products, if it does nothing else. Their factors are not yet widened, if
/// tensor cores may have them so.
SmallVector<Reduction> findSums(Kernel kernel, scf::ForOp loop) {
  SmallVector<Reduction> sums = findReductions(loop).value_or(SmallVector<Reduction>());
  if (sums.empty() || !mayBeProduct(loop) ||
      !llvm::all_of(sums, [](const Reduction &sum) { return sum.terms.size() == 2; }))
    return {};
  if (!kernel.get(Kernel::Property::StrictSums) && !kernel.isForCpu())
    for (Reduction &sum : sums)
      if (auto narrow = getNarrowFactors(sum.terms))
        sum.terms.assign(narrow->begin(), narrow->end());
  return sums;
}

/// Whether the bounds are uniform, or at least follow from the lanes' positions, as in a triangle.
bool hasRegularBounds(AxisAnalysis &axes, scf::ForOp loop) {
  if (axes.isUniform(loop.getLowerBound()) && axes.isUniform(loop.getUpperBound()))
    return true;
  IndexAnalysis &indices = axes.getIndices();
  constexpr int64_t reach = smallLimit + (smallLimit / 2);
  auto isRegular = [&](Value bound) {
    LinearForm form = indices.getExactForm(bound);
    return axes.isUniform(bound) || (indices.isWithin(form, -reach, reach) &&
                                     llvm::all_of(form.terms, [&](const auto &term) {
                                       return axes.isUniform(term.atom) ||
                                              isa_and_present<LaneOp>(term.atom.getDefiningOp());
                                     }));
  };
  return getConstant(loop.getStep()) == 1 && isRegular(loop.getLowerBound()) &&
         isRegular(loop.getUpperBound()) &&
         (axes.isUniform(loop.getLowerBound()) || axes.isUniform(loop.getUpperBound()));
}

/// Leaves the loop with the trips that every lane makes, and gives the others to a copy. Masking
/// them instead would multiply by zero what may be a NaN.
void keepCommonTrips(AxisAnalysis &axes, scf::ForOp loop) {
  ScalarBuilder builder(loop);
  Value first = loop.getLowerBound();
  Value end = loop.getUpperBound();
  // Both cuts are round numbers, which keeps loads wide.
  constexpr int64_t roundBits = 5;
  auto roundDown = [&](Value value) {
    return builder.mul(builder.ashr(value, roundBits), 1 << roundBits);
  };
  if (!axes.isUniform(first)) {
    Value latest = ReduceOp::create(builder, Combiner::Max, Scope::Block, first);
    Value cut = roundDown(builder.add(latest, (1 << roundBits) - 1));
    auto head = cast<scf::ForOp>(builder.clone(*loop));
    head.setUpperBound(ScalarBuilder(head).binary<arith::MinSIOp>(cut, end));
    loop.setLowerBound(cut);
    loop.getInitArgsMutable().assign(head.getResults());
  } else if (!axes.isUniform(end)) {
    Value earliest = ReduceOp::create(builder, Combiner::Min, Scope::Block, end);
    Value cut = builder.binary<arith::MaxSIOp>(roundDown(earliest), first);
    builder.setInsertionPointAfter(loop);
    auto tail = cast<scf::ForOp>(builder.clone(*loop));
    loop.replaceAllUsesWith(tail);
    tail.setLowerBound(cut);
    tail.getInitArgsMutable().assign(loop.getResults());
    loop.setUpperBound(cut);
  }
}

} // namespace

std::optional<Product> findProduct(Kernel kernel) {
  std::optional<Product> product;
  for (scf::ForOp loop : collect<scf::ForOp>(kernel)) {
    SmallVector<Reduction> sums = findSums(kernel, loop);
    if (sums.empty())
      continue;
    if (!product)
      product = Product{.trips = getTripCount(loop)};
    DenseSet<Value> factors;
    for (const Reduction &sum : sums)
      factors.insert_range(sum.terms);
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
    product->sums = std::max<uint64_t>(product->sums, sums.size());
  }
  return product;
}

bool formDots(Kernel kernel) {
  // Each loop that is tried costs two analyses of the whole kernel.
  constexpr unsigned maxTries = 32;
  bool formed = false;
  unsigned tries = 0;
  for (scf::ForOp loop : collect<scf::ForOp>(kernel)) {
    SmallVector<Reduction> sums = findSums(kernel, loop);
    if (sums.empty())
      continue;
    if (++tries > maxTries)
      break;
    AxisAnalysis bounds(kernel);
    if (!hasRegularBounds(bounds, loop))
      continue;
    keepCommonTrips(bounds, loop);
    AxisAnalysis axes(kernel);
    auto getAxes = [&](Value factor) { return axes.getAxes(factor); };
    if (!llvm::all_of(sums, [&](Reduction &sum) {
          return orientFactors(sum.terms, getAxes, {axisBit(AxisY), axisBit(AxisX)});
        }))
      continue;
    kernel.explain(loop.getLoc(), "this loop runs as a matrix product");
    runAlongDepth(kernel, loop, sums, /*unrolled=*/false);
    formed = true;
  }
  return formed;
}

} // namespace weft::simt
