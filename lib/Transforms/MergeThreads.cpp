//===- MergeThreads.cpp - Give each lane a patch of neighbouring threads --===//
//
//   x = lane; out[x] = in[x] + in[x + 1]   ->   x = 2 * lane; out[x] = in[x] + in[x + 1];
//                                               out[x + 1] = in[x + 1] + in[x + 2]
//
// Every op is copied, in place, once for each thread of the patch in which it differs, so loops and
// everything uniform are shared. Later passes then read each element once, and widely. Triton could
// give a hardware thread several lanes too, but would share nothing between them.
//
// Threads in different rows meet the same element on different trips of a stencil's loops. Short
// inner loops are unrolled for that, and CarryLoads sees to the outer one. The body for tiles at a
// boundary gains nothing from copies, whose masks all differ, and loops over the parts of its tile
// instead.
//
// The kernel is predicated, and the tile was chosen for threads that exchange no values, in a
// kernel with no `scf.while`.
//
//===----------------------------------------------------------------------===//

#include "weft/Analysis/AxisAnalysis.h"
#include "weft/Analysis/Cost.h"
#include "weft/Analysis/LoopNest.h"
#include "weft/Transforms/Passes.h"

using namespace mlir;

namespace weft::simt {
namespace {

class ThreadMerger {
public:
  ThreadMerger(Kernel kernel, unsigned columns, unsigned rows)
      : axes(kernel), builder(kernel.getBody().getTerminator()), tile(kernel.getTile()),
        columns(columns), rows(rows), mappings(size_t{columns} * rows) {
    tile[AxisX] /= columns;
    tile[AxisY] /= rows;
  }

  TileShape getTile() const { return tile; }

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

    SmallVector<Value> parts;
    for (auto [thread, mapping] : llvm::enumerate(mappings)) {
      if (unsigned first = findFirstAlike(thread, shape); first != thread) {
        for (Value result : op.getResults())
          mapping.map(result, mappings[first].lookup(result));
        continue;
      }
      Operation *copy = builder.clone(op, mapping);
      if (auto lane = dyn_cast<LaneOp>(copy); lane && lane.getDim() != AxisZ) {
        bool isX = lane.getDim() == AxisX;
        Value first = builder.mul(lane, isX ? columns : rows);
        mapping.map(op.getResult(0),
                    builder.add(first, static_cast<int64_t>(isX ? thread : thread / columns)));
      } else if (isa<ReduceOp>(op)) {
        parts.push_back(copy->getResult(0));
      }
    }
    if (auto reduce = dyn_cast<ReduceOp>(op)) {
      Value all = parts.front();
      for (Value part : llvm::drop_begin(parts))
        all = builder.combine(reduce.getCombiner(), all, part);
      define(reduce.getResult(), all);
    }
  }

private:
  /// The first thread of the patch that a value of this shape does not tell from `thread`.
  unsigned findFirstAlike(unsigned thread, AxisSet shape) const {
    return (shape & axisBit(AxisX) ? thread % columns : 0) +
           (shape & axisBit(AxisY) ? thread - (thread % columns) : 0);
  }

  /// Each source once for every copy that the matching value of `like` has.
  SmallVector<Value> expand(ValueRange sources, ValueRange like) {
    SmallVector<Value> copies;
    for (auto [source, model] : llvm::zip_equal(sources, like))
      for (auto [thread, mapping] : llvm::enumerate(mappings))
        if (findFirstAlike(thread, axes.getAxes(model)) == thread)
          copies.push_back(mapping.lookupOrDefault(source));
    return copies;
  }

  /// The inverse: `copies` holds each source's copies in turn.
  void define(ValueRange sources, ValueRange copies) {
    auto next = copies.begin();
    for (Value source : sources)
      for (auto [thread, mapping] : llvm::enumerate(mappings)) {
        unsigned first = findFirstAlike(thread, axes.getAxes(source));
        mapping.map(source, first == thread ? *next++ : mappings[first].lookup(source));
      }
  }

  void copyBody(Block &source) {
    for (Operation &op : source.without_terminator())
      copy(op);
  }

