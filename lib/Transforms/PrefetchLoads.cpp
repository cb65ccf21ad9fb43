//===- PrefetchLoads.cpp - Start loads before the stores above them -------===//
//
//   a = in[i]; out[i] = f(a); b = in[j]; ...   ->   a = in[i]; b = in[j]; out[i] = f(a); ...
//
// Triton's back ends must assume that any store may feed a later load, so each trip of an unrolled
// loop would wait for the one before. Weft knows which buffers are disjoint.
//
//===----------------------------------------------------------------------===//

#include "weft/Analysis/AliasAnalysis.h"
#include "weft/Analysis/Spaces.h"
#include "weft/Transforms/Passes.h"

using namespace mlir;

namespace weft::simt {

/// Adds the ops from `limit` on that `op` depends on, each after its own. Fails on one with
/// effects.
static bool collectInputs(Operation *op, Operation *limit, SetVector<Operation *> &inputs) {
  for (Value operand : op->getOperands()) {
    Operation *source = operand.getDefiningOp();
    if (!source || source->getBlock() != limit->getBlock() || source->isBeforeInBlock(limit) ||
        inputs.contains(source))
      continue;
    if (source->getNumRegions() || !isMemoryEffectFree(source) ||
        !collectInputs(source, limit, inputs))
      return false;
  }
  inputs.insert(op);
  return true;
}

static void prefetchIn(Block &block, AliasAnalysis &aliases) {
  // Every load that passes a write holds registers until its use.
  constexpr unsigned maxPassing = 32;
  SmallVector<Operation *> writes;
  unsigned passing = 0;
  for (Operation &op : llvm::make_early_inc_range(block)) {
    auto load = dyn_cast<LoadOp>(op);
    if (op.getNumRegions() || isa<BarrierOp, FenceOp>(op) || passing == maxPassing) {
      writes.clear();
      passing = 0;
    } else if (!load && isa<Access>(op)) {
      writes.push_back(&op);
    } else if (load && isGlobalMemory(load.getRoot())) {
      Operation *limit = nullptr;
      for (Operation *earlier = op.getPrevNode(); !writes.empty() && limit != writes.front();
           earlier = earlier->getPrevNode()) {
        if (!isMemoryEffectFree(earlier) && !aliases.commutes(load, earlier))
          break;
        if (llvm::is_contained(writes, earlier))
          limit = earlier;
      }
      SetVector<Operation *> inputs;
      if (!limit || !collectInputs(load, limit, inputs))
        continue;
      for (Operation *input : inputs)
        input->moveBefore(limit);
      ++passing;
    }
  }
}

void prefetchLoads(Kernel kernel) {
  if (kernel.isForCpu())
    return;
  IndexAnalysis indices(kernel);
  AliasAnalysis aliases(kernel, indices);
  kernel.getFunction()->walk([&](Block *block) { prefetchIn(*block, aliases); });
}

} // namespace weft::simt
