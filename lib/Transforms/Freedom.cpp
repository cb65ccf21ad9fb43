//===- Freedom.cpp - Which threads must stay together ---------------------===//
//
// Threads that share memory or a barrier stay in one tile, and so do the lanes of a warp that
// exchange values. Other blocks may be split. Along a dimension that the kernel uses no bare
// `blockIdx` for, they may be merged too, unless threads may wait for one another.
//
//===----------------------------------------------------------------------===//

#include "TilePlan.h"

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
        .Case([&](Access access) {
          bool mayWait = op->getParentOfType<scf::WhileOp>() && !op->use_empty();
          freedom.keepsBlocks |= mayWait && isSynchronizing(access);
        })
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

/// A two-dimensional block around a one-dimensional kernel runs each thread several times. The
/// copies either agree or race, so one of them alone is a valid outcome.
void dropDuplicateThreads(Kernel kernel) {
  std::optional<Dim3> block = kernel.getBlock();
  if (!block || !findFreedom(kernel).isTotal() ||
      llvm::any_of(collect<Access>(kernel), isSynchronizing))
    return;
  Dim3 distinct = {(*block)[0], 1, 1};
  kernel.getFunction().walk([&](Operation *op) {
    TypeSwitch<Operation *>(op).Case<ThreadIdOp, GlobalIdOp>(
        [&](auto id) { distinct[id.getDim()] = (*block)[id.getDim()]; });
  });
  uint32_t copies = (*block)[1] * (*block)[2] / (distinct[1] * distinct[2]);
  if (copies == 1)
    return;
  kernel.setBlock(distinct);
  kernel.set(Kernel::Property::MinThreads,
             llvm::divideCeil(kernel.get(Kernel::Property::MinThreads), copies));
  kernel.explain(kernel.getLoc(), Twine(copies) + " threads do the very same, so only one runs");
}

} // namespace weft::simt
