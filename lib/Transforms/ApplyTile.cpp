//===- ApplyTile.cpp - Make threads the lanes of a tile -------------------===//
//
// Every position becomes arithmetic on `simt.lane` and `simt.program_id`. Lanes that stand for no
// thread skip the whole body, so from here on padding is ordinary divergence.
//
//   %i = simt.global_id 0     ->   %i = 1024 * program_id 0 + lane X
//   ...                            scf.if %i < 256 * grid_dim 0 { ... }
//
//===----------------------------------------------------------------------===//

#include "TilePlan.h"

using namespace mlir;

namespace weft::simt {
namespace {

class Tiler {
public:
  Tiler(Kernel kernel, const TilePlan &plan)
      : kernel(kernel), plan(plan), block(kernel.getBlock()), builder(kernel.getFirstOp()) {
    builder.setLoc(kernel.getLoc());
  }

  void run() {
    Operation *first = kernel.getFirstOp();
    kernel.setTile(plan.shape);
    kernel.set(Kernel::Property::Warps, plan.warps);
    kernel.set(Kernel::Property::Stages, plan.stages);
    if (plan.mergedThreads > 1)
      kernel.set(Kernel::Property::MergedThreads, plan.mergedThreads);
    if (plan.mergedRows > 1)
      kernel.set(Kernel::Property::MergedRows, plan.mergedRows);
    ThreadSpaceOp space = kernel.getSpace();
    if (space)
      mapSpace(space);
    else if (plan.byWarps)
      mapWarps();
    else
      for (unsigned dim = 0; dim < 3; ++dim)
        mapDimension(dim);
    kernel.setGrid(grid);

    replace<ThreadIdOp>(threadIds);
    if (!space)
      replace<BlockIdOp>(blockIds);
    replace<GlobalIdOp>(globalIds);
    for (WarpLaneOp op : collect<WarpLaneOp>(kernel))
      op.replaceAllUsesWith(lane(AxisX));
    separateLocalFrames();
    if (isThread)
      builder.guardRest(isThread, first);
  }

private:
  Value lane(Axis axis) { return LaneOp::create(builder, axis); }
  Value blockDim(unsigned dim) {
    return block ? builder.i32((*block)[dim]) : BlockDimOp::create(builder, dim);
  }
  void require(Value position, Value limit) {
    isThread =
        builder.logicalAnd(isThread, builder.compare(arith::CmpIPredicate::slt, position, limit));
  }

  /// Finds the block along `dim`, which is cut into `parts` tiles of `lanes`, and returns where
  /// this tile starts in it.
  Value mapBlock(unsigned dim, uint32_t parts, uint32_t lanes) {
    grid.multiply[dim] = parts;
    Value program = ProgramIdOp::create(builder, dim);
    blockIds[dim] = builder.udiv(program, parts);
    return builder.mul(builder.urem(program, parts), lanes);
  }
  void setThreadId(unsigned dim, Value position) {
    threadIds[dim] = position;
    globalIds[dim] = builder.add(builder.mul(blockIds[dim], blockDim(dim)), position);
  }

  void mapDimension(unsigned dim) {
    uint32_t lanes = plan.shape[axisOfDim[dim]];
    uint32_t threads = block.value_or(Dim3())[dim];
    Value position = lane(axisOfDim[dim]);
    if (!plan.ignoresBlocks[dim]) {
      setThreadId(dim,
                  builder.add(mapBlock(dim, llvm::divideCeil(threads, lanes), lanes), position));
      if (threads % lanes)
        require(threadIds[dim], blockDim(dim));
      return;
    }
    uint32_t common = std::gcd(threads, lanes);
    grid.multiply[dim] = threads / common;
    grid.divide[dim] = lanes / common;
    globalIds[dim] = builder.add(builder.mul(ProgramIdOp::create(builder, dim), lanes), position);
    threadIds[dim] = builder.urem(globalIds[dim], threads);
    if (threads % lanes)
      require(globalIds[dim], builder.mul(GridDimOp::create(builder, dim), threads));
  }

