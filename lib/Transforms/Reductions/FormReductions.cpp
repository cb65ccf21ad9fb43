//===- FormReductions.cpp - Make trees and ladders one op -----------------===//
//
//   s[t] = v; barrier;
//   for (k = 128; k; k /= 2) {
//     if (t < k) s[t] += s[t + k];   ->   %sum = simt.reduce fadd block %v over [7, ..., 0] ordered
//     barrier;
//   }
//   sum = s[0];
//
// A value is replaced if a trace shows that, in every thread that may observe it, it combines one
// leaf over a group of threads or a prefix of one. The shuffles and the accesses to shared memory
// that nothing then depends on are erased. If the first step would have to stay, because partial
// results are used too, the value is left alone.
//
// A floating-point sum that adds in pairs keeps its exact order. Any other needs --fp-order=fast.
//
//===----------------------------------------------------------------------===//

#include "Trace.h"

#include "weft/Analysis/AliasAnalysis.h"
#include "weft/Transforms/Passes.h"

#include "mlir/IR/Dominance.h"

using namespace mlir;

namespace weft::simt {
namespace {

using Reductions = llvm::MapVector<Value, RankReduction>;

bool isShared(Operation *op) {
  auto access = dyn_cast<Access>(op);
  return access && isIn(access.getRoot(), Space::Shared);
}

/// Finds, for each value, the threads in which it may affect anything.
class Observers {
public:
  Observers(Kernel kernel, const Trace &trace) : trace(trace) {
    visit(kernel.getFunction().getBody());
  }
  ThreadSet of(Value value) const { return observers.lookup(value); }

private:
  void visit(Region &region) {
    ThreadSet active = trace.activity.lookup(&region);
    for (Block &block : region)
      for (Operation &op : llvm::reverse(block))
        visit(&op, active);
  }

  void visit(Operation *op, const ThreadSet &active) {
    auto observe = [&](ValueRange values, const ThreadSet &threads) {
      for (Value value : values)
        observers[value] |= threads & active;
    };
    if (trace.unrolled.contains(op))
      return op->walk([&](Operation *inner) { observe(inner->getOperands(), active); });
    if (isa<scf::YieldOp>(op) && isa<scf::IfOp>(op->getParentOp())) {
      for (auto [yielded, result] : llvm::zip(op->getOperands(), op->getParentOp()->getResults()))
        observe(yielded, of(result));
    } else if (auto select = dyn_cast<arith::SelectOp>(op)) {
      observe(select.getCondition(), of(select));
      observe(select.getTrueValue(), of(select) & ~whereIs(select.getCondition(), false));
      observe(select.getFalseValue(), of(select) & ~whereIs(select.getCondition(), true));
    } else {
      bool isPlain = op->getNumResults() == 1 && !op->getNumRegions() && isPure(op);
      observe(op->getOperands(), isPlain ? of(op->getResult(0)) : active);
    }
    for (Region &region : op->getRegions())
      visit(region);
  }

  ThreadSet whereIs(Value condition, bool outcome) const {
    ThreadSet threads;
    if (auto found = trace.terms.find(condition); found != trace.terms.end())
      for (auto [thread, term] : llvm::enumerate(found->second))
        threads[thread] = term.number == uint64_t{outcome};
    return threads;
  }

  const Trace &trace;
  DenseMap<Value, ThreadSet> observers;
};

/// Finds what the kernel's effects would depend on, once the reductions are formed.
class Liveness {
public:
  Liveness(Kernel kernel, const Trace &trace, const Reductions &reductions, bool followsShared)
      : trace(trace), reductions(reductions), indices(kernel), aliases(kernel, indices) {
    for (Operation *op : collect<Operation *>(kernel)) {
      bool isFollowed = followsShared && isShared(op) && isa<LoadOp, StoreOp>(op);
      if (isFollowed && isa<StoreOp>(op))
        sharedStores.push_back(cast<StoreOp>(op));
      bool hasEffect = !op->getNumRegions() && !op->hasTrait<OpTrait::IsTerminator>() &&
                       !wouldOpBeTriviallyDead(op);
      if ((hasEffect && !isFollowed) || isa<scf::WhileOp>(op))
        pending.push_back(op);
    }
    while (!pending.empty()) {
      PointerUnion<Operation *, Value> next = pending.pop_back_val();
      if (!live.insert(next).second)
        continue;
      if (auto value = dyn_cast<Value>(next))
        visit(value);
      else
        visit(cast<Operation *>(next));
    }
  }

