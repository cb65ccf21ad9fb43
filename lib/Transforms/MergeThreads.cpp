//===- MergeThreads.cpp - Give each lane several neighbouring threads -----===//
//
//   x = lane; out[x] = in[x] + in[x + 1]   ->   x = 2 * lane; out[x] = in[x] + in[x + 1];
//                                               out[x + 1] = in[x + 1] + in[x + 2]
//
// Every op that varies along x is copied once for each merged thread, in place, so loops and
// everything uniform along x are shared. MergeAccesses then reads each element once, and widely.
// Triton could give a hardware thread several lanes too, but would share nothing between them.
//
// The kernel is predicated, and the tile was chosen for threads that exchange no values, in a
// kernel with no `scf.while`.
//
//===----------------------------------------------------------------------===//

#include "weft/Analysis/AxisAnalysis.h"
#include "weft/Transforms/Passes.h"

using namespace mlir;

namespace weft::simt {
namespace {

class ThreadMerger {
public:
  ThreadMerger(Kernel kernel, unsigned count)
      : axes(kernel), builder(kernel.getBody().getTerminator()), mappings(count) {}

  void copy(Operation &op) {
    builder.setLoc(op.getLoc());
    if (auto loop = dyn_cast<scf::ForOp>(op))
      return copyFor(loop);
    if (auto branch = dyn_cast<scf::IfOp>(op))
      return copyIf(branch);
    auto access = dyn_cast<Access>(op);
    AxisSet shape = access ? axes.getAxes(access) : 0;
    for (Value value : llvm::concat<Value>(op.getOperands(), op.getResults()))
      shape |= axes.getAxes(value);
    if (!(shape & axisBit(AxisX)))
      return define(op.getResults(), builder.clone(op, mappings.front())->getResults());

    SmallVector<Value> results;
    for (auto [thread, mapping] : llvm::enumerate(mappings)) {
      Operation *copy = builder.clone(op, mapping);
      if (isa<LaneOp>(op)) {
        Value first = builder.mul(copy->getResult(0), static_cast<int64_t>(mappings.size()));
        mapping.map(op.getResult(0), builder.add(first, static_cast<int64_t>(thread)));
      } else if (isa<ReduceOp>(op)) {
        results.push_back(copy->getResult(0));
      }
    }
    if (auto reduce = dyn_cast<ReduceOp>(op))
      define(reduce.getResult(), combine(reduce.getCombiner(), results));
  }

private:
  unsigned countCopies(Value value) const {
    return axes.getAxes(value) & axisBit(AxisX) ? mappings.size() : 1;
  }

  /// Each source once for every copy that the matching value of `like` has.
  SmallVector<Value> expand(ValueRange sources, ValueRange like) {
    SmallVector<Value> copies;
    for (auto [source, model] : llvm::zip_equal(sources, like))
      for (unsigned thread = 0; thread < countCopies(model); ++thread)
        copies.push_back(mappings[thread].lookupOrDefault(source));
    return copies;
  }

  /// The inverse: `copies` holds each source's copies in turn.
  void define(ValueRange sources, ValueRange copies) {
    for (Value source : sources) {
      for (auto [thread, mapping] : llvm::enumerate(mappings))
        mapping.map(source, copies[thread % countCopies(source)]);
      copies = copies.drop_front(countCopies(source));
    }
  }

  void copyBody(Block &source) {
    for (Operation &op : source.without_terminator())
      copy(op);
  }

  Value combine(Combiner combiner, ArrayRef<Value> parts) {
    Value all = parts.front();
    for (Value part : parts.drop_front())
      all = combiner == Combiner::Or ? builder.bitOr(all, part)
                                     : builder.binary<arith::MaxUIOp>(all, part);
    return all;
  }

  void copyFor(scf::ForOp op) {
    SmallVector<Value> bounds =
        expand(op->getOperands().take_front(3), op->getOperands().take_front(3));
    scf::ForOp loop =
        builder.loop(bounds[0], bounds[1], bounds[2], expand(op.getInitArgs(), op.getResults()),
                     [&](Value counter, ValueRange carried) {
                       define(op.getInductionVar(), counter);
                       define(op.getRegionIterArgs(), carried);
                       copyBody(*op.getBody());
                       return expand(op.getYieldedValues(), op.getResults());
                     });
    define(op.getResults(), loop.getResults());
  }

  void copyIf(scf::IfOp op) {
    SmallVector<Type> types;
    for (Value result : op.getResults())
      types.append(countCopies(result), result.getType());
    auto branch =
        scf::IfOp::create(builder, types, mappings.front().lookupOrDefault(op.getCondition()));
    for (auto [source, target] : llvm::zip(op->getRegions(), branch->getRegions())) {
      if (source.empty())
        continue;
      builder.createBlock(&target);
      copyBody(source.front());
      scf::YieldOp::create(builder,
                           expand(source.front().getTerminator()->getOperands(), op.getResults()));
    }
    builder.setInsertionPointAfter(branch);
    define(op.getResults(), branch.getResults());
  }

  AxisAnalysis axes;
  ScalarBuilder builder;
  /// From the old values to those of each merged thread.
  SmallVector<IRMapping> mappings;
};

} // namespace

void mergeThreads(Kernel kernel) {
  uint64_t count = kernel.get(Kernel::Property::MergedThreads);
  if (count < 2)
    return;
  SmallVector<Operation *> old(llvm::make_pointer_range(kernel.getBody().without_terminator()));
  ThreadMerger merger(kernel, count);
  for (Operation *op : old)
    merger.copy(*op);
  for (Operation *op : llvm::reverse(old))
    op->erase();
  TileShape tile = kernel.getTile();
  tile[AxisX] /= count;
  kernel.setTile(tile);
  kernel.explain(kernel.getLoc(), Twine(count) + " neighbouring threads share their loads");
}

} // namespace weft::simt
