//===- ChooseTile.cpp - The cost model that shapes tiles ------------------===//
//
// Within what Freedom.cpp allows, a GPU wants 16 contiguous bytes for each hardware thread, single
// warps where lanes leave loops at different times, and enough programs to fill it. A CPU wants
// long rows for straight code, and a few vectors' worth of lanes where values stay in registers
// across a loop.
//
//===----------------------------------------------------------------------===//

#include "TilePlan.h"

#include "weft/Analysis/Cost.h"
#include "weft/Dialect/Simt/SimtDialect.h"

using namespace mlir;

namespace weft::simt {
namespace {

using Property = Kernel::Property;

void setWarps(Kernel kernel, TilePlan &plan, uint32_t lanesPerThread) {
  uint32_t width = kernel.getTarget().kind == Target::Kind::Amd ? 64 : warpSize;
  plan.warps = std::clamp(plan.countLanes() / lanesPerThread / width, 1U, 1024 / width);
}

/// Brings the tile as near to `lanes` as the kernel allows, by changing its width.
void resize(Kernel kernel, TilePlan &plan, const Freedom &freedom, uint32_t lanes) {
  if (freedom.keepsBlocks)
    return;
  if (plan.byWarps) {
    plan.shape[AxisY] = std::clamp(lanes / warpSize, 1U, plan.shape[AxisY]);
    return;
  }
  // A GPU's grid is short along y and z, so only a CPU's blocks are split there.
  if (kernel.isForCpu())
    for (Axis axis : {AxisZ, AxisY}) {
      uint32_t widest = freedom.ignoresBlocks[0] ? 256 : plan.shape[AxisX];
      plan.shape[axis] = std::clamp(axis == AxisY ? lanes / widest : 1, 1U, plan.shape[axis]);
    }
  uint32_t width = std::max(lanes / (plan.shape[AxisY] * plan.shape[AxisZ]), 1U);
  plan.shape[AxisX] = freedom.ignoresBlocks[0] ? width : std::min(width, plan.shape[AxisX]);
  plan.ignoresBlocks = freedom.ignoresBlocks;
}

/// The most lanes in a tile that still leave enough programs to go round.
uint32_t getAffordableLanes(Kernel kernel) {
  uint64_t programs = kernel.isForCpu() ? 32 : 512;
  return std::clamp<uint64_t>(llvm::bit_floor(kernel.get(Property::MinThreads) / programs), 32,
                              4096);
}

/// The longest side, up to `most`, whose tiles cover the extent with little to spare.
uint32_t chooseSide(Value extent, uint32_t least, uint32_t most) {
  int64_t length = getConstant(extent).value_or(most);
  uint32_t side = most;
  while (side > least && 4 * llvm::alignTo(length, side) > 5 * llvm::alignTo(length, least))
    side /= 2;
  return side;
}

/// Whether each thread only writes a running integer along its own row, at a few instructions a
/// trip. Scalar code then keeps up with memory, which prefers one row to many at once.
bool outrunsMemoryAlone(Kernel kernel, const KernelProfile &profile) {
  constexpr uint64_t maxTripSize = 12;
  SmallVector<scf::ForOp> loops = collect<scf::ForOp>(kernel);
  return loops.size() == 1 && loops[0].getNumResults() > 0 && !profile.contiguousBytes &&
         !profile.broadcastsInLoop && !profile.hasWhile && contains<StoreOp>(loops[0]) &&
         estimateSize(loops[0].getRegion()) <= maxTripSize &&
         llvm::all_of(collect<Access>(loops[0]),
                      [](Access access) { return access.getSizeBytes() >= 4; }) &&
         llvm::all_of(loops[0].getResultTypes(), llvm::IsaPred<IntegerType>);
}

TilePlan chooseForCpu(Kernel kernel, const KernelProfile &profile, TilePlan plan) {
  Freedom freedom = findFreedom(kernel);
  uint32_t lanes = std::clamp(getAffordableLanes(kernel), 256U, 1024U);
  // A loop that carries nothing keeps nothing in registers, and its trips are best read whole.
  bool carries = profile.hasWhile || llvm::any_of(collect<scf::ForOp>(kernel), [](scf::ForOp loop) {
                   return loop.getNumResults() > 0;
                 });
  if (carries || kernel.get(Property::LocalBytes))
    lanes = 64;
  // More rows than this, walked at once, push each other out of the cache.
  if (profile.hasRaggedLoop || (profile.hasLoop && profile.scatters))
    lanes = 32;
  // Gathers for a few remaining lanes cost more than a short body does in scalar code.
  constexpr uint64_t maxScalarSize = 100;
  if (profile.scatters && freedom.isTotal() &&
      ((profile.hasLoadedBound && profile.size <= maxScalarSize) ||
       outrunsMemoryAlone(kernel, profile)))
    lanes = 1;
  resize(kernel, plan, freedom, lanes);
  if (ThreadSpaceOp space = kernel.getSpace()) {
    plan.shape[AxisX] = chooseSide(space.getExtents()[0], std::min(lanes, 16U), lanes);
    plan.shape[AxisY] = chooseSide(space.getExtents()[1], 1, lanes / plan.shape[AxisX]);
  }
  if (plan.byWarps || !freedom.ignoresBlocks[0] || !freedom.ignoresBlocks[1])
    return plan;
  if (profile.transposes && !profile.hasLoop)
    plan.shape[AxisX] = plan.shape[AxisY] = 32;
  // The rows of a tile share what is loaded and transposed for its columns.
  if (profile.broadcastsInLoop && profile.scatters && !profile.hasRaggedLoop) {
    plan.shape[AxisX] = 32;
    plan.shape[AxisY] = 8;
  }
  return plan;
}

/// Enough for 16-byte accesses, unless the code would grow too long or its accesses suffer.
uint32_t chooseLanesPerThread(Kernel kernel, const KernelProfile &profile, bool keepsBlocks) {
  if (!profile.contiguousBytes || profile.exchangesInHotLoop || profile.hasRaggedLoop ||
      kernel.get(Property::LocalBytes) || (keepsBlocks && !profile.streamsInLoop) ||
      profile.scatters || contains<WarpProductOp>(kernel))
    return 1;
  constexpr uint64_t maxSize = 2400;
  uint64_t wanted = std::clamp<int64_t>(16 / profile.contiguousBytes, 2, 8);
  // Each lane's sums stay in registers for as long as their loop runs.
  constexpr uint64_t maxCarried = 96;
  for (scf::ForOp loop : collect<scf::ForOp>(kernel))
    wanted = std::clamp<uint64_t>(maxCarried / std::max(loop.getNumResults(), 1U), 1, wanted);
  return llvm::bit_floor(std::clamp<uint64_t>(maxSize / profile.size, 1, wanted));
}

/// Gives each hardware thread a patch of several rows, if the threads in it share their loads.
bool choosePatch(Kernel kernel, const KernelProfile &profile, TilePlan &plan) {
  Freedom freedom = findFreedom(kernel);
  constexpr uint64_t minTaps = 5, maxSize = 400;
  if (!freedom.ignoresBlocks[0] || !freedom.ignoresBlocks[1] || profile.hasWhile ||
      profile.hasRaggedLoop || profile.size > maxSize || kernel.get(Property::LocalBytes) ||
      kernel.get(Property::MinThreads) < largeLaunch ||
      !(profile.broadcastsInLoop || (profile.stencilTaps >= minTaps && !profile.scatters)))
    return false;
  TilePlan patched = plan;
  patched.ignoresBlocks = freedom.ignoresBlocks;
  patched.mergedThreads = profile.sharesRows || profile.broadcastsInLoop ? 4 : 1;
  // A wide stencil spends much of its time in boundary tiles, so it wants them small.
  patched.mergedRows = profile.sharesRows && profile.stencilTaps > 25 ? 2 : 4;
  uint32_t columns = patched.mergedThreads > 1 ? 16 : warpSize;
  patched.shape[AxisX] = columns * patched.mergedThreads;
  patched.shape[AxisY] = std::max(128 / columns / plan.shape[AxisZ], 1U) * patched.mergedRows;
  // Blocks cannot be split along y, where the grid is short.
  patched.shape[AxisY] = std::max(patched.shape[AxisY], plan.shape[AxisY]);
  if (patched.countLanes() > 512 * patched.countMerged() || !fitsInSpace(kernel, patched))
    return false;
  setWarps(kernel, patched, patched.countMerged());
  plan = patched;
  return true;
}

TilePlan chooseForGpu(Kernel kernel, const KernelProfile &profile, TilePlan plan) {
  Freedom freedom = findFreedom(kernel);
  uint32_t perThread = chooseLanesPerThread(kernel, profile, freedom.keepsBlocks);
  // Spreading a warp's lanes over fewer threads pays only if its accesses stay long.
  if (plan.byWarps && !(profile.continuesAcrossWarps && profile.streamsInLoop))
    perThread = 1;
  // Trees in shared memory suffer from the strides that many lanes in one thread give.
  if (kernel.get(Property::NativeShared) && !plan.byWarps)
    perThread = std::min(perThread, 4U);
  // Fewer warps in a block mean more resident blocks, whose rows push each other out of the cache.
  if (profile.rereadBytes && freedom.keepsBlocks)
    perThread = std::min<uint32_t>(perThread, profile.rereadBytes < 4 ? 2 : 1);
  // Where reductions are all that a block shares, their steps are cheapest inside one thread.
  if (freedom.keepsBlocks && contains<ReduceOp>(kernel) && !kernel.get(Property::NativeShared) &&
      !profile.hasLoop && (!plan.byWarps || profile.continuesAcrossWarps))
    if (uint32_t wide = chooseLanesPerThread(kernel, profile, /*keepsBlocks=*/false); wide > 1)
      perThread = std::min(2 * wide, 8U);
  // Every warp runs what the source leaves to one thread, so the fewer the better.
  if (profile.serialWork >= profile.laneWork && profile.size <= 300 &&
      !kernel.get(Property::LocalBytes) && !contains<WarpProductOp>(kernel))
    perThread = std::max(perThread, profile.serialWork >= 4 * profile.laneWork ? 8U : 4U);
  uint32_t affordable = getAffordableLanes(kernel);
  if (profile.hasRaggedLoop && !freedom.keepsBlocks) {
    // The test for leaving a loop then stays within the warp.
    resize(kernel, plan, freedom, profile.streamsInLoop ? warpSize : 2 * warpSize);
    plan.warps = 1;
    return plan;
  }
  if (profile.transposes && !plan.byWarps && !profile.hasLoop && freedom.ignoresBlocks[0] &&
      freedom.ignoresBlocks[1] && plan.shape[AxisZ] == 1 && plan.shape[AxisY] <= 32 &&
      profile.size < 200) {
    plan.ignoresBlocks = freedom.ignoresBlocks;
    plan.shape[AxisX] = plan.shape[AxisY] = affordable >= 4096 ? 64 : 32;
    setWarps(kernel, plan, affordable >= 4096 ? 16 : 8);
    return plan;
  }
  if (!plan.byWarps && choosePatch(kernel, profile, plan))
    return plan;
  if (profile.sharesRows && freedom.ignoresBlocks[0] && !profile.hasWhile && affordable >= 512 &&
      profile.size <= 600 && !kernel.get(Property::LocalBytes) && plan.countLanes() <= 512) {
    plan.mergedThreads = profile.hasLoop && profile.size <= 100 ? 8 : 4;
    // Interleaved stores spread further with every merged thread.
    if (profile.scatters)
      plan.mergedThreads = 2;
    uint32_t threads =
        std::max(plan.mergedThreads == 8 ? plan.countLanes() / 2 : plan.countLanes(), 128U);
    resize(kernel, plan, freedom, threads * plan.mergedThreads);
    setWarps(kernel, plan, plan.mergedThreads);
    return plan;
  }
  // Each tile makes one update, and waits for all its loads before that.
  if (profile.hasCommonAtomic && freedom.isTotal() && perThread > 1 && !profile.hasLoop)
    perThread = 16;
  // A small launch needs all its threads to hide latency, spread over all the multiprocessors.
  if (kernel.get(Property::MinThreads) && affordable < 512) {
    perThread = 1;
    if (profile.hasLoop)
      resize(kernel, plan, freedom,
             std::max(affordable,
                      plan.countLanes() / plan.shape[AxisX] * std::min(plan.shape[AxisX], 16U)));
  } else if (freedom.ignoresBlocks[0]) {
    resize(kernel, plan, freedom,
           std::max(std::min(affordable, 256 * perThread), plan.countLanes()));
  }
  setWarps(kernel, plan, perThread);
  return plan;
}

} // namespace

bool fitsInSpace(Kernel kernel, const TilePlan &plan) {
  ThreadSpaceOp space = kernel.getSpace();
  return !space || llvm::all_of_zip(space.getExtents(), axisOfDim, [&](Value extent, Axis axis) {
    return getConstant(extent).value_or(INT32_MAX) * 2 >= plan.shape[axis];
  });
}

TilePlan choosePlainTile(Kernel kernel) {
  TilePlan plan;
  if (kernel.getSpace()) {
    plan = {.shape = {warpSize, 1, 8, 1}, .ignoresBlocks = {true, true, true}};
    setWarps(kernel, plan, 1);
    return plan;
  }
  std::optional<Dim3> block = kernel.getBlock();
  uint32_t threads = block ? (*block)[0] * (*block)[1] * (*block)[2]
                           : std::max<uint32_t>(kernel.get(Property::MaxThreadsPerBlock), 1);
  uint32_t flatLanes = std::max(llvm::bit_ceil(threads), warpSize);
  if (block)
    for (unsigned dim = 0; dim < 3; ++dim)
      plan.shape[axisOfDim[dim]] = llvm::bit_ceil((*block)[dim]);
  // Padding each side of an odd block can cost far more lanes than padding its size.
  plan.byWarps = !block || findFreedom(kernel).keepsWarps || plan.countLanes() > flatLanes;
  if (plan.byWarps)
    plan.shape = {warpSize, 1, flatLanes / warpSize, 1};
  else if (!kernel.isForCpu())
    plan.shape[AxisX] *= flatLanes / plan.countLanes();
  setWarps(kernel, plan, block ? 1 : 2);
  return plan;
}

TilePlan chooseTile(Kernel kernel, const KernelProfile &profile) {
  TilePlan plain = choosePlainTile(kernel);
  if (!kernel.getBlock())
    return plain;
  return kernel.isForCpu() ? chooseForCpu(kernel, profile, plain)
                           : chooseForGpu(kernel, profile, plain);
}

} // namespace weft::simt
