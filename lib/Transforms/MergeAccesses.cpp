//===- MergeAccesses.cpp - Make one wide access of a thread's neighbours --===//
//
//   %x = simt.load %p[%i]; %y = simt.load %p[%i + 4]; ...   ->   %x, %y, %z, %w = simt.load %p[%i]
//
// This restores `float4` accesses, which the front end splits, and finds new ones in unrolled
// loops. The run must be aligned to its size and have one mask. Loads meet at the first and stores
// at the last, so each must commute with what it passes.
//
//===----------------------------------------------------------------------===//

#include "weft/Analysis/AliasAnalysis.h"
#include "weft/Analysis/AxisAnalysis.h"
#include "weft/Analysis/Spaces.h"
#include "weft/Analysis/Stride.h"
#include "weft/Transforms/Passes.h"

using namespace mlir;

namespace weft::simt {
namespace {

/// Accesses of one kind whose addresses differ by constants.
struct Group {
  Access first;
  LinearForm base;
  /// By offset from `base`.
  std::map<int64_t, Access> members;
};

Attribute getOtherwise(Access access) {
  auto load = dyn_cast<LoadOp>(*access);
  return load ? load.getOtherwiseAttr() : nullptr;
}

class Merger {
public:
  explicit Merger(Kernel kernel)
      : kernel(kernel), axes(kernel), aliases(kernel, axes.getIndices()) {}

  /// Merged ops are replaced only at the end, which keeps the analyses valid.
  void run() {
    kernel.getFunction()->walk([&](Block *block) {
      for (Group &group : findGroups(*block))
        mergeGroup(group);
    });
    for (auto [old, value] : replacements)
      old.replaceAllUsesWith(value);
    for (Operation *op : merged)
      op->erase();
  }

private:
  bool isNative(Access access) { return isNativeShared(kernel, access.getRoot()); }

  /// A scalar has no wide form, but every lane can make the same wide load if it needs the value.
  bool feedsAllLanes(Access access) {
    return isa<LoadOp>(*access) && access->getParentOfType<scf::ForOp>() &&
           llvm::all_of(access->getUsers(), [&](Operation *user) {
             return user->getNumResults() == 1 && !user->getNumRegions() &&
                    axes.getAxes(user->getResult(0)) == kernel.getThreadAxes();
           });
  }

  /// Whether `value` could vary along every axis without changing the shape of any effect.
  bool endsInAllLanes(Value value) {
    constexpr size_t maxValues = 64;
    SetVector<Value> partial;
    partial.insert(value);
    for (size_t next = 0; next < partial.size(); ++next)
      for (Operation *user : partial[next].getUsers()) {
        if (!isPure(user) || user->getNumResults() != 1 || user->getNumRegions() ||
            partial.size() > maxValues)
          return false;
        if (axes.getAxes(user->getResult(0)) != kernel.getThreadAxes())
          partial.insert(user->getResult(0));
      }
    return true;
  }

  /// With a hardware thread for each lane, all of them make a load that lanes share anyway. Saying
  /// so spares the layout conversions of small tensors, on which Triton 3.6 can fail.
  bool isMadeByAllLanes(ArrayRef<Access> run) {
    if (isNative(run.front()))
      return false;
    return !axes.getAxes(run.front()) ||
           (kernel.countLanes(kernel.getThreadAxes()) <= kernel.getHardwareThreads() &&
            kernel.getTile()[AxisDepth] == 1 &&
            axes.getAxes(run.front()) != kernel.getThreadAxes() &&
            llvm::all_of(run, [&](Access load) { return endsInAllLanes(load->getResult(0)); }));
  }

  /// Threads that are cache lines apart may take a whole line each as one tensor. Triton then reads
  /// the lines together, and deals them out through shared memory. That waits for the load, which a
  /// small launch cannot afford.
  bool isWorthTransposing(Access access) {
    std::optional<int64_t> stride = estimateStride(axes, access.getOffset(), AxisX);
    return isGlobalMemory(access.getRoot()) && (!stride || std::abs(*stride) >= 128) &&
           !kernel.get(Kernel::Property::NativeShared) &&
           kernel.get(Kernel::Property::MinThreads) >= mediumLaunch &&
           kernel.countLanes(kernel.getThreadAxes()) <= std::min(256U, kernel.getHardwareThreads());
  }

  bool isRepeatable(Access access) {
    return isa<LoadOp>(*access) && axes.getAxes(access) && aliases.isReadOnly(access.getRoot());
  }

