//===- ChooseDepthTile.cpp - The cost model for tiles with a depth --------===//
//
// A matrix product takes the largest tile that the launch fills and the chip holds. Threads that
// walk memory in loops get a tile that is long in the contiguous direction. A sum in order is a
// chain that every warp of a tile would repeat, so it gets one warp and a deep pipeline instead.
//
//===----------------------------------------------------------------------===//

#include "TilePlan.h"

using namespace mlir;

namespace weft::simt {
namespace {

using Property = Kernel::Property;

/// Whether the sums fit in registers or a CPU's cache, and a GPU's operands in shared memory.
bool fitsOnChip(Kernel kernel, const Product &product, const TilePlan &plan) {
  uint64_t elements = product.sums * plan.countLanes();
  if (kernel.isForCpu())
    return elements <= 1 << 15;
  // Triton unrolls each product, and takes minutes over dozens of them.
  constexpr uint64_t maxSums = 8, maxRegisters = 128;
  // The estimate takes the tile to be square, so these leave some room. AMD keeps one stage less.
  Target target = kernel.getTarget();
  uint64_t roomKib = target.kind == Target::Kind::Amd ? 128 : 96;
  if (llvm::is_contained({"80", "90", "100"}, target.architecture))
    roomKib = 160;
  else if (target.architecture == "75")
    roomKib = 64;
  uint64_t side = (plan.shape[AxisX] + plan.shape[AxisY]) / 2;
  return product.sums <= maxSums && elements <= maxRegisters * plan.warps * warpSize &&
         product.stagedBytes * side * plan.shape[AxisDepth] * plan.stages <= roomKib * 1024;
}

} // namespace

std::optional<TilePlan> chooseProductTile(Kernel kernel, const Product &product) {
  Freedom freedom = findFreedom(kernel);
  std::optional<Dim3> block = kernel.getBlock();
  if (!block || !freedom.ignoresBlocks[0] || !freedom.ignoresBlocks[1])
    return std::nullopt;
  // A GPU's grid is too short along y and z for blocks to be split there.
  Dim3 unsplit = kernel.getSpace() || kernel.isForCpu() ? Dim3{1, 1, 1} : *block;
  if (unsplit[2] != 1)
    return std::nullopt;

  struct Choice {
    uint64_t minThreads;
    uint32_t rows, columns, depth, warps, stages;
  };
  // For each kind of element, from the largest launches down.
  constexpr std::array<Choice, 3> onTensorCores = {
      {{hugeLaunch, 128, 256, 64, 8, 3}, {largeLaunch, 64, 64, 64, 4, 4}, {0, 32, 32, 64, 4, 3}}};
  constexpr std::array<Choice, 3> forFloat = {
      {{hugeLaunch, 64, 128, 32, 4, 3}, {largeLaunch, 64, 64, 32, 4, 3}, {0, 32, 32, 32, 4, 3}}};
  constexpr std::array<Choice, 3> forDouble = {
      {{hugeLaunch, 64, 64, 16, 4, 3}, {largeLaunch, 64, 64, 16, 4, 3}, {0, 32, 32, 16, 4, 3}}};
  constexpr std::array<Choice, 3> onCpu = {{{largeLaunch, 128, 128, 128, 1, 1},
                                            {mediumLaunch, 64, 64, 64, 1, 1},
                                            {0, 32, 32, 32, 1, 1}}};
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
    if (kernel.get(Property::MinThreads) >= choice.minThreads && unsplit[1] <= choice.rows &&
        fitsInSpace(kernel, plan) && fitsOnChip(kernel, product, plan))
      return plan;
  }
  return std::nullopt;
}

std::optional<TilePlan> chooseWalkTile(Kernel kernel, const Walks &walks) {
  // Shorter loops would leave most lanes empty, and longer bodies are not bound by memory.
  constexpr uint64_t minTrips = 32, maxBodySize = 80;
  uint64_t threads = kernel.get(Property::MinThreads);
  bool isStarved = threads && threads < mediumLaunch && (walks.alongColumns || !walks.bytesPerTrip);
  if (!(walks.alongRows || (isStarved && !walks.isNested)) || walks.trips < minTrips ||
      walks.bodySize > (walks.bytesPerTrip ? maxBodySize : maxBodySize / 8))
    return std::nullopt;

  // Many threads with one aligned run each do better by MergeAccesses' whole cache lines.
  bool mayBeShort = walks.trips <= 256 || walks.trips == UINT64_MAX;
  if (threads >= mediumLaunch && (walks.isOrdered || kernel.get(Property::FastSums)) &&
      mayBeShort && !walks.rereads && !walks.hasOddRows && !walks.isNested)
    return std::nullopt;

  TilePlan plan = {.ignoresBlocks = findFreedom(kernel).ignoresBlocks};
  uint64_t bytes = std::max<uint64_t>(llvm::bit_ceil(walks.bytesPerTrip), 4);
  uint64_t length = llvm::bit_ceil(std::min<uint64_t>(walks.trips, 1 << 20));
  // Each warp holds this much of its rows, and only one can add in order without idling.
  constexpr uint64_t warpBytes = 8192, maxWarps = 8;
  plan.holdsRows = walks.alongRows && walks.rereads && !walks.isNested &&
                   length * bytes <= (walks.isOrdered ? warpBytes : warpBytes * maxWarps / 2);
  uint64_t lanes = warpSize;
  uint64_t depth = 0;
  if (plan.holdsRows) {
    depth = walks.isOrdered ? std::min<uint64_t>(length, 128) : length;
    lanes = std::clamp<uint64_t>(warpBytes / bytes / length, 2, warpSize);
    if (!walks.isOrdered)
      plan.warps = std::min(lanes * length * bytes * 4 / warpBytes, maxWarps * 2);
  } else if (walks.isOrdered) {
    // Triton keeps the other stages in flight on their way into shared memory.
    depth = std::clamp<uint64_t>((walks.isNested ? 256 : 512) / bytes, 16, length);
    plan.stages = kernel.getTarget().kind == Target::Kind::Amd ? 2 : 3;
  } else {
    depth =
        std::min<uint64_t>(length, (walks.alongRows ? 2048 : 512) / std::min<uint64_t>(bytes, 16));
    lanes = walks.alongRows ? std::clamp<uint64_t>(warpBytes / bytes / depth, 2, 64) : warpSize;
    plan.warps = 4;
  }
  plan.shape = {static_cast<uint32_t>(lanes), static_cast<uint32_t>(depth), 1, 1};
  return plan;
}

} // namespace weft::simt
