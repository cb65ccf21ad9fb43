//===- KernelProfile.cpp - What the choice of a tile depends on -----------===//
//
// These are estimates that guide speed. No result depends on them.
//
//===----------------------------------------------------------------------===//

#include "weft/Analysis/KernelProfile.h"

#include "weft/Analysis/Cost.h"
#include "weft/Analysis/LoopNest.h"
#include "weft/Analysis/Spaces.h"
#include "weft/Analysis/Stride.h"

using namespace mlir;

namespace weft::simt {

/// Whether four neighbours' offsets start at a multiple of 16 bytes, but for a short displacement,
/// and that is not zero or they leave gaps.
static bool isInSharedRow(AxisAnalysis &axes, Access access) {
  // Neighbours share no access that each makes under a mask of its own.
  if (axes.getActivity(access->getParentRegion()).getAxes() & axisBit(AxisX))
    return false;
  IndexAnalysis &indices = axes.getIndices();
  LinearForm form = indices.getModularForm(access.getOffset());
  LinearForm own =
      form.filter([&](const auto &term) { return axes.getAxes(term.atom) & axisBit(AxisX); });
  if (own.terms.size() != 1 || !own.terms[0].atom.getDefiningOp<LaneOp>() ||
      indices.getRowAlignment(access.getRoot(), form.minus(own)) < 16)
    return false;
  int64_t stride = own.terms[0].coefficient;
  if (stride == access.getElementBytes())
    return indices.getDivisor(form.minus(own)) < 16;
  return stride > 0 && stride < 16;
}

static bool isRagged(AxisAnalysis &axes, scf::ForOp loop) {
  IndexAnalysis &indices = axes.getIndices();
  LinearForm span = indices.getModularForm(loop.getUpperBound())
                        .minus(indices.getModularForm(loop.getLowerBound()));
  return !axes.isUniform(loop.getUpperBound()) && !span.isConstant();
}

static bool hasLoadedBound(AxisAnalysis &axes, scf::ForOp loop) {
  return llvm::any_of(axes.getIndices().getModularForm(loop.getUpperBound()).terms,
                      [&](const LinearForm::Term &term) {
                        return term.atom.getDefiningOp<LoadOp>() &&
                               axes.getAxes(term.atom) & axisBit(AxisX);
                      });
}

static void profileLoop(KernelProfile &profile, AxisAnalysis &axes, Operation *op) {
  profile.hasLoop = true;
  profile.hasWhile |= isa<scf::WhileOp>(op);
  if (auto loop = dyn_cast<scf::WhileOp>(op))
    profile.hasRaggedLoop |= !axes.isUniform(loop.getConditionOp().getCondition());
  else
    profile.hasRaggedLoop |= isRagged(axes, cast<scf::ForOp>(op));

  // A strided loop over a few blocks' worth of elements is no hotter than the code around it.
  if (auto loop = dyn_cast<scf::ForOp>(op)) {
    profile.hasLoadedBound |= hasLoadedBound(axes, loop);
    std::optional<int64_t> end = getConstant(loop.getUpperBound());
    std::optional<int64_t> step = getConstant(loop.getStep());
    if (end && step > 1 && *end / 2 <= *step)
      return;
  }
  bool streams = false;
  bool exchanges = contains<ShuffleOp, BarrierOp>(op);
  for (Access access : collect<Access>(op)) {
    streams |= isGlobalMemory(access.getRoot());
    exchanges |= isIn(access.getRoot(), Space::Shared) && isa<LoadOp>(*access);
  }
  profile.streamsInLoop |= streams;
  profile.exchangesInHotLoop |= streams && exchanges;
}

static void profileReuse(KernelProfile &profile, Kernel kernel, AxisAnalysis &axes) {
  constexpr AxisSet plane = axisBit(AxisX) | axisBit(AxisY);
  DenseMap<Value, uint64_t> taps;
  for (Access load : collect<LoadOp>(kernel)) {
    AxisSet shape = axes.getAxes(load.getOffset()) & plane;
    if (!isGlobalMemory(load.getRoot()) || (kernel.getThreadAxes() & plane) != plane)
      continue;
    profile.broadcastsInLoop |= shape && shape != plane && getEnclosingLoop(load);
    if (shape != plane || axes.getActivity(load->getParentRegion()).getAxes() ||
        estimateStride(axes, load.getOffset(), AxisX) != load.getElementBytes())
      continue;
    uint64_t count = 1;
    for (auto loop = load->getParentOfType<scf::ForOp>(); loop;
         loop = loop->getParentOfType<scf::ForOp>())
      count = llvm::SaturatingMultiply(count, getTripCount(loop).value_or(1));
    profile.stencilTaps = std::max(profile.stencilTaps, taps[load.getRoot()] += count);
  }
}

static void profileWork(KernelProfile &profile, AxisAnalysis &axes, Region &region,
                        uint64_t times) {
  constexpr uint64_t usualTrips = 64, mostTimes = 1 << 20;
  auto varies = [&](Operation *op) {
    return llvm::any_of(op->getOperands(), [&](Value operand) { return !axes.isUniform(operand); });
  };
  uint64_t own = estimateSize(region);
  region.walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (!isLoop(op))
      return WalkResult::advance();
    auto counted = dyn_cast<scf::ForOp>(op);
    uint64_t trips = counted ? getTripCount(counted).value_or(usualTrips) : usualTrips;
    uint64_t inside = std::min(times * std::min(trips, mostTimes), mostTimes);
    bool isSerial = llvm::none_of(collect<Operation *>(op), varies);
    for (Region &inner : op->getRegions()) {
      uint64_t size = estimateSize(inner);
      own -= size;
      if (isSerial)
        profile.serialWork += inside * size;
      else
        profileWork(profile, axes, inner, inside);
    }
    return WalkResult::skip();
  });
  profile.laneWork += own * times;
}

