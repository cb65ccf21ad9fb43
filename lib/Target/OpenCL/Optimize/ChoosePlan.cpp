//===- ChoosePlan.cpp - The cost model ------------------------------------===//
//
// Only a kernel whose threads know nothing of their block can be cut afresh. Merging threads pays
// when enough work-items remain to fill a large GPU; a launch with fewer gets small groups instead,
// so that each compute unit has some. The thresholds were measured on an H100.
//
//===----------------------------------------------------------------------===//

#include "Interior.h"
#include "TensorCores.h"

#include "../Variance.h"

#include "weft/Analysis/Cost.h"
#include "weft/Format/Assumptions.h"

namespace weft::opencl {
namespace {

using Kind = Plan::Kind;

bool ignoresBlocks(Kernel kernel) {
  auto isPrivateOrShared = [](BufferOp buffer) {
    return buffer.getSpace() == Space::Shared || buffer.getSpace() == Space::Local;
  };
  // A thread that watches memory may be waiting for its neighbour.
  auto watches = [](Access access) {
    return isSynchronizing(access) && !(isa<AtomicOp>(*access) && access->use_empty());
  };
  return kernel.getBlock() && kernel.get(Property::SmallGrid) &&
         !contains<ThreadIdOp, BlockIdOp, WarpLaneOp, BarrierOp, FenceOp, ShuffleOp, ReduceOp,
                   ClockOp, WarpProductOp>(kernel) &&
         llvm::none_of(collect<BufferOp>(kernel), isPrivateOrShared) &&
         llvm::none_of(collect<Access>(kernel), watches);
}

/// How the threads of an interior kernel relate to their neighbours.
struct Profile {
  explicit Profile(Kernel kernel);

  uint64_t size = 0;
  bool usesY = false;
  bool hasLoop = false;
  /// A loop that neighbours may leave at different times.
  bool diverges = false;
  /// Every access that moves with x does so in small steps, or else does so with y.
  bool isDense = true;
  /// Four neighbours make whole vectors in all of those.
  bool isAligned = true;
  bool transposes = false;
  /// A store skips elements. Neighbours in one work-item would spread each store further still.
  bool interleaves = false;
};

Profile::Profile(Kernel kernel) : size(estimateSize(kernel.getFunction().getBody())) {
  Position ids = gatherGlobalIds(kernel);
  IndexAnalysis indices(kernel);
  Variance variance(kernel);
  usesY = !ids[1].use_empty();
  hasLoop = contains<scf::ForOp, scf::WhileOp>(kernel);
  auto varies = [&](Value value) { return variance.varies(value, Variance::inGroup); };
  diverges = contains<scf::WhileOp>(kernel) ||
             llvm::any_of(collect<scf::ForOp>(kernel), [&](scf::ForOp loop) {
               return varies(loop.getInductionVar()) || varies(loop.getUpperBound());
             });

  for (Access access : collect<Access>(kernel)) {
    LinearForm offset = indices.getModularForm(access.getOffset());
    auto getRest = [&](unsigned dim) {
      return offset.filter([&](const LinearForm::Term &term) { return term.atom != ids[dim]; });
    };
    auto isDenseAlong = [&](unsigned dim) {
      int64_t stride = offset.getCoefficient(ids[dim]);
      return stride > 0 && stride <= 3 * access.getElementBytes() &&
             llvm::none_of(getRest(dim).terms, [&](const LinearForm::Term &term) {
               return variance.varies(term.atom, Variance::along(dim));
             });
    };
    if (!variance.varies(access.getOffset(), Variance::along(0)))
      continue;
    unsigned dim = isDenseAlong(0) ? 0 : 1;
    isDense &= isDenseAlong(dim) && !isSynchronizing(access);
    interleaves |= isa<StoreOp>(*access) &&
                   offset.getCoefficient(ids[0]) > access.getElementBytes() && dim == 0;
    transposes |= dim == 1 && isDenseAlong(1);
    // A short loop over neighbours is unrolled before accesses merge.
    isAligned &= indices.getRowAlignment(access.getRoot(), getRest(dim)) >=
                 static_cast<uint64_t>(std::min<int64_t>(4 * access.getElementBytes(), 16));
  }
}

class Planner {
public:
  explicit Planner(Kernel kernel)
      : kernel(kernel), device(getDevice(kernel)), threads(kernel.get(Property::MinThreads)) {}

