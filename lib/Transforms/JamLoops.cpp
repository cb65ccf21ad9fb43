//===- JamLoops.cpp - Run several trips of an outer loop together ---------===//
//
//   for (i...) {                         for (i...; i += 2) {
//     s = b[i];                            s0 = b[i]; s1 = b[i + 1];
//     for (j = 0; j < i; ++j)      ->      for (j = 0; j < i; ++j)
//       s -= l[i][j] * x[j];                 s0 -= l[i][j] * x[j], s1 -= l[i + 1][j] * x[j];
//     x[i] = s;                            x[i] = s0;
//   }                                      s1 -= l[i + 1][i] * x[i]; x[i + 1] = s1;
//                                        }
//
// The copies of the inner loop share one loop over their common range, and so share its loads. One
// of its bounds may advance with the outer counter; the few other trips are unrolled. Every sum
// keeps its order. The rewrite is made on a copy, and kept if no two accesses that changed places
// may overlap.
//
//===----------------------------------------------------------------------===//

#include "Attempt.h"
#include "LoopSplitting.h"

#include "weft/Analysis/AliasAnalysis.h"
#include "weft/Analysis/Cost.h"
#include "weft/Analysis/LoopNest.h"
#include "weft/Transforms/Passes.h"

using namespace mlir;

namespace weft::simt {
namespace {

struct Nest {
  scf::ForOp outer, inner;
  /// Whether each bound of the inner loop grows by one with the outer counter.
  bool startMoves = false, endMoves = false;
  unsigned factor = 0;
};

/// The values that are computed from `sources`, and those too.
SetVector<Value> findDependents(ValueRange sources) {
  SetVector<Value> found(sources.begin(), sources.end());
  for (size_t next = 0; next < found.size(); ++next)
    for (Operation *user : found[next].getUsers())
      found.insert_range(isa<scf::IfOp>(user->getParentOp()) && isa<scf::YieldOp>(user)
                             ? user->getParentOp()->getResults()
                             : user->getResults());
  return found;
}

/// Whether the inner loop has a load that its copies would share, and that threads do not.
bool sharesLoads(Kernel kernel, const Nest &nest) {
  scf::ForOp outer = nest.outer;
  scf::ForOp inner = nest.inner;
  SmallVector<Value> positions;
  kernel.getFunction().walk([&](Operation *op) {
    if (isa<ThreadIdOp, GlobalIdOp>(op))
      positions.push_back(op->getResult(0));
  });
  SetVector<Value> ofThread = findDependents(positions);
  SetVector<Value> ofOuter = findDependents(outer.getInductionVar());
  return llvm::any_of(inner.getOps<LoadOp>(), [&](LoadOp load) {
    return !isIn(load.getRoot(), Space::Shared) && !isInvariantIn(load.getOffset(), inner) &&
           ofThread.contains(load.getOffset()) && !ofOuter.contains(load.getOffset());
  });
}

/// Whether the values that `outer` carries are first needed after `inner`.
bool carriesPast(scf::ForOp outer, scf::ForOp inner) {
  return llvm::all_of(outer.getRegionIterArgs(), [&](Value carried) {
    return llvm::all_of(carried.getUsers(), [&](Operation *user) {
      return inner->isBeforeInBlock(outer.getBody()->findAncestorOpInBlock(*user));
    });
  });
}

std::optional<Nest> match(Kernel kernel, scf::ForOp outer) {
  SmallVector<scf::ForOp> loops = collect<scf::ForOp>(outer);
  if (loops.size() != 2 || loops.front()->getParentOp() != outer ||
      contains<scf::WhileOp, BarrierOp, FenceOp, ShuffleOp, ReduceOp>(outer) ||
      llvm::any_of(collect<Access>(outer), isSynchronizing))
    return std::nullopt;
  Nest nest = {outer, loops.front()};
  if (getConstant(outer.getStep()) != 1 || getConstant(nest.inner.getStep()) != 1 ||
      !carriesPast(outer, nest.inner) || !sharesLoads(kernel, nest))
    return std::nullopt;

  IndexAnalysis indices(kernel);
  auto classify = [&](Value bound, bool &moves) {
    LinearForm own = indices.getExactForm(bound).filter(
        [&](const auto &term) { return !isInvariantIn(term.atom, outer); });
    moves = !own.isConstant();
    return !moves || own.minus(LinearForm::of(outer.getInductionVar())).isConstant();
  };
  if (!classify(nest.inner.getLowerBound(), nest.startMoves) ||
      !classify(nest.inner.getUpperBound(), nest.endMoves) || (nest.startMoves && nest.endMoves))
    return std::nullopt;
  // The unrolled trips exist only if the inner loop's length is never negative.
  if ((nest.startMoves || nest.endMoves) &&
      !indices.isAtLeast(indices.getExactForm(nest.inner.getUpperBound())
                             .minus(indices.getExactForm(nest.inner.getLowerBound())),
                         0))
    return std::nullopt;

  // A CPU's lanes already take several registers for each sum.
  uint64_t maxFactor = kernel.isForCpu() ? 4 : (nest.inner.getNumResults() == 1 ? 16 : 8);
  constexpr uint64_t maxInnerSize = 400, maxOuterSize = 1600, minTrips = 16;
  nest.factor =
      llvm::bit_floor(std::min({maxFactor, maxInnerSize / estimateSize(nest.inner.getRegion()),
                                maxOuterSize / estimateSize(outer.getRegion())}));
  if (nest.factor < 2 || getTripCount(outer).value_or(minTrips) < minTrips ||
      getTripCount(nest.inner).value_or(minTrips) < minTrips)
    return std::nullopt;
  return nest;
}

class Jammer {
public:
  Jammer(Kernel kernel, const Nest &nest)
      : kernel(kernel), nest(nest), outer(nest.outer), inner(nest.inner), builder(outer),
        copies(nest.factor) {}

