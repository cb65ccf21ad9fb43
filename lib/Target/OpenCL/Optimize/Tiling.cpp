//===- Tiling.cpp - The threads that each work-item stands for ------------===//
//
// A work-group is the kernel's tile and a work-item is a lane, so the index analysis knows the
// range of every position.
//
//===----------------------------------------------------------------------===//

#include "Tiling.h"

#include "TensorCores.h"

namespace weft::opencl {

static void setGroup(Kernel kernel, Dim3 group) {
  TileShape tile = {1, 1, 1, 1};
  for (auto [axis, size] : llvm::zip(axisOfDim, group))
    tile[axis] = size;
  kernel.setTile(tile);
  kernel.set(Property::Warps, llvm::divideCeil(group[0] * group[1] * group[2], warpSize));
}

Position gatherGlobalIds(Kernel kernel) {
  SmallVector<GlobalIdOp> scattered = collect<GlobalIdOp>(kernel);
  ScalarBuilder builder(&kernel.getBody().front());
  Position ids;
  for (auto [dim, id] : llvm::enumerate(ids))
    id = GlobalIdOp::create(builder, dim);
  for (GlobalIdOp id : scattered) {
    ids[id.getDim()].setLoc(id.getLoc());
    id.replaceAllUsesWith(ids[id.getDim()]);
    id.erase();
  }
  return ids;
}

Tiling::Tiling(Kernel kernel, const Plan &plan) : block(*kernel.getBlock()), plan(plan) {
  setGroup(kernel, plan.group);
  GridMapping grid;
  for (unsigned dim = 0; dim < 3; ++dim) {
    uint32_t common = std::gcd(block[dim], plan.getExtent(dim));
    grid.multiply[dim] = block[dim] / common;
    grid.divide[dim] = plan.getExtent(dim) / common;
  }
  kernel.setGrid(grid);
}

Value Tiling::getOrigin(ScalarBuilder &builder, unsigned dim) const {
  return builder.mulNoWrap(ProgramIdOp::create(builder, dim), builder.i32(plan.getExtent(dim)));
}

Value Tiling::getLane(ScalarBuilder &builder, unsigned dim) {
  return LaneOp::create(builder, axisOfDim[dim]);
}

Value Tiling::getRank(ScalarBuilder &builder) const {
  return builder.add(builder.mul(getLane(builder, 1), plan.group[0]), getLane(builder, 0));
}

Value Tiling::getOffset(ScalarBuilder &builder, unsigned dim, uint32_t copy) const {
  if (plan.usesTensorCores && dim < 2)
    return getTensorOffset(builder, getRank(builder), dim, copy);
  uint32_t run = dim == 0 && plan.isCyclic ? 1 : std::min(plan.merge[dim], 4U);
  return builder.add(builder.mul(getLane(builder, dim), run),
                     (copy / run * run * plan.group[dim]) + (copy % run));
}

SmallVector<Position> Tiling::getThreads(ScalarBuilder &builder) const {
  std::array<SmallVector<Value>, 3> ids;
  for (unsigned dim = 0; dim < 3; ++dim)
    for (uint32_t copy = 0; copy < plan.merge[dim]; ++copy)
      ids[dim].push_back(builder.addNoWrap(getOrigin(builder, dim), getOffset(builder, dim, copy)));
  SmallVector<Position> threads;
  for (Value y : ids[1])
    for (Value x : ids[0])
      threads.push_back({x, y, ids[2].front()});
  return threads;
}

Value Tiling::isInGrid(ScalarBuilder &builder, unsigned dim, Value position) const {
  if (block[dim] % plan.getExtent(dim) == 0)
    return {};
  return builder.compare(Predicate::slt, position,
                         builder.mul(GridDimOp::create(builder, dim), block[dim]));
}

void useLanes(Kernel kernel) {
  Dim3 block = *kernel.getBlock();
  setGroup(kernel, block);
  for (Operation *op : collect<Operation *>(kernel)) {
    if (!isa<ThreadIdOp, BlockIdOp, GlobalIdOp>(op))
      continue;
    ScalarBuilder builder(op);
    unsigned dim = op->getAttrOfType<IntegerAttr>("dim").getInt();
    Value lane = Tiling::getLane(builder, dim), program = ProgramIdOp::create(builder, dim);
    Value position = isa<ThreadIdOp>(op) ? lane : program;
    if (isa<GlobalIdOp>(op))
      position = builder.addNoWrap(builder.mulNoWrap(program, builder.i32(block[dim])), lane);
    op->getResult(0).replaceAllUsesWith(position);
    op->erase();
  }
}

} // namespace weft::opencl
