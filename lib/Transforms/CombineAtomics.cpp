//===- CombineAtomics.cpp - Update one address once for a whole tile ------===//
//
//   atomicAdd(total, x[i])   ->   sum = simt.reduce x[i]; if (first lane) atomicAdd(total, sum)
//
// Updates of one address queue in memory. Nothing may use their results, and the threads must be
// independent: those that cooperate have usually chosen one of their number already.
//
// Atomic sums have no order to keep, so floats are combined too, except under `--fp-order=strict`.
// The kernel is predicated, and its lanes are final: no threads are merged after this.
//
//===----------------------------------------------------------------------===//

#include "weft/Analysis/AxisAnalysis.h"
#include "weft/Analysis/Spaces.h"
#include "weft/Transforms/Passes.h"

using namespace mlir;

namespace weft::simt {

static void combine(AtomicOp atomic) {
  ScalarBuilder builder(atomic);
  Value identity =
      arith::ConstantOp::create(builder, getIdentity(atomic.getCombiner(), atomic.getType()));
  Value own = atomic.getMask() ? builder.select(atomic.getMask(), atomic.getValue(), identity)
                               : atomic.getValue();
  Value all = ReduceOp::create(builder, atomic.getCombiner(), Scope::Block, own);
  // With no active lane the address may be invalid, and the identity would change nothing.
  Type bits = builder.getIntegerType(atomic.getType().getIntOrFloatBitWidth());
  Value mask = builder.compare(arith::CmpIPredicate::ne, builder.bitcast(all, bits),
                               builder.bitcast(identity, bits));
  for (Axis axis : axisOfDim)
    mask = builder.bitAnd(
        mask, builder.compare(arith::CmpIPredicate::eq, LaneOp::create(builder, axis), 0));
  atomic.getValueMutable().assign(all);
  atomic.getMaskMutable().assign(mask);
}

void combineAtomics(Kernel kernel) {
  if (!contains<AtomicOp>(kernel) || contains<BarrierOp, FenceOp, ShuffleOp>(kernel))
    return;
  AxisAnalysis axes(kernel);
  auto isCombinable = [&](AtomicOp atomic) {
    bool isFloat = atomic.getCombiner() == Combiner::FloatAdd;
    return atomic->use_empty() && atomic.getCombiner() != Combiner::Exchange &&
           axes.isUniform(atomic.getOffset()) && isGlobalMemory(atomic.getRoot()) &&
           !atomic->getParentOfType<scf::WhileOp>() &&
           atomic.getType().getIntOrFloatBitWidth() >= 32 &&
           !(isFloat && kernel.get(Kernel::Property::StrictSums));
  };
  for (AtomicOp atomic : llvm::filter_to_vector(collect<AtomicOp>(kernel), isCombinable)) {
    kernel.explain(atomic.getLoc(), "a whole tile's updates of this address become one");
    combine(atomic);
  }
}

} // namespace weft::simt
