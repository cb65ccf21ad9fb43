//===- MergeWorkItems.cpp - Give each work-item several threads -----------===//
//
//   body(x, y)   ->   if (the whole tile is interior) the threads' bodies, jammed and with no tests
//                     else for each of its threads: if (the grid has it) body(x, y)
//
// Neighbours in one work-item share loads, and their accesses later merge into vectors. A block of
// them along both axes also turns a transposition into vectors on both sides.
//
//===----------------------------------------------------------------------===//

#include "Interior.h"
#include "Jam.h"

#include "../Guards.h"

namespace weft::opencl {

/// Moves `body` into loops over a work-item's threads, which are a group apart so as to coalesce.
static void buildEdge(ScalarBuilder &builder, ArrayRef<Operation *> body, Position ids,
                      const Tiling &tiling, const Plan &plan) {
  Value inGrid;
  for (unsigned dim : {2, 1, 0}) {
    scf::ForOp loop = builder.loop(builder.i32(0), builder.i32(plan.merge[dim]), builder.i32(1), {},
                                   [](Value, ValueRange) { return SmallVector<Value>(); });
    builder.setInsertionPointToStart(loop.getBody());
    Value offset = builder.add(builder.mul(loop.getInductionVar(), plan.group[dim]),
                               Tiling::getLane(builder, dim));
    Value position = builder.addNoWrap(tiling.getOrigin(builder, dim), offset);
    ids[dim].replaceAllUsesWith(position);
    inGrid = builder.logicalAnd(inGrid, tiling.isInGrid(builder, dim, position));
  }
  scf::IfOp guard = builder.guard(inGrid ? inGrid : builder.boolean(true), {},
                                  [] { return SmallVector<Value>(); });
  for (Operation *op : body)
    op->moveBefore(guard.thenYield());
}

void mergeWorkItems(Kernel kernel, const Plan &plan) {
  Position ids = gatherGlobalIds(kernel);
  SmallVector<Operation *> body = getOps(kernel.getBody());
  Interior interior(kernel);
  Kernel inner = interior.getKernel();
  Tiling tiling(kernel, plan);
  if (plan.kind == Plan::Kind::Rows) {
    stageRows(inner, Tiling(inner, plan), plan);
    kernel.set(Property::SharedBytes, inner.get(Property::SharedBytes));
  }

  ScalarBuilder builder(kernel.getBody().getTerminator());
  builder.setLoc(kernel.getLoc());
  Value isInterior = interior.buildTest(builder, tiling, plan);
  auto choice = scf::IfOp::create(builder, isInterior, /*withElseRegion=*/true);

  builder.setInsertionPoint(choice.thenYield());
  SmallVector<Position> threads = tiling.getThreads(builder);
  Position innerIds = gatherGlobalIds(inner);
  Jam jam(inner, plan, innerIds, threads);
  for (unsigned thread = 0; thread < threads.size(); ++thread)
    jam.getMapping(thread).map(inner.getBody().getArguments(), kernel.getBody().getArguments());
  jam.copy(builder, getOps(inner.getBody()));

  builder.setInsertionPoint(choice.elseYield());
  builder.setLoc(kernel.getLoc());
  buildEdge(builder, body, ids, tiling, plan);
}

} // namespace weft::opencl