  SmallVector<Plan> run() {
    if (threads >= smallLaunch && ignoresBlocks(kernel))
      addRegroupings();
    add({});
    // A launcher that cannot make an image asks for the same candidate without `images`.
    if (ImageUse images = findImageUse(kernel);
        images.isPossible && (device.hasImages || !device.isCpu)) {
      Plan second = plans.front();
      second.readsImages = true;
      // NVIDIA reads constant data through its texture cache anyway.
      plans.insert(images.gathers && !device.ptx ? plans.begin() : plans.end(), second);
    }
    return plans;
  }

private:
  void add(const Plan &plan, uint32_t localBytes = 0) {
    if (plan.getGroupSize() <= device.maxWorkGroup && localBytes <= device.localBytes &&
        !llvm::is_contained(plans, plan))
      plans.push_back(plan);
  }

  void addRegroupings() {
    Dim3 block = *kernel.getBlock();
    ProductSize product = measureProduct(kernel);
    if (product.isNarrow && device.ptx >= 80 && threads >= largeLaunch && block[1] > 1 &&
        !kernel.get(Property::StrictSums))
      add(tensorPlan);
    if (product.sumBytes && block[1] > 1)
      return addProducts(product.sumBytes);
    Interior interior(kernel);
    Profile profile(interior.getKernel());
    if (block[1] > 1 && !profile.usesY)
      return;
    // With one row of threads in a block, the grid may have only one too.
    bool isFlat = block[1] == 1;
    if (unsigned rows = countRowStreams(interior.getKernel()); rows && isFlat)
      addRows(rows);
    if (threads >= (profile.hasLoop ? hugeLaunch : largeLaunch) && !profile.diverges &&
        (profile.isDense || !profile.hasLoop))
      addMerges(profile, isFlat);
    else if (isFlat && profile.hasLoop && threads < largeLaunch && block[0] > 64)
      add({.kind = Kind::Merged, .group = {64, 1, 1}});
  }

  void addProducts(unsigned sumBytes) {
    constexpr unsigned registerBytes = 256;
    uint32_t best = threads >= hugeLaunch ? 8 : (threads >= largeLaunch ? 4 : 2);
    for (uint32_t side : {best, 4U, 2U, 8U})
      for (uint32_t depth : {16U, 8U})
        if (side * side * sumBytes <= registerBytes && (depth == 16 || side == 8))
          add({.kind = Kind::Product,
               .group = {16, 16, 1},
               .merge = {side, side, 1},
               .depth = depth},
              (4 * depth * (16 * side + 4) * sumBytes) + 1024);
  }

  void addRows(unsigned rows) {
    // Local memory is no help to a CPU, whose cache holds a thread's line until it is used up.
    if (device.isCpu)
      add({});
    // Few threads must each keep more bytes in flight.
    uint32_t best = threads < mediumLaunch && rows == 1 ? 64 : 32;
    for (auto [lanes, depth] : {std::pair(64U, best), {64, 32}, {64, 64}, {32, 32}, {128, 32}}) {
      Plan plan = {.kind = Kind::Rows, .group = {lanes, 1, 1}, .depth = depth};
      if (rows * depth <= 128)
        add(plan, rows * getRowBufferBytes(plan));
    }
    add({.kind = Kind::Merged, .group = {64, 1, 1}});
  }

  void addMerges(const Profile &profile, bool isFlat) {
    constexpr uint64_t maxSize = 2400;
    auto addMerge = [&](Dim3 group, Dim3 merge) {
      bool isCyclic = !profile.isDense || !profile.isAligned;
      if (profile.size * merge[0] * merge[1] <= maxSize)
        add({.kind = Kind::Merged, .group = group, .merge = merge, .isCyclic = isCyclic});
    };
    if (profile.interleaves && !profile.hasLoop)
      add({});
    if (isFlat) {
      addMerge({128, 1, 1}, {4, 1, 1});
      addMerge({256, 1, 1}, {2, 1, 1});
      addMerge({128, 1, 1}, {8, 1, 1});
      return;
    }
    if (profile.transposes) {
      addMerge({8, 16, 1}, {4, 4, 1});
      addMerge({16, 16, 1}, {4, 4, 1});
    }
    addMerge({16, 8, 1}, {4, 2, 1});
    addMerge({16, 8, 1}, {4, 4, 1});
    addMerge({16, 16, 1}, {4, 1, 1});
    addMerge({32, 4, 1}, {1, 4, 1});
    addMerge({32, 4, 1}, {2, 4, 1});
  }

  Kernel kernel;
  OpenClTarget device;
  uint64_t threads;
  SmallVector<Plan> plans;
};

} // namespace

SmallVector<Plan> listPlans(Kernel kernel) { return Planner(kernel).run(); }

} // namespace weft::opencl
