//===- Tile.cpp - Choose a tile and apply it ------------------------------===//
//
// There are three kinds of tile: for a matrix product, for threads that walk memory in loops of
// their own, and for all others. What a tile is good for shows only once it is applied, so each
// kind is attempted on a copy.
//
//===----------------------------------------------------------------------===//

#include "Attempt.h"
#include "TilePlan.h"

#include "weft/Analysis/Cost.h"
#include "weft/Transforms/Passes.h"
#include "weft/Transforms/Portable.h"

using namespace mlir;

namespace weft::simt {
namespace {

using Property = Kernel::Property;

void apply(Kernel kernel, const TilePlan &plan) {
  placeMemory(kernel);
  applyTile(kernel, plan);
  simplify(kernel);
}

bool multiplies(Kernel kernel) {
  std::optional<Product> product = findProduct(kernel);
  std::optional<TilePlan> plan = product ? chooseProductTile(kernel, *product) : std::nullopt;
  if (!plan)
    return false;
  apply(kernel, takeCandidate(kernel, *plan));
  return formDots(kernel);
}

bool tileAsProduct(Kernel kernel) {
  runPasses(kernel, {exposeReductions});
  if (!findProduct(kernel))
    return false;
  if (contains<BarrierOp>(kernel))
    runPasses(kernel, {removeStaging, findGlobalIds});
  return attempt(kernel, [](Kernel copy) { return tryToRecoverAxes(copy) && multiplies(copy); }) ||
         multiplies(kernel);
}

/// Sets `obstacle` if the tile would have paid.
bool tileAsWalks(Kernel kernel, std::optional<Obstacle> &obstacle) {
  runPasses(kernel, {exposeReductions});
  std::optional<Walks> walks;
  inspect(kernel, [&](Kernel copy) {
    apply(copy, choosePlainTile(copy));
    walks = findWalks(copy);
  });
  std::optional<TilePlan> plan = walks ? chooseWalkTile(kernel, *walks) : std::nullopt;
  if (!plan)
    return false;
  obstacle = walks->obstacle;
  if (obstacle)
    return false;
  apply(kernel, takeCandidate(kernel, *plan));
  return spreadLoops(kernel, plan->holdsRows);
}

bool mayWalk(Kernel kernel) {
  Dim3 block = kernel.getBlock().value_or(Dim3());
  return !kernel.isForCpu() && block[1] == 1 && block[2] == 1 && !kernel.getSpace() &&
         contains<scf::ForOp>(kernel) && !contains<scf::WhileOp>(kernel) &&
         !kernel.get(Property::LocalBytes) && findFreedom(kernel).isTotal();
}

/// How a kernel's interior behaves under the plain tile.
struct Survey {
  KernelProfile profile;
  bool mayPeel = false;
  bool hasRaggedEdges = false;
};

Survey survey(Kernel kernel) {
  // A second body is worth its size only where threads are independent.
  constexpr uint64_t maxPeeledSize = 1000;
  Survey found;
  found.mayPeel = !contains<BarrierOp, ShuffleOp, ReduceOp, WarpProductOp, scf::WhileOp>(kernel) &&
                  estimateSize(kernel.getFunction().getBody()) <= maxPeeledSize &&
                  kernel.get(Property::MinThreads) >= largeLaunch;
  inspect(kernel, [&](Kernel copy) {
    apply(copy, choosePlainTile(copy));
    if (found.mayPeel) {
      found.hasRaggedEdges = assumeInterior(copy);
      simplify(copy);
    }
    found.profile = profileKernel(copy);
  });
  return found;
}

/// Numbers the threads afresh if their accesses gain by it.
void renumberForMemory(Kernel kernel, Survey &current) {
  const KernelProfile before = current.profile;
  bool divides = contains<arith::DivUIOp, arith::RemUIOp>(kernel);
  if (!before.transposes && !before.scatters && !divides)
    return;
  attempt(kernel, [&](Kernel copy) {
    if (!tryToRecoverAxes(copy))
      return false;
    simplify(copy);
    Survey renumbered = survey(copy);
    const KernelProfile &after = renumbered.profile;
    bool straightens = before.transposes && !before.contiguousBytes && !after.transposes;
    bool gains = straightens || before.scatters || after.sharesRows ||
                 after.stencilTaps > std::max<uint64_t>(before.stencilTaps, 2);
    bool pays = gains && !after.scatters && after.contiguousBytes;
    // A CPU's vectors gain whenever they no longer straddle rows.
    if (kernel.isForCpu() && divides && !before.hasRaggedLoop)
      pays |= after.contiguousBytes && (before.scatters || !after.scatters);
    if (!pays)
      return false;
    current = renumbered;
    return true;
  });
}

void tileThreads(Kernel kernel) {
  Survey found = survey(kernel);
  renumberForMemory(kernel, found);
  placeMemory(kernel);
  TilePlan plan = takeCandidate(kernel, chooseTile(kernel, found.profile));
  applyTile(kernel, plan);
  if (found.mayPeel && (found.hasRaggedEdges || plan.countMerged() > 1)) {
    simplify(kernel);
    peelInterior(kernel);
  }
}

} // namespace

void tile(Kernel kernel) {
  if (kernel.get(Property::Plain)) {
    placeMemory(kernel);
    return applyTile(kernel, choosePlainTile(kernel));
  }
  dropDuplicateThreads(kernel);
  // A portable product adds in its back end's order.
  bool mayMultiply = !isPortable(kernel) || !kernel.get(Property::StrictSums);
  if (contains<scf::ForOp>(kernel) && contains<math::FmaOp>(kernel) && mayMultiply &&
      attempt(kernel, tileAsProduct))
    return;
  if (contains<scf::ForOp>(kernel))
    runPasses(kernel, {jamLoops, forwardAccesses});
  if (isPortable(kernel))
    return tileForPortable(kernel);
  std::optional<Obstacle> obstacle;
  if (mayWalk(kernel) && attempt(kernel, [&](Kernel copy) { return tileAsWalks(copy, obstacle); }))
    return;
  if (obstacle)
    kernel.explain(obstacle->location,
                   "this loop's trips cannot run side by side, because " + obstacle->reason);
  tileThreads(kernel);
}

} // namespace weft::simt
