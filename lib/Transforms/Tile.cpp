//===- Tile.cpp - Choose a tile and apply it ------------------------------===//
//
// What a tile is good for shows only once it is applied, so candidates are tried on copies.
//
//===----------------------------------------------------------------------===//

#include "TilePlan.h"

#include "weft/Analysis/Cost.h"
#include "weft/Transforms/Passes.h"

using namespace mlir;

namespace weft::simt {
namespace {

/// A copy of a kernel to experiment on.
class Trial {
public:
  explicit Trial(Kernel original) : copy(original.getFunction().clone()) {
    get().set(Kernel::Property::Explain, false);
  }
  Kernel get() const { return Kernel(copy.get()); }

private:
  OwningOpRef<func::FuncOp> copy;
};

bool tileAsProduct(Kernel kernel) {
  if (contains<BarrierOp>(kernel))
    for (auto pass : {removeStaging, simplify, findGlobalIds, simplify})
      pass(kernel);
  std::optional<Product> product = findProduct(kernel);
  std::optional<TilePlan> plan = product ? chooseProductTile(kernel, *product) : std::nullopt;
  if (!plan)
    return false;
  placeMemory(kernel);
  applyTile(kernel, takeCandidate(kernel, *plan));
  simplify(kernel);
  return formDots(kernel);
}

} // namespace

void tile(Kernel kernel) {
  bool isPlain = kernel.get(Kernel::Property::Plain);
  if (!isPlain && findProduct(kernel) && tileAsProduct(Trial(kernel).get())) {
    tileAsProduct(kernel);
    return;
  }
  placeMemory(kernel);
  if (isPlain)
    return applyTile(kernel, choosePlainTile(kernel));
  Trial plain(kernel);
  applyTile(plain.get(), choosePlainTile(kernel));
  simplify(plain.get());
  // A second body is worth its size only where threads are independent.
  constexpr uint64_t maxPeeledSize = 1000;
  bool mayPeel = !contains<BarrierOp, ShuffleOp, ReduceOp, WarpProductOp, scf::WhileOp>(kernel) &&
                 estimateSize(kernel.getFunction().getBody()) <= maxPeeledSize &&
                 kernel.get(Kernel::Property::MinThreads) >= 1 << 18;
  bool isRagged = mayPeel && assumeInterior(plain.get());
  simplify(plain.get());
  TilePlan plan = takeCandidate(kernel, chooseTile(kernel, profileKernel(plain.get())));
  applyTile(kernel, plan);
  if (mayPeel && (isRagged || plan.mergedThreads > 1 || contains<arith::MinSIOp>(kernel))) {
    simplify(kernel);
    peelInterior(kernel);
  }
}

} // namespace weft::simt
