//===- VaryTile.cpp - The plans that the tuner may try --------------------===//
//
// The cost model has settled what is legal, so the candidates keep its mapping of threads and vary
// only what no proof depends on: the warps, the stages, and the sides along which tiles already
// disregard blocks. One may need more registers or shared memory than a device has; the tuner then
// passes over it.
//
//===----------------------------------------------------------------------===//

#include "TilePlan.h"

namespace weft::simt {
namespace {

/// Sizes change by these powers of two, and stages by this number.
struct Step {
  int width = 0, height = 0, warps = 0, stages = 0;
};

// The likeliest gains come first.
constexpr auto steps = std::to_array<Step>({
    {.warps = -1},
    {.warps = 1},
    {.width = 1},
    {.width = -1},
    {.width = -1, .warps = -1},
    {.height = 1, .warps = 1},
    {.height = -1},
    {.stages = 1},
    {.width = 1, .warps = 1},
    {.warps = -2},
    {.width = 2},
    {.width = -2, .warps = -2},
    {.warps = -3},
    {.warps = 2},
});

/// Each costs the tuner a compilation.
constexpr size_t maxCandidates = 10;

uint32_t scale(uint32_t size, int power) { return power < 0 ? size >> -power : size << power; }

std::optional<TilePlan> vary(Kernel kernel, TilePlan plan, Step step) {
  // `tt.dot` and a CPU's vectors both need this many.
  constexpr uint32_t minSide = 16;
  auto resize = [&](unsigned dim, int power) {
    uint32_t &side = plan.shape[axisOfDim[dim]];
    bool isFree = plan.ignoresBlocks[dim] && side >= minSide;
    side = scale(side, power);
    return !power || (isFree && side >= minSide);
  };
  if (!resize(0, step.width) || !resize(1, step.height) || (step.stages && plan.stages == 1))
    return std::nullopt;
  if (kernel.isForCpu())
    return step.warps || step.stages ? std::nullopt : std::optional(plan);

  plan.warps = scale(plan.warps, step.warps);
  plan.stages += step.stages;
  uint32_t threads = plan.warps * (kernel.getTarget().kind == Target::Kind::Amd ? 64 : warpSize);
  uint32_t lanes = plan.countLanes();
  // Triton unrolls a thread's lanes, which are sums in registers if there is a product.
  uint32_t maxLanesPerThread = plan.shape[AxisDepth] > 1 ? 128 : 32;
  if (!threads || threads > 1024 || lanes < threads * plan.countMerged() ||
      lanes > threads * maxLanesPerThread)
    return std::nullopt;
  return plan;
}

} // namespace

TilePlan takeCandidate(Kernel kernel, const TilePlan &chosen) {
  llvm::SmallVector<TilePlan> plans = {chosen};
  for (Step step : steps)
    if (std::optional<TilePlan> plan = vary(kernel, chosen, step);
        plan && plans.size() < maxCandidates)
      plans.push_back(*plan);
  return plans[kernel.offerCandidates(plans.size())];
}

} // namespace weft::simt
