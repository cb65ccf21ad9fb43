//===- PortableTile.cpp - The tile for the portable profile ---------------===//
//
// NPU and linalg back ends move whole strided boxes, and pay for each program, so they want long
// rows. A flat index that the kernel divides into row and column would make every access a gather,
// so such a kernel is renumbered, with one row in each tile: the row is then a scalar, even if it
// selects a row of a table.
//
//===----------------------------------------------------------------------===//

#include "Attempt.h"
#include "TilePlan.h"

#include "weft/Transforms/Passes.h"
#include "weft/Transforms/Portable.h"

using namespace mlir;

namespace weft::simt {

void tileForPortable(Kernel kernel) {
  constexpr uint32_t lanes = 1024, maxWarps = 8;
  if (contains<arith::DivUIOp, arith::RemUIOp>(kernel) && attempt(kernel, tryToRecoverAxes))
    simplify(kernel);
  TilePlan plan = choosePlainTile(kernel);
  Freedom freedom = findFreedom(kernel);
  if (ThreadSpaceOp space = kernel.getSpace()) {
    int64_t width = getConstant(space.getExtents().front()).value_or(lanes);
    plan.shape = {llvm::bit_ceil<uint32_t>(std::clamp<int64_t>(width, warpSize, lanes)), 1, 1, 1};
  } else if (!plan.byWarps && freedom.ignoresBlocks[0]) {
    plan.ignoresBlocks = freedom.ignoresBlocks;
    // A loop is work enough for one program, and a small launch still needs several.
    if (!contains<scf::ForOp, scf::WhileOp>(kernel))
      plan.shape[AxisX] *= std::max(lanes / plan.countLanes(), 1U);
  }
  plan.warps = std::clamp(plan.countLanes() / warpSize, 1U, maxWarps);
  applyTile(kernel, plan);
}

} // namespace weft::simt