  /// Returns whether the result is right.
  bool run() {
    Value stride = builder.mul(outer.getStep(), nest.factor);
    Value end = endOfWholeStrides(builder, kernel, outer, stride);
    scf::ForOp whole =
        builder.loop(outer.getLowerBound(), end, stride, outer.getInitArgs(),
                     [&](Value first, ValueRange carried) { return buildTrips(first, carried); });
    outer.setLowerBound(end);
    outer.getInitArgsMutable().assign(whole.getResults());
    return keepsDependences();
  }

private:
  struct Copy {
    IRMapping mapping;
    /// The values that the inner loop carries.
    SmallVector<Value> sums;
    /// The accesses before the common loop, in it, and after it.
    std::array<SmallVector<Access>, 3> phases;
    Value lookup(Value value) const { return mapping.lookupOrDefault(value); }
  };

  void clone(Copy &copy, unsigned phase, Block::iterator first, Block::iterator last) {
    for (Operation &op : llvm::make_range(first, last))
      llvm::append_range(copy.phases[phase], collect<Access>(builder.clone(op, copy.mapping)));
  }

  static SmallVector<Value> lookupAll(const Copy &copy, ValueRange values) {
    return llvm::map_to_vector(values, [&](Value value) { return copy.lookup(value); });
  }

  void runInnerTrip(Copy &copy, unsigned phase, Value counter) {
    copy.mapping.map(inner.getInductionVar(), counter);
    copy.mapping.map(inner.getRegionIterArgs(), copy.sums);
    clone(copy, phase, inner.getBody()->begin(), std::prev(inner.getBody()->end()));
    copy.sums = lookupAll(copy, inner.getYieldedValues());
  }

  Value after(Value counter, size_t trips) {
    return builder.addNoWrap(counter,
                             builder.constant(counter.getType(), static_cast<int64_t>(trips)));
  }