  void mapSpace(ThreadSpaceOp space) {
    IndexAnalysis indices(kernel);
    ScalarBuilder top(space);
    for (auto [dim, extent] : llvm::enumerate(space.getExtentsMutable())) {
      uint32_t lanes = plan.shape[axisOfDim[dim]];
      globalIds[dim] =
          builder.add(builder.mul(TileIdOp::create(builder, dim), lanes), lane(axisOfDim[dim]));
      if (indices.getDivisor(extent.get()) % lanes)
        require(globalIds[dim], extent.get());
      extent.set(top.udiv(top.add(extent.get(), lanes - 1), lanes));
    }
    // Ragged edges need more tiles than the threads would fill, and spare programs cost little.
    Dim3 sides = block.value_or(Dim3());
    uint32_t multiply = 5 * sides[0] * sides[1] * sides[2];
    uint32_t divide = 4 * kernel.countLanes(kernel.getThreadAxes());
    unsigned axis = llvm::countr_zero(space.getGridAxes());
    uint32_t most = axis == 0 ? sides[0] : 1;
    if (space.getProgramsPerBlock() || multiply / divide >= most) {
      grid.multiply[axis] = space.getProgramsPerBlock().value_or(most);
      return;
    }
    grid.multiply[axis] = multiply / std::gcd(multiply, divide);
    grid.divide[axis] = divide / std::gcd(multiply, divide);
  }

  void mapWarps() {
    uint32_t lanes = plan.shape[AxisX] * plan.shape[AxisY];
    uint32_t parts = block ? llvm::divideCeil((*block)[0] * (*block)[1] * (*block)[2], lanes) : 1;
    Value rank = builder.add(builder.mul(lane(AxisY), warpSize), lane(AxisX));
    rank = builder.add(mapBlock(0, parts, lanes), rank);
    mapBlock(1, 1, lanes);
    mapBlock(2, 1, lanes);
    require(rank, builder.mul(builder.mul(blockDim(0), blockDim(1)), blockDim(2)));
    for (unsigned dim = 0; dim < 3; ++dim) {
      bool isLast = dim == 2 || (block && (*block)[2] == 1 && (dim == 1 || (*block)[1] == 1));
      setThreadId(dim, isLast ? rank : builder.urem(rank, blockDim(dim)));
      rank = isLast ? builder.i32(0) : builder.udiv(rank, blockDim(dim));
    }
  }

  template <typename Op>
  void replace(const std::array<Value, 3> &values) {
    for (Op op : collect<Op>(kernel)) {
      if (op->use_empty())
        continue;
      op.replaceAllUsesWith(values[op.getDim()]);
      // The source's name for a position is found by its location.
      if (auto sum = values[op.getDim()].template getDefiningOp<arith::AddIOp>())
        sum->setLoc(op.getLoc());
    }
  }

  /// The frames of a tile's lanes lie one after another.
  void separateLocalFrames() {
    auto frameBytes = static_cast<int64_t>(kernel.get(Kernel::Property::LocalBytes));
    if (!frameBytes)
      return;
    Value slot = builder.i32(0);
    for (Axis axis : llvm::reverse(axisOfDim))
      slot = builder.add(builder.mul(slot, plan.shape[axis]), lane(axis));
    Value frame = builder.mul(builder.signedCast(slot, builder.getI64Type()), frameBytes);
    for (Access access : collect<Access>(kernel))
      if (isIn(access.getRoot(), Space::Local))
        access->setOperand(1, ScalarBuilder(access).add(access.getOffset(), frame));
    for (AddressOfOp address : collect<AddressOfOp>(kernel))
      if (isIn(address.getRoot(), Space::Local)) {
        ScalarBuilder local(address);
        address.replaceAllUsesWith(local.add(AddressOfOp::create(local, address.getRoot()), frame));
      }
  }

  Kernel kernel;
  const TilePlan &plan;
  std::optional<Dim3> block;
  ScalarBuilder builder;
  GridMapping grid;
  std::array<Value, 3> threadIds, blockIds, globalIds;
  /// Null if every lane is a thread.
  Value isThread;
};

} // namespace

void applyTile(Kernel kernel, const TilePlan &plan) { Tiler(kernel, plan).run(); }

} // namespace weft::simt