  bool isLive(PointerUnion<Operation *, Value> item) const { return live.contains(item); }

private:
  void need(ValueRange values) { pending.append(values.begin(), values.end()); }

  void visit(Operation *op) {
    if (isa<func::FuncOp>(op))
      return;
    pending.push_back(op->getParentOp());
    if (auto loop = dyn_cast<scf::WhileOp>(op))
      return need(loop.getConditionOp().getCondition());
    need(isa<scf::ForOp>(op) ? op->getOperands().take_front(3) : op->getOperands());
    if (!isShared(op) || isa<StoreOp>(op))
      return;
    auto sources = trace.sources.find(op);
    bool readsAny = sources == trace.sources.end() || sources->second.contains(nullptr);
    for (StoreOp store : sharedStores)
      if (readsAny ? aliases.mayShareMemory(store.getRoot(), cast<Access>(op).getRoot())
                   : sources->second.contains(store))
        pending.push_back(store.getOperation());
  }

  void visit(Value value) {
    if (const auto *found = reductions.find(value); found != reductions.end())
      return need(found->second.leaf);
    auto result = dyn_cast<OpResult>(value);
    Operation *owner = result ? result.getOwner() : value.getParentBlock()->getParentOp();
    unsigned number = result ? result.getResultNumber() : cast<BlockArgument>(value).getArgNumber();
    pending.push_back(owner);
    if (auto branch = dyn_cast<scf::IfOp>(owner)) {
      need({branch.thenYield().getOperand(number), branch.elseYield().getOperand(number)});
    } else if (auto counted = dyn_cast<scf::ForOp>(owner)) {
      if (value != counted.getInductionVar())
        need({counted.getInitArgs()[number - !result],
              counted.getYieldedValues()[number - !result]});
    } else if (auto loop = dyn_cast<scf::WhileOp>(owner)) {
      if (value.getParentBlock() == loop.getBeforeBody())
        need({loop.getInits()[number], loop.getYieldOp().getOperand(number)});
      else
        need(loop.getConditionOp().getArgs()[number]);
    }
  }

  const Trace &trace;
  const Reductions &reductions;
  IndexAnalysis indices;
  AliasAnalysis aliases;
  SmallVector<StoreOp> sharedStores;
  SmallVector<PointerUnion<Operation *, Value>> pending;
  DenseSet<PointerUnion<Operation *, Value>> live;
};

/// A tree's leaves may be stored under a condition or summed in memory, and then no value names
/// them. A probe does: it loads each thread's own element, between two barriers.
class Probes {
public:
  explicit Probes(Kernel kernel) : block(*kernel.getBlock()) {
    for (Operation *op : collect<Operation *>(kernel))
      if (op->getNumRegions() && op != kernel && !contains<BarrierOp>(op) && isBeforeBarrier(op))
        addAfter(op);
  }

  /// Unless all threads' elements are in use, some may lie beyond the dynamic shared memory.
  bool mayOverrun(const RankReduction &reduction) const {
    auto load = reduction.leaf.getDefiningOp<LoadOp>();
    return load && llvm::is_contained(loads, load) &&
           !load.getRoot().getDefiningOp<BufferOp>().getSize() &&
           reduction.combination->threads.count() < countThreads();
  }

  void eraseUnused() {
    for (LoadOp load : loads)
      if (load->use_empty()) {
        for (Operation *barrier : barriers.lookup(load))
          barrier->erase();
        load.erase();
      }
  }

  bool includes(Operation *op) const { return barriers.contains(op); }

private:
  uint64_t countThreads() const { return uint64_t{block[0]} * block[1] * block[2]; }

  static bool isBeforeBarrier(Operation *op) {
    return std::any_of(op->getIterator(), op->getBlock()->end(),
                       [](Operation &later) { return contains<BarrierOp>(&later); });
  }

