//===- FindProduct.cpp - A loop that sums products of a row and a column --===//
//
//   if (f(x) && g(y)) for (k...) sum = fma(A(y, k), B(k, x), sum)
//
// A and B are any code that only reads, so transposed, scaled and batched operands need no patterns
// of their own. The conditions must separate by axis, so that a row is needed or not whatever the
// column.
//
//===----------------------------------------------------------------------===//

#include "Product.h"

#include "weft/Analysis/Conditions.h"
#include "weft/Analysis/Products.h"

namespace weft::opencl {
namespace {

constexpr Variance::Set alongX = Variance::along(0), alongY = Variance::along(1);

class ProductFinder {
public:
  ProductFinder(Kernel kernel, Position ids, const AliasAnalysis &aliases)
      : kernel(kernel), ids(ids), aliases(aliases), variance(kernel) {}

  std::optional<Product> match(scf::ForOp loop) {
    Product product = {loop, {}, {}};
    Slicer slicer = getProductSlicer(kernel, ids, loop, &aliases);
    auto isShared = [&](Value bound) { return !getAxes(bound) && slicer.canRecompute(bound); };
    if (getConstant(loop.getStep()) != 1 || loop.getNumResults() == 0 || !mayBeProduct(loop) ||
        !isShared(loop.getLowerBound()) || !isShared(loop.getUpperBound()))
      return std::nullopt;

    for (auto [sum, next] : llvm::zip(loop.getRegionIterArgs(), loop.getYieldedValues())) {
      auto step = next.getDefiningOp<math::FmaOp>();
      if (!step || step.getC() != sum || step.getType().getIntOrFloatBitWidth() < 32)
        return std::nullopt;
      std::array<Value, 2> factors = {step.getA(), step.getB()};
      if (!orientFactors(factors, [&](Value factor) { return getAxes(factor); },
                         {alongX, alongY}) ||
          !slicer.canRecompute(factors[0]) || !slicer.canRecompute(factors[1]))
        return std::nullopt;
      product.factors.push_back(factors);
    }

    for (Operation *op = loop; !isa<func::FuncOp>(op->getParentOp()); op = op->getParentOp()) {
      auto branch = dyn_cast<scf::IfOp>(op->getParentOp());
      if (!branch ||
          !addConditions(product, branch.getCondition(), op->getBlock() != branch.thenBlock()))
        return std::nullopt;
    }
    return product;
  }

private:
  Variance::Set getAxes(Value value) const { return variance.get(value) & (alongX | alongY); }

  bool addConditions(Product &product, Value condition, bool isNegated) {
    Slicer slicer = getProductSlicer(kernel, ids, product.loop, nullptr);
    auto mixesAxes = [&](Value part) { return getAxes(part) == (alongX | alongY); };
    bool separates = true;
    forEachConjunct(condition, isNegated, mixesAxes, [&](Value part, bool isPartNegated) {
      product.conditions.push_back({part, isPartNegated, getAxes(part) == alongY});
      separates &= !mixesAxes(part) && slicer.canRecompute(part);
    });
    return separates;
  }

  Kernel kernel;
  Position ids;
  const AliasAnalysis &aliases;
  Variance variance;
};

} // namespace

Slicer getProductSlicer(Kernel kernel, Position ids, scf::ForOp loop,
                        const AliasAnalysis *aliases) {
  return {[=](Value value) mutable {
            return llvm::is_contained(ids, value) || value == loop.getInductionVar() ||
                   llvm::is_contained(kernel.getBody().getArguments(), value);
          },
          aliases};
}

std::optional<Product> findProduct(Kernel kernel, Position ids, const AliasAnalysis &aliases) {
  ProductFinder finder(kernel, ids, aliases);
  for (scf::ForOp loop : collect<scf::ForOp>(kernel))
    if (std::optional<Product> product = finder.match(loop))
      return product;
  return std::nullopt;
}

ProductSize measureProduct(Kernel kernel) {
  Position ids = gatherGlobalIds(kernel);
  IndexAnalysis indices(kernel);
  AliasAnalysis aliases(kernel, indices);
  std::optional<Product> product = findProduct(kernel, ids, aliases);
  if (!product)
    return {};
  ProductSize size;
  for (Type type : product->loop.getResultTypes())
    size.sumBytes += type.getIntOrFloatBitWidth() / 8;
  size.isNarrow = size.sumBytes == 4 && getNarrowFactors(product->factors.front());
  return size;
}

} // namespace weft::opencl
