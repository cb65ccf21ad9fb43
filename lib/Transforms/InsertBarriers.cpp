//===- InsertBarriers.cpp - Order the accesses of one lane ----------------===//
//
// In CUDA a thread sees its own stores. In Triton one lane may be a different hardware thread in
// each op, or several at once, so two accesses that may overlap, one of them a write, need a
// barrier between them even within one CUDA thread.
//
// Two different threads that overlap with nothing between them are a race in the source. So only a
// thread's own accesses are compared, until a warp-level synchronisation or a volatile access lets
// the others take part. Fences within the block need nothing more, and are removed.
//
//===----------------------------------------------------------------------===//

#include "weft/Analysis/AliasAnalysis.h"
#include "weft/Analysis/AxisAnalysis.h"
#include "weft/Analysis/Spaces.h"
#include "weft/Transforms/Passes.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;

namespace weft::simt {
namespace {

/// An access that no barrier has followed yet.
struct Pending {
  Access access;
  /// The loop in an earlier trip of which it was made.
  Operation *earlierTripOf = nullptr;
  /// Whether other lanes have synchronised with it.
  bool isPublished = false;
  bool operator==(const Pending &) const = default;
};
using State = SmallVector<Pending>;

/// More than this many end in a barrier, which keeps the time linear.
constexpr size_t maxPending = 512;
/// Each level doubles the visits to those inside it, so the trips of deeper loops get a barrier.
constexpr unsigned maxLoopDepth = 10;

void merge(State &into, const State &other) {
  for (const Pending &pending : other)
    if (!llvm::is_contained(into, pending))
      into.push_back(pending);
}

bool isLocalFence(Operation *op) {
  auto fence = dyn_cast<FenceOp>(op);
  return fence && (fence.getScope() == Scope::Warp || fence.getScope() == Scope::Block);
}

class BarrierInserter {
public:
  explicit BarrierInserter(Kernel kernel)
      : kernel(kernel), axes(kernel), aliases(kernel, axes.getIndices()) {}

  void visit(Region &region, State &state) {
    for (Operation &op : region.getOps()) {
      if (auto access = dyn_cast<Access>(op)) {
        visitAccess(access, state);
      } else if (isLocalFence(&op) || isa<ShuffleOp>(op) || isWarpReduction(&op)) {
        for (Pending &pending : state)
          pending.isPublished = true;
      } else if (isa<BarrierOp, FenceOp>(op)) {
        state.clear();
      } else if (auto branch = dyn_cast<scf::IfOp>(op)) {
        State other = state;
        visit(branch.getThenRegion(), state);
        visit(branch.getElseRegion(), other);
        merge(state, other);
      } else if (op.getNumRegions()) {
        visitLoop(&op, state);
      }
    }
  }

private:
  static bool isWarpReduction(Operation *op) {
    auto reduce = dyn_cast<ReduceOp>(op);
    return reduce && reduce.getScope() == Scope::Warp;
  }

  /// One barrier before a loop is cheaper than one in each of its trips.
  void settleBeforeLoop(Operation *loop, State &state) {
    if (!collect<BarrierOp>(loop).empty())
      return;
    auto conflictsWithState = [&](Access access) {
      return !aliases.isReadOnly(access.getRoot()) &&
             llvm::any_of(state,
                          [&](const Pending &pending) { return conflicts(pending, access); });
    };
    if (llvm::any_of(collect<Access>(loop), conflictsWithState)) {
      ScalarBuilder builder(loop);
      BarrierOp::create(builder);
      state.clear();
    }
  }

  /// The first trip finds what a trip leaves pending, and the second what that conflicts with.
  void visitLoop(Operation *loop, State &state) {
    settleBeforeLoop(loop, state);
    State leaving = isa<scf::ForOp>(loop) ? state : State();
    const llvm::SaveAndRestore inside(loopDepth, loopDepth + 1);
    const bool isDeep = loopDepth > maxLoopDepth;
    if (Operation *first = &loop->getRegion(0).front().front(); isDeep && !isa<BarrierOp>(first)) {
      ScalarBuilder builder(first);
      BarrierOp::create(builder);
    }
    for (unsigned trip = 0; trip < (isDeep ? 1 : 2); ++trip) {
      for (Pending &pending : state)
        if (trip > 0 && !pending.earlierTripOf && loop->isAncestor(pending.access))
          pending.earlierTripOf = loop;
      visit(loop->getRegion(0), state);
      State here = state;
      for (Pending &pending : here)
        if (pending.earlierTripOf == loop)
          pending.earlierTripOf = nullptr;
      merge(leaving, here);
      if (auto tested = dyn_cast<scf::WhileOp>(loop))
        visit(tested.getAfter(), state);
    }
    state = std::move(leaving);
  }

