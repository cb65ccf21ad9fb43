//===- ChooseTile.cpp - The cost model that shapes tiles ------------------===//
//
// What is legal comes first. Threads that share memory or a barrier stay in one tile, and so do the
// lanes of a warp that exchange values. Other blocks may be split. Along a dimension that the
// kernel uses no bare `blockIdx` for, they may be merged too, unless threads may wait for one
// another.
//
// Within that, a GPU wants 16 contiguous bytes for each hardware thread, single warps where lanes
// leave loops at different times, and enough programs to fill it. A CPU wants long rows for
// straight code, and a few vectors' worth of lanes where values stay in registers across a loop.
//
//===----------------------------------------------------------------------===//

#include "TilePlan.h"

#include "weft/Dialect/Simt/SimtDialect.h"

using namespace mlir;

namespace weft::simt {
namespace {

using Property = Kernel::Property;

struct Freedom {
  bool keepsWarps = false;
  bool keepsBlocks = false;
  std::array<bool, 3> ignoresBlocks = {};
};

Freedom findFreedom(Kernel kernel) {
  Freedom freedom;
  std::array<bool, 3> seesBlocks = {};
  kernel.getFunction().walk([&](Operation *op) {
    TypeSwitch<Operation *>(op)
        .Case<ShuffleOp, WarpLaneOp, WarpProductOp>([&](auto) { freedom.keepsWarps = true; })
        .Case<ReduceOp, FenceOp>([&](auto scoped) {
          (scoped.getScope() == Scope::Warp ? freedom.keepsWarps : freedom.keepsBlocks) = true;
        })
        .Case([&](BarrierOp) { freedom.keepsBlocks = true; })
        .Case([&](BufferOp buffer) { freedom.keepsBlocks |= buffer.getSpace() == Space::Shared; })
        .Case([&](Access access) {
          bool mayWait = op->getParentOfType<scf::WhileOp>() && !op->use_empty();
          freedom.keepsBlocks |= mayWait && isSynchronizing(access);
        })
        .Case([&](BlockIdOp position) { seesBlocks[position.getDim()] = true; });
  });
  // A reduction over bits of the rank needs the ranks in order.
  if (std::optional<Dim3> block = kernel.getBlock(); block && (*block)[1] * (*block)[2] > 1)
    for (ReduceOp reduce : collect<ReduceOp>(kernel))
      freedom.keepsWarps |= !reduce.getBits().empty();
  freedom.keepsBlocks |= !kernel.getBlock() || !kernel.get(Property::SmallGrid);
  for (unsigned dim = 0; dim < 3; ++dim)
    freedom.ignoresBlocks[dim] = !freedom.keepsBlocks && !freedom.keepsWarps && !seesBlocks[dim];
  return freedom;
}

uint32_t countLanes(const TilePlan &plan) {
  return plan.shape[AxisX] * plan.shape[AxisY] * plan.shape[AxisZ];
}

void setWarps(Kernel kernel, TilePlan &plan, uint32_t lanesPerThread) {
  uint32_t width = kernel.getTarget().kind == Target::Kind::Amd ? 64 : warpSize;
  plan.warps = std::clamp(countLanes(plan) / lanesPerThread / width, 1U, 1024 / width);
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

TilePlan chooseForCpu(Kernel kernel, const KernelProfile &profile, TilePlan plan) {
  Freedom freedom = findFreedom(kernel);
  uint32_t lanes = std::clamp(getAffordableLanes(kernel), 256U, 1024U);
  if (profile.hasLoop || kernel.get(Property::LocalBytes))
    lanes = 64;
  if (profile.hasRaggedLoop)
    lanes = 32;
  resize(kernel, plan, freedom, lanes);
  if (profile.transposes && !plan.byWarps && !profile.hasLoop && freedom.ignoresBlocks[0] &&
      freedom.ignoresBlocks[1])
    plan.shape[AxisX] = plan.shape[AxisY] = 32;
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
  if (profile.rereads && freedom.keepsBlocks)
    perThread = std::min<uint32_t>(perThread, profile.contiguousBytes < 4 ? 2 : 1);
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
  if (profile.sharesRows && freedom.ignoresBlocks[0] && !profile.hasWhile && affordable >= 512 &&
      profile.size <= 600 && !kernel.get(Property::LocalBytes) && countLanes(plan) <= 512) {
    plan.mergedThreads = profile.hasLoop && profile.size <= 100 ? 8 : 4;
    // Interleaved stores spread further with every merged thread.
    if (profile.scatters)
      plan.mergedThreads = 2;
    uint32_t threads =
        std::max(plan.mergedThreads == 8 ? countLanes(plan) / 2 : countLanes(plan), 128U);
    resize(kernel, plan, freedom, threads * plan.mergedThreads);
    setWarps(kernel, plan, plan.mergedThreads);
    return plan;
  }
  // A small launch needs all its threads to hide latency, spread over all the multiprocessors.
  if (kernel.get(Property::MinThreads) && affordable < 512) {
    perThread = 1;
    if (profile.hasLoop)
      resize(kernel, plan, freedom, affordable);
  } else if (freedom.ignoresBlocks[0]) {
    resize(kernel, plan, freedom,
           std::max(std::min(affordable, 256 * perThread), countLanes(plan)));
  }
  setWarps(kernel, plan, perThread);
  return plan;
}

/// Whether the sums fit in registers or a CPU's cache, and a GPU's operands in shared memory.
bool fitsOnChip(Kernel kernel, const Product &product, const TilePlan &plan) {
  uint64_t elements = product.sums * countLanes(plan);
  if (kernel.isForCpu())
    return elements <= 1 << 15;
  // Triton unrolls each product, and takes minutes over dozens of them.
  constexpr uint64_t maxSums = 8, maxRegisters = 128;
  // The estimate takes the tile to be square, so these leave some room. AMD keeps one stage less.
  Target target = kernel.getTarget();
  uint64_t roomKib = target.kind == Target::Kind::Amd ? 128 : 96;
  if (llvm::is_contained({"80", "90", "100"}, target.architecture))
    roomKib = 160;
  uint64_t side = (plan.shape[AxisX] + plan.shape[AxisY]) / 2;
  return product.sums <= maxSums && elements <= maxRegisters * plan.warps * warpSize &&
         product.stagedBytes * side * plan.shape[AxisDepth] * plan.stages <= roomKib * 1024;
}

} // namespace

TilePlan choosePlainTile(Kernel kernel) {
  TilePlan plan;
  std::optional<Dim3> block = kernel.getBlock();
  uint32_t threads = block ? (*block)[0] * (*block)[1] * (*block)[2]
                           : std::max<uint32_t>(kernel.get(Property::MaxThreadsPerBlock), 1);
  uint32_t flatLanes = std::max(llvm::bit_ceil(threads), warpSize);
  if (block)
    for (unsigned dim = 0; dim < 3; ++dim)
      plan.shape[axisOfDim[dim]] = llvm::bit_ceil((*block)[dim]);
  // Padding each side of an odd block can cost far more lanes than padding its size.
  plan.byWarps = !block || findFreedom(kernel).keepsWarps || countLanes(plan) > flatLanes;
  if (plan.byWarps)
    plan.shape = {warpSize, 1, flatLanes / warpSize, 1};
  else if (!kernel.isForCpu())
    plan.shape[AxisX] *= flatLanes / countLanes(plan);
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

std::optional<TilePlan> chooseProductTile(Kernel kernel, const Product &product) {
  Freedom freedom = findFreedom(kernel);
  std::optional<Dim3> block = kernel.getBlock();
  if (!block || !freedom.ignoresBlocks[0] || !freedom.ignoresBlocks[1] || (*block)[2] != 1)
    return std::nullopt;

  struct Choice {
    unsigned minThreadsLog2;
    uint32_t rows, columns, depth, warps, stages;
  };
  // For each kind of element, from the largest launches down.
  constexpr std::array<Choice, 3> onTensorCores = {
      {{21, 128, 256, 64, 8, 3}, {18, 64, 64, 64, 4, 4}, {0, 32, 32, 64, 4, 3}}};
  constexpr std::array<Choice, 3> forFloat = {
      {{21, 64, 128, 32, 4, 3}, {18, 64, 64, 32, 4, 3}, {0, 32, 32, 32, 4, 3}}};
  constexpr std::array<Choice, 3> forDouble = {
      {{21, 64, 64, 16, 4, 3}, {18, 64, 64, 16, 4, 3}, {0, 32, 32, 16, 4, 3}}};
  constexpr std::array<Choice, 3> onCpu = {
      {{18, 128, 128, 128, 1, 1}, {15, 64, 64, 64, 1, 1}, {0, 32, 32, 32, 1, 1}}};
  unsigned bits = product.elementBits;
  const auto &forGpu = bits == 16 ? onTensorCores : (bits == 32 ? forFloat : forDouble);
  // AMD's 64 KiB of local memory holds fewer stages.
  bool isAmd = kernel.getTarget().kind == Target::Kind::Amd;
  for (const Choice &choice : kernel.isForCpu() ? onCpu : forGpu) {
    // A short loop, such as one over a staged tile, becomes a single product.
    uint32_t depth = choice.depth;
    if (product.trips && *product.trips <= std::max(depth, 32U))
      depth = llvm::bit_floor(*product.trips);
    TilePlan plan = {.shape = {choice.columns, depth, choice.rows, 1},
                     .ignoresBlocks = {true, true, false},
                     .warps = choice.warps,
                     .stages = isAmd ? 2 : choice.stages};
    if (std::max<uint64_t>(kernel.get(Property::MinThreads), 1) >> choice.minThreadsLog2 &&
        (kernel.isForCpu() || (*block)[1] <= choice.rows) && fitsOnChip(kernel, product, plan))
      return plan;
  }
  return std::nullopt;
}

} // namespace weft::simt
