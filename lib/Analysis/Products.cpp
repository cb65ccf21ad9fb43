//===- Products.cpp - What all back ends ask of a matrix product ----------===//

#include "weft/Analysis/Products.h"

#include "weft/Analysis/LoopNest.h"

using namespace mlir;

namespace weft::simt {

bool mayBeProduct(scf::ForOp loop) {
  constexpr uint64_t minTrips = 16;
  return getTripCount(loop).value_or(minTrips) >= minTrips &&
         llvm::all_of(collect<Operation *>(loop), [](Operation *op) {
           auto load = dyn_cast<LoadOp>(op);
           return load ? !load.getIsVolatile()
                       : isa<scf::IfOp, scf::ForOp>(op) || isMemoryEffectFree(op);
         });
}

bool orientFactors(MutableArrayRef<Value> factors, function_ref<unsigned(Value)> getAxes,
                   std::array<unsigned, 2> axes) {
  if (getAxes(factors[0]) == axes[1])
    std::swap(factors[0], factors[1]);
  return getAxes(factors[0]) == axes[0] && getAxes(factors[1]) == axes[1];
}

std::optional<std::array<Value, 2>> getNarrowFactors(ArrayRef<Value> factors) {
  auto a = factors[0].getDefiningOp<arith::ExtFOp>();
  auto b = factors[1].getDefiningOp<arith::ExtFOp>();
  if (!a || !b || a.getIn().getType() != b.getIn().getType() || !a.getType().isF32())
    return std::nullopt;
  return {{a.getIn(), b.getIn()}};
}

} // namespace weft::simt
