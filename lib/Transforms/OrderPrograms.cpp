//===- OrderPrograms.cpp - Decide which program runs which tile -----------===//
//
// Programs start in the order of their numbers. Those of a matrix product go through the result in
// bands of a few rows of tiles, column by column, so that the ones resident together read a few
// rows of one factor and a few columns of the other, which the cache can hold.
//
// The last row of a stencil's tiles takes the slow path for boundaries, so it starts first.
//
// A GPU starts only a program or two each nanosecond, so one of a single warp runs several tiles.
//
// The tiles of a `simt.thread_space` have no fixed relation to the grid. The launch has about as
// many programs, and each loops over its share: usually one tile or none.
//
//===----------------------------------------------------------------------===//

#include "weft/Analysis/IndexAnalysis.h"
#include "weft/Analysis/Spaces.h"
#include "weft/Transforms/Passes.h"

using namespace mlir;

namespace weft::simt {
namespace {

using Triple = std::array<Value, 3>;

enum class Order : uint8_t { ByRows, InBands, LastRowFirst };

/// A program's number along some axes of the grid, and how many programs there are along them.
struct Rank {
  Value number, count;
};

Value countPrograms(ScalarBuilder &builder, Kernel kernel, unsigned dim) {
  GridMapping grid = kernel.getGrid();
  Value blocks = builder.signedCast(GridDimOp::create(builder, dim), builder.getI64Type());
  return builder.udiv(builder.add(builder.mul(blocks, grid.multiply[dim]), grid.divide[dim] - 1),
                      grid.divide[dim]);
}

Rank rankProgram(ScalarBuilder &builder, Kernel kernel, unsigned gridAxes) {
  Rank rank = {builder.i64(0), builder.i64(1)};
  for (unsigned dim = 0; dim < 3; ++dim)
    if (gridAxes & (1U << dim)) {
      Value id = builder.signedCast(ProgramIdOp::create(builder, dim), builder.getI64Type());
      rank.number = builder.add(rank.number, builder.mul(id, rank.count));
      rank.count = builder.mul(rank.count, countPrograms(builder, kernel, dim));
    }
  return rank;
}

/// The position of the tile with this number, in a box of `counts`.
Triple locateTile(ScalarBuilder &builder, Value number, const Triple &counts, Order order) {
  int64_t bandRows = order == Order::InBands ? 8 : 1;
  Value z = builder.i64(0);
  if (getConstant(counts[2]) != 1) {
    Value plane = builder.mul(counts[0], counts[1]);
    z = builder.udiv(number, plane);
    number = builder.urem(number, plane);
  }
  Value band = builder.mul(counts[0], bandRows);
  Value firstRow = builder.mul(builder.udiv(number, band), bandRows);
  number = builder.urem(number, band);
  if (order == Order::LastRowFirst)
    firstRow = builder.sub(
        builder.select(builder.compare(arith::CmpIPredicate::eq, firstRow, 0), counts[1], firstRow),
        1);
  if (order != Order::InBands)
    return {number, firstRow, z};
  Value rows = builder.binary<arith::MinUIOp>(builder.sub(counts[1], firstRow), bandRows);
  return {builder.udiv(number, rows), builder.add(firstRow, builder.urem(number, rows)), z};
}

/// Each new position is clamped to the old one's range, which later proofs rely on.
template <typename Op>
void replacePositions(Kernel kernel, ArrayRef<Op> ops, const Triple &positions) {
  IndexAnalysis indices(kernel);
  for (Op op : ops) {
    ScalarBuilder builder(op);
    op.replaceAllUsesWith(
        builder.binary<arith::MinUIOp>(builder.unsignedCast(positions[op.getDim()], op.getType()),
                                       indices.getRange(op).getSignedMax().getSExtValue()));
  }
}

void moveRestInto(scf::ForOp loop, Operation *first) {
  Block *body = first->getBlock();
  loop.getBody()->getOperations().splice(std::prev(loop.getBody()->end()), body->getOperations(),
                                         first->getIterator(), std::prev(body->end()));
}

void loopOverTiles(Kernel kernel, ThreadSpaceOp space, Order order) {
  Operation *first = space->getNextNode();
  ScalarBuilder builder(space);
  Rank rank = rankProgram(builder, kernel, space.getGridAxes());
  Triple counts;
  for (auto [count, extent] : llvm::zip_equal(counts, space.getExtents()))
    count = builder.signedCast(extent, builder.getI64Type());
  Value total = builder.mul(builder.mul(counts[0], counts[1]), counts[2]);
  Triple positions;
  scf::ForOp loop = builder.loop(rank.number, total, rank.count, {}, [&](Value tile, ValueRange) {
    positions = locateTile(builder, tile, counts, order);
    return SmallVector<Value>();
  });
  moveRestInto(loop, first);
  replacePositions<TileIdOp>(kernel, collect<TileIdOp>(kernel), positions);
  for (BlockIdOp id : collect<BlockIdOp>(kernel)) {
    builder.setInsertionPoint(id);
    id->replaceAllUsesWith(ProgramIdOp::create(builder, id.getDim()));
    id.erase();
  }
  for (TileIdOp id : collect<TileIdOp>(kernel))
    id.erase();
  space.erase();
}

void permuteGrid(Kernel kernel, Order order) {
  SmallVector<ProgramIdOp> ids = llvm::filter_to_vector(
      collect<ProgramIdOp>(kernel), [](ProgramIdOp id) { return id.getDim() < 2; });
  ScalarBuilder builder(&kernel.getBody().front());
  builder.setLoc(kernel.getLoc());
  Triple counts = {countPrograms(builder, kernel, 0), countPrograms(builder, kernel, 1),
                   builder.i64(1)};
  Value number = rankProgram(builder, kernel, 0b11).number;
  replacePositions<ProgramIdOp>(kernel, ids, locateTile(builder, number, counts, order));
}

bool hasTinyPrograms(Kernel kernel) {
  auto isPrivate = [](BufferOp buffer) { return !isGlobalMemory(buffer); };
  return !kernel.isForCpu() && kernel.countLanes(kernel.getThreadAxes()) <= warpSize &&
         kernel.getTile()[AxisDepth] == 1 &&
         kernel.get(Kernel::Property::MinThreads) >= hugeLaunch &&
         llvm::none_of(collect<BufferOp>(kernel), isPrivate);
}

void groupTiles(Kernel kernel) {
  constexpr int64_t tilesPerProgram = 4;
  SmallVector<ProgramIdOp> ids = llvm::filter_to_vector(
      collect<ProgramIdOp>(kernel), [](ProgramIdOp id) { return id.getDim() == 0; });
  Operation *first = &kernel.getBody().front();
  ScalarBuilder builder(first);
  builder.setLoc(kernel.getLoc());
  Value begin = builder.mul(rankProgram(builder, kernel, 1).number, tilesPerProgram);
  Value end = builder.binary<arith::MinSIOp>(builder.add(begin, tilesPerProgram),
                                             countPrograms(builder, kernel, 0));
  scf::ForOp loop = builder.loop(begin, end, builder.i64(1), {},
                                 [](Value, ValueRange) { return SmallVector<Value>(); });
  moveRestInto(loop, first);
  replacePositions<ProgramIdOp>(kernel, ids, {loop.getInductionVar()});
  GridMapping grid = kernel.getGrid();
  grid.divide[0] *= tilesPerProgram;
  kernel.setGrid(grid);
  kernel.explain(kernel.getLoc(), "each program runs " + Twine(tilesPerProgram) + " tiles");
}

} // namespace

void orderPrograms(Kernel kernel) {
  Order order = kernel.get(Kernel::Property::MergedRows) ? Order::LastRowFirst : Order::ByRows;
  // The factors of a smaller product fit in the cache in any order.
  if (contains<DotOp>(kernel) && kernel.getTile()[AxisY] > 1 && !kernel.isForCpu() &&
      kernel.get(Kernel::Property::MinThreads) >= hugeLaunch) {
    order = Order::InBands;
    kernel.explain(kernel.getLoc(), "tiles run in bands, so that their factors stay in the cache");
  }
  if (ThreadSpaceOp space = kernel.getSpace())
    loopOverTiles(kernel, space, order);
  else if (order != Order::ByRows)
    permuteGrid(kernel, order);
  else if (hasTinyPrograms(kernel))
    groupTiles(kernel);
}

} // namespace weft::simt