  void visitAccess(Access access, State &state) {
    if (isa<LoadOp>(*access) && aliases.isReadOnly(access.getRoot()))
      return;
    if (state.size() >= maxPending ||
        llvm::any_of(state, [&](const Pending &pending) { return conflicts(pending, access); })) {
      ScalarBuilder builder(access);
      BarrierOp::create(builder);
      state.clear();
    }
    state.push_back({access});
  }

  bool conflicts(const Pending &pending, Access later) {
    Access earlier = pending.access;
    if ((isa<LoadOp>(*earlier) && isa<LoadOp>(*later)) || areUnorderedUpdates(earlier, later))
      return false;
    if (pending.isPublished || isSynchronizing(earlier) || isSynchronizing(later))
      return aliases.mayShareMemory(earlier.getRoot(), later.getRoot());
    if (pending.earlierTripOf)
      return aliases.mayOverlapAcrossTrips(earlier, later, pending.earlierTripOf);
    return aliases.mayOverlap(earlier, later) && !isOrderedByData(earlier, later);
  }

  static bool areUnorderedUpdates(Access a, Access b) {
    auto first = dyn_cast<AtomicOp>(*a);
    auto second = dyn_cast<AtomicOp>(*b);
    return first && second && first->use_empty() && second->use_empty() &&
           first.getCombiner() == second.getCombiner() && first.getCombiner() != Combiner::Exchange;
  }

  /// A store waits for the load that its value comes from, provided that the load has one copy.
  bool isOrderedByData(Access earlier, Access later) {
    auto store = dyn_cast<StoreOp>(*later);
    AxisSet shape = axes.getAxes(earlier);
    if (!isa<LoadOp>(*earlier) || !store || shape != axes.getAxes(later) ||
        (kernel.getThreadAxes() & ~shape) || kernel.countLanes(shape) < kernel.getHardwareThreads())
      return false;

    // The elements of a wide access may be different hardware threads too, as may depth lanes.
    ValueRange loaded = earlier.getElements();
    IndexAnalysis &indices = axes.getIndices();
    LinearForm distance = indices.getModularForm(later.getOffset())
                              .minus(indices.getModularForm(earlier.getOffset()));
    if (loaded.size() != store.getValues().size() ||
        ((loaded.size() > 1 || (shape & axisBit(AxisDepth))) &&
         (!indices.isWithin(distance, 0, 0) || earlier.getSizeBytes() != later.getSizeBytes())))
      return false;
    // Triton copies inline assembly to suit a user that wants another layout.
    bool mayBeCopied = isNativeShared(kernel, earlier.getRoot());
    return llvm::all_of_zip(loaded, store.getValues(), [&](Value from, Value to) {
      return flowsInto(from, to, mayBeCopied ? store : nullptr);
    });
  }

  /// Whether `to` is computed from `from` lane by lane, and feeds nothing but `onlySink`, if given.
  static bool flowsInto(Value from, Value to, Operation *onlySink) {
    constexpr size_t maxValues = 4096;
    SetVector<Value> flow;
    flow.insert(from);
    for (size_t next = 0; next < flow.size() && next < maxValues; ++next)
      for (Operation *user : flow[next].getUsers()) {
        if (isMemoryEffectFree(user) && user->getNumResults() == 1 && !user->getNumRegions())
          flow.insert(user->getResult(0));
        else if (onlySink && user != onlySink)
          return false;
      }
    return flow.contains(to) && flow.size() <= maxValues;
  }

  Kernel kernel;
  AxisAnalysis axes;
  AliasAnalysis aliases;
  unsigned loopDepth = 0;
};

} // namespace

void insertBarriers(Kernel kernel) {
  State state;
  BarrierInserter(kernel).visit(kernel.getFunction().getBody(), state);
  for (FenceOp fence : collect<FenceOp>(kernel))
    if (isLocalFence(fence))
      fence.erase();
}

} // namespace weft::simt
