//===- Freedom.cpp - Which threads must stay together ---------------------===//
//
// Threads that share memory or a barrier stay in one tile, and so do the lanes of a warp that
// exchange values. Other blocks may be split. Along a dimension that the kernel uses no bare
// `blockIdx` for, they may be merged too, unless threads may wait for one another.
//
//===----------------------------------------------------------------------===//

#include "TilePlan.h"

#include "weft/Analysis/Waiting.h"

using namespace mlir;

namespace weft::simt {

Freedom findFreedom(Kernel kernel) {
  Freedom freedom;
  std::array<bool, 3> seesBlocks = {};
  kernel.getFunction().walk([&](Operation *op) {
    TypeSwitch<Operation *>(op)
        .Case<ShuffleOp, WarpLaneOp, WarpProductOp>([&](auto) { freedom.keepsWarps = true; })
        .Case<ReduceOp, FenceOp>([&](auto scoped) {
          (scoped.getScope() == Scope::Warp ? freedom.keepsWarps : freedom.keepsBlocks) = true;
        })
        .Case([&](BarrierOp) { freedom.keepsBlocks = true; })
        .Case([&](BufferOp buffer) { freedom.keepsBlocks |= buffer.getSpace() == Space::Shared; })
        .Case([&](Access access) { freedom.keepsBlocks |= mayPoll(access); })
        .Case([&](BlockIdOp position) { seesBlocks[position.getDim()] = true; });
  });
  // A reduction over bits of the rank needs the ranks in order.
  if (std::optional<Dim3> block = kernel.getBlock(); block && (*block)[1] * (*block)[2] > 1)
    for (ReduceOp reduce : collect<ReduceOp>(kernel))
      freedom.keepsWarps |= !reduce.getBits().empty();
  freedom.keepsBlocks |= !kernel.getBlock() || !kernel.get(Kernel::Property::SmallGrid);
  for (unsigned dim = 0; dim < 3; ++dim)
    freedom.ignoresBlocks[dim] = freedom.isTotal() && (!seesBlocks[dim] || kernel.getSpace());
  return freedom;
}

} // namespace weft::simt
