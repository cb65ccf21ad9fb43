//===- RegisterBudget.cpp - Trade registers for resident warps ------------===//
//
// The fewer registers a thread has, the more blocks fit a multiprocessor. A kernel gets as many
// blocks as the pressure of its original order allows, and then every register that this leaves.
//
//===----------------------------------------------------------------------===//

#include "Machine/Passes.h"

using namespace llvm;

namespace weft::sass {
namespace {

constexpr unsigned maxResidentBlocks = 32;
/// The scheduler leaves these for the gaps that aligned tuples cause.
constexpr unsigned spareRegisters = 3;
/// Below this, little is left of a thread's registers but spills.
constexpr unsigned minRegisters = 24;

unsigned registersForWarps(unsigned warps) {
  // Warps are dealt to the four quarters of a multiprocessor.
  unsigned share = registersPerMultiprocessor / (alignTo(warps, 4) * warpSize);
  return std::clamp<unsigned>(alignDown(share, registerGranule), minRegisters, maxRegisters);
}

} // namespace

RegisterBudget chooseRegisterBudget(const MachineFunction &function, const LaunchBounds &bounds) {
  const Architecture &architecture = function.set.architecture;
  const unsigned warps = divideCeil(bounds.blockThreads, warpSize);
  unsigned limit = std::min(registersForWarps(warps * bounds.minBlocks),
                            std::max(bounds.maxRegisters, minRegisters));

  unsigned pressure = measurePressure(function);
  unsigned needed = reservedRegisters + spareRegisters + pressure + pressure / 16;
  unsigned blocks = std::min(
      {maxResidentBlocks, architecture.residentThreads / (warps * warpSize),
       architecture.sharedBytes / std::max(function.program.kernel.staticSharedBytes, 1U)});
  while (blocks > 1 && registersForWarps(warps * blocks) < needed)
    --blocks;
  blocks /= bounds.occupancyDivisor;
  unsigned wanted =
      std::min(limit, registersForWarps(warps * std::max(blocks, 1U))) - reservedRegisters;
  // What a callee leaves alone, its callers can keep.
  if (!function.isKernel())
    wanted = std::min(wanted, needed + pressure / 4 + registerGranule);
  return {wanted - spareRegisters, wanted, limit - reservedRegisters};
}

} // namespace weft::sass
