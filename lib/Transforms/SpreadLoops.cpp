//===- SpreadLoops.cpp - Make a thread's own loop an axis of the tile -----===//
//
// A thread that walks a row reads memory far from its neighbours', and a few thousand threads that
// walk columns cannot keep enough loads in flight. With its trips along the depth axis, such a loop
// reads a whole patch of the matrix at once, in whichever order is contiguous.
//
// A short row that is read several times is not looped over at all, so that ForwardAccesses can
// keep it in registers.
//
// The tile has few lanes along x, which would starve any other loop. So either all innermost loops
// qualify or the kernel is left alone. Each must have uniform bounds and independent trips, and
// carry nothing but reductions.
//
//===----------------------------------------------------------------------===//

#include "LoopReductions.h"
#include "TilePlan.h"

#include "weft/Analysis/AliasAnalysis.h"
#include "weft/Analysis/Cost.h"
#include "weft/Analysis/LoopNest.h"
#include "weft/Analysis/Stride.h"

using namespace mlir;

namespace weft::simt {
namespace {

bool hasUniformBounds(AxisAnalysis &axes, scf::ForOp loop) {
  return axes.isUniform(loop.getInductionVar()) && axes.isUniform(loop.getUpperBound());
}

/// Why the loop's trips cannot be lanes, or nothing if they can.
std::optional<StringLiteral> findObstacle(Kernel kernel, AxisAnalysis &axes, scf::ForOp loop) {
  if (!hasUniformBounds(axes, loop))
    return StringLiteral("its bounds differ between threads");
  std::optional<SmallVector<Reduction>> reductions = findReductions(loop);
  if (!reductions)
    return StringLiteral("it carries a value that is no plain sum, minimum or maximum");
  if (llvm::any_of(*reductions,
                   [&](const Reduction &own) { return own.isPrefix && isOrdered(kernel, own); }))
    return StringLiteral("its running sum keeps its order; '--fp-order=fast' would free it");
  // Triton 3.6 gets a batch of `double` products wrong.
  if (llvm::any_of(*reductions, [&](const Reduction &own) {
        return isOrdered(kernel, own) && own.terms.size() == 2 && own.terms[0].getType().isF64() &&
               !axes.isUniform(own.terms[0]) && !axes.isUniform(own.terms[1]);
      }))
    return StringLiteral(
        "its sum of 'double' products keeps its order; '--fp-order=fast' would free it");
  if (!AliasAnalysis(kernel, axes.getIndices()).hasIndependentTrips(loop))
    return StringLiteral("one trip may touch what another writes");
  return std::nullopt;
}

void describeLoop(Walks &walks, Kernel kernel, AxisAnalysis &axes, scf::ForOp loop) {
  int64_t bytesPerTrip = 0;
  for (Access access : collect<Access>(loop)) {
    if (isInvariantIn(access.getOffset(), loop))
      continue;
    int64_t bytes = access.getElementBytes();
    int64_t perTrip =
        axes.getIndices().getLikelyForm(access.getOffset()).getCoefficient(loop.getInductionVar());
    std::optional<int64_t> perThread = estimateStride(axes, access.getOffset(), AxisX);
    if (perThread == 0)
      continue;
    // Two threads' rows are at least a sector apart.
    constexpr int64_t sectorBytes = 32;
    bool isRow = perTrip != 0 && std::abs(perTrip) <= 4 * bytes &&
                 std::abs(perThread.value_or(sectorBytes)) >= sectorBytes;
    walks.alongRows |= isRow;
    LinearForm start =
        axes.getIndices().getModularForm(access.getOffset()).filter([&](const auto &term) {
          return !axes.isUniform(term.atom);
        });
    walks.hasOddRows |= isRow && axes.getIndices().getDivisor(start) < 16;
    walks.alongColumns |= perThread == bytes;
    bytesPerTrip += isa<LoadOp>(*access) ? bytes : 0;
  }
  walks.bytesPerTrip = std::max<uint64_t>(walks.bytesPerTrip, bytesPerTrip);
  walks.bodySize = std::max(walks.bodySize, estimateSize(loop.getRegion()));
  walks.trips = std::max(walks.trips, getTripCount(loop).value_or(UINT64_MAX));
  for (const Reduction &reduction : findReductions(loop).value_or(SmallVector<Reduction>()))
    walks.isOrdered |= isOrdered(kernel, reduction);
}

} // namespace

std::optional<Walks> findWalks(Kernel kernel) {
  AxisAnalysis axes(kernel);
  Walks walks;
  for (scf::ForOp loop : collect<scf::ForOp>(kernel)) {
    if (!isInnermostLoop(loop)) {
      // A loop that strides over the grid only hands out more rows.
      bool isStrided = !getConstant(loop.getStep()) && axes.isUniform(loop.getUpperBound());
      if (!isStrided && !hasUniformBounds(axes, loop))
        return std::nullopt;
      walks.isNested |= !isStrided;
      continue;
    }
    describeLoop(walks, kernel, axes, loop);
    if (std::optional<StringLiteral> obstacle = findObstacle(kernel, axes, loop))
      walks.obstacle = {loop.getLoc(), *obstacle};
  }
  walks.rereads = profileKernel(kernel).rereadBytes != 0;
  return walks;
}

bool spreadLoops(Kernel kernel, bool unrolled) {
  for (scf::ForOp loop : llvm::filter_to_vector(collect<scf::ForOp>(kernel), isInnermostLoop)) {
    AxisAnalysis axes(kernel);
    std::optional<SmallVector<Reduction>> reductions = findReductions(loop);
    if (!reductions || findObstacle(kernel, axes, loop))
      return false;
    // A factor that all threads share makes the product a matrix times a vector.
    for (Reduction &sum : *reductions)
      if (sum.terms.size() == 2 && axes.isUniform(sum.terms[1]))
        std::swap(sum.terms[0], sum.terms[1]);
    kernel.explain(loop.getLoc(), unrolled ? "this loop's whole row is held in registers"
                                           : "this loop's trips run side by side");
    bool hasConstantBounds = getConstant(loop.getLowerBound()) && getConstant(loop.getUpperBound());
    runAlongDepth(kernel, loop, *reductions, unrolled && hasConstantBounds);
  }
  return true;
}

} // namespace weft::simt