  SmallVector<Value> buildTrips(Value first, ValueRange initial) {
    Block &body = *outer.getBody();
    for (auto [index, copy] : llvm::enumerate(copies)) {
      copy.mapping.map(outer.getInductionVar(), after(first, index));
      clone(copy, 0, body.begin(), inner->getIterator());
      copy.sums = lookupAll(copy, inner.getInitArgs());
      for (size_t trip = 0; nest.startMoves && trip < nest.factor - 1 - index; ++trip)
        runInnerTrip(copy, 0, after(copy.lookup(inner.getLowerBound()), trip));
    }
    Value commonEnd = copies.front().lookup(inner.getUpperBound());
    buildCommonLoop(copies.back().lookup(inner.getLowerBound()), commonEnd);

    SmallVector<Value> carried(initial);
    for (auto [index, copy] : llvm::enumerate(copies)) {
      for (size_t trip = 0; nest.endMoves && trip < index; ++trip)
        runInnerTrip(copy, 2, after(commonEnd, trip));
      copy.mapping.map(inner.getResults(), copy.sums);
      copy.mapping.map(outer.getRegionIterArgs(), carried);
      clone(copy, 2, std::next(inner->getIterator()), std::prev(body.end()));
      carried = lookupAll(copy, outer.getYieldedValues());
    }
    return carried;
  }

  void buildCommonLoop(Value start, Value end) {
    auto gather = [&] {
      SmallVector<Value> all;
      for (const Copy &copy : copies)
        llvm::append_range(all, copy.sums);
      return all;
    };
    auto scatter = [&](ValueRange all) {
      for (auto [index, copy] : llvm::enumerate(copies))
        copy.sums = all.slice(index * inner.getNumResults(), inner.getNumResults());
    };
    common =
        builder.loop(start, end, inner.getStep(), gather(), [&](Value counter, ValueRange all) {
          scatter(all);
          for (Copy &copy : copies)
            runInnerTrip(copy, 1, counter);
          return gather();
        });
    scatter(common.getResults());
  }

  bool keepsDependences() {
    IndexAnalysis indices(kernel);
    AliasAnalysis aliases(kernel, indices);
    for (Copy &copy : copies)
      for (SmallVector<Access> &phase : copy.phases)
        llvm::erase_if(phase, [&](Access access) { return aliases.isReadOnly(access.getRoot()); });
    // In the source, all of `earlier` came before all of `later`.
    auto conflict = [&](const Copy &earlier, unsigned from, const Copy &later, unsigned to) {
      for (Access a : earlier.phases[from])
        for (Access b : later.phases[to])
          if ((isa<StoreOp>(*a) || isa<StoreOp>(*b)) &&
              (from == to ? aliases.mayOverlapAcrossTrips(b, a, common) : aliases.mayOverlap(a, b)))
            return true;
      return false;
    };
    for (auto [index, earlier] : llvm::enumerate(copies))
      for (const Copy &later : llvm::drop_begin(copies, index + 1))
        for (auto [from, to] : {std::pair(1, 0), {1, 1}, {2, 0}, {2, 1}})
          if (conflict(earlier, from, later, to))
            return false;
    return true;
  }

  Kernel kernel;
  Nest nest;
  scf::ForOp outer, inner, common;
  ScalarBuilder builder;
  std::vector<Copy> copies;
};

} // namespace

void jamLoops(Kernel kernel) {
  // Later loops go first, so that the earlier ones keep their numbers.
  SmallVector<scf::ForOp> loops = collect<scf::ForOp>(kernel);
  for (size_t index : llvm::reverse(llvm::seq(loops.size()))) {
    scf::ForOp outer = loops[index];
    if (!match(kernel, outer))
      continue;
    Location location = outer.getLoc();
    bool isJammed = attempt(kernel, [&](Kernel copy) {
      std::optional<Nest> nest = match(copy, collect<scf::ForOp>(copy)[index]);
      if (!nest)
        return false;
      copy.explain(location, Twine(nest->factor) + " trips of this loop run together, and share "
                                                   "the loads of the loop inside it");
      return Jammer(copy, *nest).run();
    });
    if (isJammed)
      loops = collect<scf::ForOp>(kernel);
    else
      kernel.explain(location, "the trips of this loop cannot share their loads, because one may "
                               "read what the one before it writes last");
  }
}

} // namespace weft::simt
