//===- DropDuplicateThreads.cpp - Run identical threads once --------------===//
//
// A two-dimensional block around a one-dimensional kernel runs each thread several times. The
// copies either agree or race, so one of them alone is a valid outcome.
//
//===----------------------------------------------------------------------===//

#include "TilePlan.h"

using namespace mlir;

namespace weft::simt {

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
