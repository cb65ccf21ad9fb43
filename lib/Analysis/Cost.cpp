//===- Cost.cpp - Rough sizes and running times of `simt` code ------------===//

#include "weft/Analysis/Cost.h"
#include "weft/Analysis/LoopNest.h"

#include "weft/Dialect/Simt/ScalarBuilder.h"

using namespace mlir;

namespace weft::simt {

static uint64_t getWeight(Operation *op) {
  if (isa<arith::ConstantOp, ub::PoisonOp, BufferOp, arith::BitcastOp, arith::TruncIOp,
          arith::ExtSIOp, arith::ExtUIOp>(op) ||
      op->hasTrait<OpTrait::IsTerminator>())
    return 0;
  if (isa<MathOp>(op))
    return 16;
  if (isa<arith::DivFOp, math::SqrtOp, arith::DivSIOp, arith::DivUIOp, arith::RemSIOp,
          arith::RemUIOp>(op))
    return getConstant(op->getOperands().back()) ? 2 : 10;
  return isa<Access, ShuffleOp, ReduceOp>(op) ? 3 : 1;
}

uint64_t estimateSize(Region &region) {
  uint64_t size = 0;
  region.walk([&](Operation *op) { size += getWeight(op); });
  return size;
}

uint64_t estimateWork(Region &region, uint64_t limit) {
  uint64_t work = 0;
  for (Operation &op : region.getOps()) {
    uint64_t trips = isa<scf::WhileOp>(op) ? limit : 1;
    if (auto loop = dyn_cast<scf::ForOp>(op))
      trips = std::min(getTripCount(loop).value_or(limit), limit);
    uint64_t once = getWeight(&op);
    for (Region &inner : op.getRegions())
      once += estimateWork(inner, limit);
    work += once * trips;
    if (work >= limit)
      return limit;
  }
  return work;
}

} // namespace weft::simt
