//===- LoopSplitting.h - Cut a loop into whole strides and a rest ---------===//
#pragma once

#include "weft/Analysis/IndexAnalysis.h"

namespace weft::simt {

/// The last counter value that whole steps of `stride`, a multiple of the loop's own, reach without
/// passing its upper bound. It is the upper bound itself when that is known to leave no rest.
inline mlir::Value endOfWholeStrides(ScalarBuilder &builder, Kernel kernel, mlir::scf::ForOp loop,
                                     mlir::Value stride) {
  mlir::Value first = loop.getLowerBound();
  mlir::Value end = loop.getUpperBound();
  IndexAnalysis indices(kernel);
  std::optional<int64_t> fixed = getConstant(stride);
  if (fixed && std::min(indices.getDivisor(first), indices.getDivisor(end)) % *fixed == 0)
    return end;
  mlir::Value span = builder.sub(builder.binary<mlir::arith::MaxSIOp>(end, first), first);
  return builder.add(first, builder.mul(builder.udiv(span, stride), stride));
}

} // namespace weft::simt