  void addAfter(Operation *op) {
    llvm::MapVector<Value, StoreOp> stores;
    for (StoreOp store : collect<StoreOp>(op))
      if (isShared(store))
        stores.insert({store.getRoot(), store});
    ScalarBuilder builder(op->getLoc(), op->getNextNode());
    for (auto [root, store] : stores) {
      int64_t bytes = cast<Access>(*store).getElementBytes();
      if (root.getDefiningOp<BufferOp>().getSize().value_or(UINT64_MAX) < bytes * countThreads())
        continue;
      Value rank = builder.i32(0);
      for (unsigned dim : {2, 1, 0})
        if (block[dim] > 1)
          rank = builder.add(builder.mul(rank, block[dim]), ThreadIdOp::create(builder, dim));
      Value offset = builder.mul(builder.signedCast(rank, builder.getI64Type()), bytes);
      Operation *before = BarrierOp::create(builder);
      auto load = LoadOp::create(builder, store.getValues().front().getType(), root, offset,
                                 /*mask=*/Value(), bytes, /*otherwise=*/TypedAttr());
      loads.push_back(load);
      barriers[load] = {before, BarrierOp::create(builder)};
    }
  }

  Dim3 block;
  SmallVector<LoadOp> loads;
  DenseMap<Operation *, std::array<Operation *, 2>> barriers;
};

class Former {
public:
  Former(Kernel kernel, bool followsShared) : kernel(kernel), followsShared(followsShared) {}

  /// Returns whether it formed any.
  bool run() {
    if (followsShared)
      probes.emplace(kernel);
    trace = traceThreads(kernel, followsShared);
    findReductions();
    std::optional<Liveness> liveness;
    do
      liveness.emplace(kernel, *trace, reductions, followsShared);
    while (dropDuplicatedWork(*liveness));
    explainOrder(*liveness);

    reductions.remove_if([&](const auto &entry) { return !liveness->isLive(entry.first); });
    SmallVector<Operation *> ops = collect<Operation *>(kernel);
    SmallVector<Value> built = llvm::map_to_vector(
        reductions, [&](const auto &entry) { return build(entry.first, entry.second); });
    for (auto [entry, result] : llvm::zip(reductions, built))
      entry.first.replaceAllUsesWith(result);
    if (!reductions.empty())
      for (Operation *op : ops)
        if (!liveness->isLive(op))
          eraseExchange(op);
    if (probes)
      probes->eraseUnused();
    return !reductions.empty();
  }

private:
  void findReductions() {
    Observers observers(kernel, *trace);
    DominanceInfo dominance;
    kernel.getFunction().walk<WalkOrder::PreOrder>([&](Operation *op) {
      for (Value value : op->getResults()) {
        auto terms = trace->terms.find(value);
        if (terms == trace->terms.end())
          continue;
        std::optional<RankReduction> found =
            trace->algebra.match(terms->second, observers.of(value));
        if (!found || !dominance.properlyDominates(found->leaf, op) ||
            (probes && probes->mayOverrun(*found)))
          continue;
        bool isAllowed = found->combination->combiner != Combiner::FloatAdd || found->isBalanced ||
                         kernel.get(Kernel::Property::FastSums);
        (isAllowed ? reductions : inOrder).insert({value, *found});
      }
      return trace->unrolled.contains(op) ? WalkResult::skip() : WalkResult::advance();
    });
  }

  /// Whether a smaller reduction of the same leaf is needed too. The steps from there are few.
  bool repeatsSmaller(const RankReduction &reduction, const Liveness &liveness) const {
    return llvm::any_of(reductions, [&](const auto &entry) {
      const RankReduction &other = entry.second;
      return liveness.isLive(entry.first) && !other.isPrefix && !reduction.isPrefix &&
             other.combination->firstExchange == reduction.combination->firstExchange &&
             other.bits.size() < reduction.bits.size();
    });
  }

