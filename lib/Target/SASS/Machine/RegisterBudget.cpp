//===- RegisterBudget.cpp - Trade registers for resident warps ------------===//
//
// The fewer registers a thread has, the more blocks fit a multiprocessor. A kernel gets as many
// blocks as the pressure of its original order allows, and then every register that this leaves.
// Where that is few blocks, an order with less pressure is tried.
//
//===----------------------------------------------------------------------===//

#include "Machine/Liveness.h"
#include "Machine/Passes.h"

using namespace llvm;

namespace weft::sass {
namespace {

constexpr unsigned maxResidentBlocks = 32;
/// More than these hide little more latency.
constexpr unsigned enoughWarps = 32;
/// The scheduler leaves these for the gaps that aligned tuples cause.
constexpr unsigned spareRegisters = 3;
/// Below this, little is left of a thread's registers but spills.
constexpr unsigned minRegisters = 24;

unsigned registersForWarps(unsigned warps) {
  // Warps are dealt to the four quarters of a multiprocessor.
  unsigned share = registersPerMultiprocessor / (alignTo(warps, 4) * warpSize);
  return std::clamp<unsigned>(alignDown(share, registerGranule), minRegisters, maxRegisters);
}

unsigned registersFor(unsigned pressure) {
  return reservedRegisters + spareRegisters + pressure + pressure / 16;
}

/// How many of `blocks` can be resident.
unsigned fitBlocks(unsigned blocks, unsigned warps, unsigned pressure) {
  while (blocks > 1 && registersForWarps(warps * blocks) < registersFor(pressure))
    --blocks;
  return blocks;
}

} // namespace

RegisterBudget chooseRegisterBudget(MachineFunction &function, const LaunchBounds &bounds,
                                    bool mayReorder) {
  const Architecture &architecture = function.set.architecture;
  const unsigned warps = divideCeil(bounds.blockThreads, warpSize);
  unsigned limit = registersForWarps(warps * bounds.minBlocks);
  const unsigned mostBlocks = std::min(
      {maxResidentBlocks, architecture.residentThreads / (warps * warpSize),
       architecture.sharedBytes / std::max(function.program.kernel.staticSharedBytes, 1U)});
  unsigned pressure = measurePressure(function), blocks = fitBlocks(mostBlocks, warps, pressure);

  const unsigned enoughBlocks = std::min<unsigned>(mostBlocks, divideCeil(enoughWarps, warps));
  if (mayReorder && (blocks < enoughBlocks || registersFor(pressure) > limit)) {
    std::vector<Block> original = function.blocks;
    lowerPressure(function, std::min(limit, registersForWarps(warps * enoughBlocks)) * 3 / 4);
    unsigned lowered = measurePressure(function), more = fitBlocks(enoughBlocks, warps, lowered);
    if (more > blocks || (registersFor(pressure) > limit && lowered < pressure))
      std::tie(pressure, blocks) = std::pair(lowered, more);
    else
      function.blocks = std::move(original);
  }
  blocks /= bounds.occupancyDivisor;
  unsigned wanted =
      std::min(limit, registersForWarps(warps * std::max(blocks, 1U))) - reservedRegisters;
  // What a callee leaves alone, its callers can keep.
  if (!function.isKernel())
    wanted = std::min(wanted, registersFor(pressure) + pressure / 4 + registerGranule);
  return {wanted - spareRegisters, wanted, limit - reservedRegisters};
}

void scheduleWithin(MachineFunction &function, const RegisterBudget &budget) {
  // The words of a wide load die one by one, and leave gaps that little else can use. If nothing
  // fits, the first schedule is as good as any.
  constexpr unsigned attempts = 4;
  const std::vector<Block> original = function.blocks;
  std::vector<Block> first;
  unsigned pressure = budget.maxPressure;
  for (unsigned attempt = 0; attempt < attempts; ++attempt) {
    if (attempt > 1) {
      pressure -= pressure / 8;
      lowerPressure(function, pressure);
    }
    schedule(function, pressure, /*keepsLoadsWhole=*/attempt != 0);
    if (2 * measurePressure(function) <= budget.wanted || fitsRegisters(function, budget.wanted))
      return;
    if (attempt == 0)
      first = std::move(function.blocks);
    function.blocks = original;
    if (measurePressure(function) > budget.wanted || function.isRecursive())
      break;
  }
  function.blocks = std::move(first);
}

} // namespace weft::sass