KernelProfile profileKernel(Kernel kernel) {
  KernelProfile profile;
  AxisAnalysis axes(kernel);
  profile.size = estimateSize(kernel.getFunction().getBody());
  for (Operation *op : collect<Operation *>(kernel))
    if (isLoop(op))
      profileLoop(profile, axes, op);

  profileReuse(profile, kernel, axes);
  // Only on a GPU does every warp repeat what is left to one thread.
  if (!kernel.isForCpu())
    profileWork(profile, axes, kernel.getFunction().getBody(), 1);
  profile.hasCommonAtomic = llvm::any_of(collect<AtomicOp>(kernel), [&](AtomicOp atomic) {
    return atomic->use_empty() && axes.isUniform(atomic.getOffset());
  });

  DenseMap<Value, Operation *> firstReader;
  for (Access access : collect<Access>(kernel)) {
    if (!isGlobalMemory(access.getRoot()) || (profile.streamsInLoop && !getEnclosingLoop(access)))
      continue;
    int64_t bytes = access.getElementBytes();
    std::optional<int64_t> alongX = estimateStride(axes, access.getOffset(), AxisX);
    if (Operation *loop = getEnclosingLoop(access);
        loop && isa<LoadOp>(*access) &&
        firstReader.try_emplace(access.getRoot(), loop).first->second != loop)
      profile.rereadBytes = std::max(profile.rereadBytes, bytes);
    profile.sharesRows |= isInSharedRow(axes, access);
    if (alongX == bytes && estimateStride(axes, access.getOffset(), AxisY) != bytes * warpSize)
      profile.continuesAcrossWarps = false;
    if (alongX == bytes)
      profile.contiguousBytes =
          std::min(profile.contiguousBytes ? profile.contiguousBytes : bytes, bytes);
    else if (alongX != 0 && estimateStride(axes, access.getOffset(), AxisY) == bytes)
      profile.transposes = true;
    else if (alongX != 0)
      profile.scatters = true;
  }
  return profile;
}

} // namespace weft::simt