  bool dropDuplicatedWork(const Liveness &liveness) {
    DenseSet<Value> dropped;
    for (const auto &[value, reduction] : reductions) {
      Operation *first = reduction.combination->firstExchange;
      if (!liveness.isLive(value) ||
          !(liveness.isLive(first) || repeatsSmaller(reduction, liveness)))
        continue;
      dropped.insert(value);
      if (followsShared && liveness.isLive(first))
        kernel.explain(first->getLoc(), "this reduction runs step by step, because its partial "
                                        "results are used too");
    }
    reductions.remove_if([&](const auto &entry) { return dropped.contains(entry.first); });
    return !dropped.empty();
  }

  void explainOrder(const Liveness &liveness) const {
    DenseSet<Value> leaves;
    for (const auto &[value, reduction] : llvm::reverse(inOrder))
      if (liveness.isLive(value) && leaves.insert(reduction.leaf).second)
        kernel.explain(value.getLoc(),
                       Twine("this sum across threads keeps its order; pass '--fp-order=fast' to "
                             "make it one ") +
                           (reduction.isPrefix ? "scan" : "reduction"));
  }

  Value build(Value replaced, const RankReduction &reduction) {
    const Combination &combination = *reduction.combination;
    Combiner combiner = combination.combiner;
    ScalarBuilder builder(combination.firstExchange);
    builder.setInsertionPointAfterValue(reduction.leaf);
    Value leaf = builder.bitcast(reduction.leaf, combination.type);
    Scope scope = 1U << *llvm::max_element(reduction.bits) < warpSize ? Scope::Warp : Scope::Block;
    bool isOrdered = combiner == Combiner::FloatAdd && !kernel.get(Kernel::Property::FastSums);
    Value result = ReduceOp::create(builder, combiner, scope, leaf, reduction.bits, isOrdered,
                                    reduction.isPrefix);
    if (reduction.isExclusive)
      result = builder.sub(result, leaf);
    if (combination.constant) {
      Value constant = arith::ConstantOp::create(
          builder, getNumberAttr(combination.type, *combination.constant));
      result = builder.combine(combiner, result, constant);
    }
    kernel.explain(
        builder.getLoc(),
        Twine("these exchanges among ") +
            Twine(std::min<size_t>(1U << reduction.bits.size(), trace->algebra.everyone.count())) +
            " threads run as one " + (reduction.isPrefix ? "scan" : "reduction") +
            (isOrdered ? ", which adds in the same order" : ""));
    return builder.bitcast(result, replaced.getType());
  }

  void eraseExchange(Operation *op) const {
    if (!isa<ShuffleOp>(op) && !(followsShared && isShared(op) && !probes->includes(op)))
      return;
    ScalarBuilder builder(op);
    // Programs count on a shuffle to order a warp's accesses too.
    if (isa<ShuffleOp>(op))
      FenceOp::create(builder, Scope::Warp);
    for (Value result : op->getResults())
      result.replaceAllUsesWith(builder.zero(result.getType()));
    op->erase();
  }

  Kernel kernel;
  const bool followsShared;
  std::optional<Probes> probes;
  std::unique_ptr<Trace> trace;
  Reductions reductions;
  /// Sums that may not be reordered.
  Reductions inOrder;
};

bool mayCombineThroughShared(Kernel kernel) {
  IndexAnalysis indices(kernel);
  auto mayCombine = [](Operation *user) {
    return getWideCombiner(user) ||
           isa<arith::BitcastOp, arith::CmpIOp, arith::SelectOp, scf::YieldOp>(user);
  };
  return !AliasAnalysis(kernel, indices).hasEscaped(Space::Shared) &&
         llvm::any_of(collect<LoadOp>(kernel), [&](LoadOp load) {
           return isShared(load) && llvm::any_of(load->getUsers(), mayCombine);
         });
}

} // namespace

void formReductions(Kernel kernel) {
  if (!kernel.getBlock())
    return;
  bool hasFormed = false;
  if (mayCombineThroughShared(kernel)) {
    hasFormed = Former(kernel, /*followsShared=*/true).run();
    simplify(kernel);
  }
  // A ladder may start from a value that the trace through shared memory saw as part of something
  // larger, which was not formed.
  if (contains<ShuffleOp>(kernel))
    hasFormed |= Former(kernel, /*followsShared=*/false).run();
  if (hasFormed) {
    simplify(kernel);
    removeIdleBarriers(kernel);
  }
}

} // namespace weft::simt