  void copyFor(scf::ForOp op) {
    SmallVector<Value> bounds =
        expand(op->getOperands().take_front(3), op->getOperands().take_front(3));
    auto copyTrip = [&](Value counter, ValueRange carried) {
      define(op.getInductionVar(), counter);
      define(op.getRegionIterArgs(), carried);
      copyBody(*op.getBody());
      return expand(op.getYieldedValues(), op.getResults());
    };
    SmallVector<Value> values = expand(op.getInitArgs(), op.getResults());
    std::optional<uint64_t> trips = getTripCount(op);
    constexpr uint64_t maxTrips = 15, maxWork = 400;
    if (rows == 1 || !trips || *trips > maxTrips || !isInnermostLoop(op) ||
        *trips * estimateWork(op.getRegion(), maxWork) >= maxWork)
      return define(op.getResults(),
                    builder.loop(bounds[0], bounds[1], bounds[2], values, copyTrip).getResults());
    for (int64_t trip = 0; std::cmp_less(trip, *trips); ++trip)
      values = copyTrip(builder.add(bounds[0], builder.mul(bounds[2], trip)), values);
    define(op.getResults(), values);
  }

  void copyIf(scf::IfOp op) {
    SmallVector<Type> types;
    if (op.getNumResults())
      types = llvm::to_vector(
          ValueRange(expand(op.thenYield().getOperands(), op.getResults())).getTypes());
    auto branch =
        scf::IfOp::create(builder, types, mappings.front().lookupOrDefault(op.getCondition()));
    for (auto [source, target] : llvm::zip(op->getRegions(), branch->getRegions())) {
      if (source.empty())
        continue;
      builder.createBlock(&target);
      if (op->hasAttr(interiorAttr) && &source == &op.getElseRegion())
        loopOverParts(source.front());
      else
        copyBody(source.front());
      scf::YieldOp::create(builder,
                           expand(source.front().getTerminator()->getOperands(), op.getResults()));
    }
    builder.setInsertionPointAfter(branch);
    define(op.getResults(), branch.getResults());
  }

  /// Runs a whole body, which takes nothing that varies from outside, on one part after another.
  void loopOverParts(Block &source) {
    builder.loop(builder.i32(0), builder.i32(std::ssize(mappings)), builder.i32(1), {},
                 [&](Value part, ValueRange) {
                   TileShape parts = {columns, 1, rows, 1};
                   std::array<Value, axisCount> positions;
                   for (Axis axis : axisOfDim) {
                     Value start = builder.mul(builder.urem(part, parts[axis]), tile[axis]);
                     positions[axis] = builder.add(start, LaneOp::create(builder, axis));
                     part = builder.udiv(part, parts[axis]);
                   }
                   IRMapping mapping = mappings.front();
                   SmallVector<LaneOp> lanes;
                   for (Operation &op : source.without_terminator())
                     llvm::append_range(lanes, collect<LaneOp>(builder.clone(op, mapping)));
                   for (LaneOp lane : lanes)
                     lane.replaceAllUsesWith(positions[lane.getDim()]);
                   return SmallVector<Value>();
                 });
  }

  AxisAnalysis axes;
  ScalarBuilder builder;
  TileShape tile;
  unsigned columns, rows;
  /// From the old values to those of each merged thread, row by row.
  SmallVector<IRMapping> mappings;
};

/// Spells `(y + 1) + 1` and `y + 2` alike where they are multiplied by a row's length, so that the
/// two products become one.
void spellFactorsAlike(Kernel kernel) {
  IndexAnalysis indices(kernel);
  for (arith::MulIOp product : collect<arith::MulIOp>(kernel))
    for (OpOperand &factor : product->getOpOperands()) {
      LinearForm form = indices.getModularForm(factor.get());
      ScalarBuilder builder(product);
      if (!getConstant(product.getRhs()) && form.terms.size() > 1)
        factor.set(form.build(builder, product.getType()));
    }
}

} // namespace

void mergeThreads(Kernel kernel) {
  unsigned columns = std::max<uint64_t>(kernel.get(Kernel::Property::MergedThreads), 1);
  unsigned rows = std::max<uint64_t>(kernel.get(Kernel::Property::MergedRows), 1);
  if (columns * rows == 1)
    return;
  SmallVector<Operation *> old(llvm::make_pointer_range(kernel.getBody().without_terminator()));
  ThreadMerger merger(kernel, columns, rows);
  for (Operation *op : old)
    merger.copy(*op);
  for (Operation *op : llvm::reverse(old))
    op->erase();
  kernel.setTile(merger.getTile());
  if (rows > 1)
    spellFactorsAlike(kernel);
  kernel.explain(kernel.getLoc(),
                 Twine(columns * rows) + " neighbouring threads share their loads");
}

} // namespace weft::simt