  SmallVector<Group, 0> findGroups(Block &block) {
    // Only recent groups are searched, which keeps the time linear.
    constexpr size_t window = 64;
    SmallVector<Group, 0> groups;
    size_t firstOpen = 0;
    for (Operation &op : block) {
      if (op.getNumRegions() || isa<BarrierOp, FenceOp>(op))
        firstOpen = groups.size();
      auto access = dyn_cast<Access>(op);
      if (!access || isSynchronizing(access) || access.getElements().size() != 1 ||
          (!axes.getAxes(access) && !isNative(access) && !feedsAllLanes(access)))
        continue;
      LinearForm form = axes.getIndices().getModularForm(access.getOffset());
      firstOpen = std::max(firstOpen + window, groups.size()) - window;
      auto *group = std::find_if(groups.begin() + firstOpen, groups.end(), [&](Group &candidate) {
        return candidate.first->getName() == op.getName() &&
               candidate.first.getRoot() == access.getRoot() &&
               candidate.first.getMask() == access.getMask() &&
               getOtherwise(candidate.first) == getOtherwise(access) &&
               candidate.first.getElementBytes() == access.getElementBytes() &&
               form.minus(candidate.base).isConstant() &&
               (!candidate.members.contains(form.constant) || isRepeatable(access));
      });
      if (group == groups.end())
        group = &groups.emplace_back(Group{access, {form.terms}, {}});
      auto [member, isNew] = group->members.try_emplace(form.constant, access);
      if (!isNew) {
        ScalarBuilder builder(access);
        op.getResult(0).replaceAllUsesWith(
            builder.bitcast(member->second->getResult(0), access.getElementType()));
      }
    }
    return groups;
  }

  void mergeGroup(Group &group) {
    IndexAnalysis &indices = axes.getIndices();
    int64_t bytes = group.first.getElementBytes();
    int64_t done = INT64_MIN;
    for (auto [start, access] : group.members) {
      if (start < done)
        continue;
      uint64_t proven = std::min(indices.getDivisor(access.getRoot()),
                                 indices.getDivisor(group.base.plus({{}, start})));
      int64_t align = std::max<int64_t>(static_cast<int64_t>(proven),
                                        access->getAttrOfType<IntegerAttr>("align").getInt());
      int64_t maxCount = std::min<int64_t>({align, 16, isNative(access) ? 4 * bytes : 16}) / bytes;
      if (align >= 16 && isWorthTransposing(access))
        maxCount = std::min<int64_t>(128 / bytes, 32);
      SmallVector<Access> run;
      for (int64_t i = 0; i < maxCount && group.members.contains(start + (i * bytes)); ++i)
        run.push_back(group.members[start + (i * bytes)]);
      run.resize(llvm::bit_floor(run.size()));
      if (run.size() > 1 && mergeRun(run))
        done = start + (static_cast<int64_t>(run.size()) * bytes);
    }
  }

  bool mergeRun(ArrayRef<Access> run) {
    auto inOrder = [](Access a, Access b) { return a->isBeforeInBlock(b); };
    Access first = *llvm::min_element(run, inOrder);
    Access last = *llvm::max_element(run, inOrder);
    bool isLoad = isa<LoadOp>(*first);
    for (Access access : run)
      for (Operation *op = isLoad ? first : access; op != (isLoad ? access : last);
           op = op->getNextNode())
        if (op != access && !isMemoryEffectFree(op) && !aliases.commutes(access, op))
          return false;

    Access anchor = isLoad ? first : last;
    int64_t position = llvm::find(run, anchor) - run.begin();
    int64_t bytes = anchor.getElementBytes();
    Type type = anchor.getElementType();
    uint32_t align = std::min<uint32_t>(bytes * run.size(), 16);
    ScalarBuilder builder(anchor);
    Value offset = builder.add(anchor.getOffset(), -position * bytes);
    if (auto load = dyn_cast<LoadOp>(*anchor)) {
      auto wide = LoadOp::create(builder, SmallVector<Type>(run.size(), type), load.getRoot(),
                                 offset, load.getMask(), align, load.getOtherwiseAttr(),
                                 /*is_volatile=*/false, load.getRacy() || isMadeByAllLanes(run));
      for (auto [access, value] : llvm::zip(SmallVector<Access>(run), wide.getValues()))
        replacements.emplace_back(access->getResult(0),
                                  builder.bitcast(value, access.getElementType()));
    } else {
      SmallVector<Value> values = llvm::map_to_vector(
          run, [&](Access access) { return builder.bitcast(access.getElements().front(), type); });
      StoreOp::create(builder, anchor.getRoot(), offset, values, anchor.getMask(), align);
    }
    llvm::append_range(merged, run);
    return true;
  }

  Kernel kernel;
  AxisAnalysis axes;
  AliasAnalysis aliases;
  SmallVector<std::pair<Value, Value>> replacements;
  SmallVector<Operation *> merged;
};

} // namespace

void mergeAccesses(Kernel kernel) {
  // A CPU's vectors run across lanes, and it finds constant strides between them by itself.
  if (!kernel.isForCpu())
    Merger(kernel).run();
}

} // namespace weft::simt
