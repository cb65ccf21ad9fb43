//===- Slices.cpp - Compute a value again, for another thread or trip -----===//
//
// This lets a work-item fetch what another one needs, whatever the code for its address is.
//
//===----------------------------------------------------------------------===//

#include "Slices.h"

#include "../Guards.h"

#include "mlir/Transforms/RegionUtils.h"

namespace weft::opencl {

bool Slicer::collectSlice(Value value, const IRMapping &known, SetVector<Operation *> &slice,
                          unsigned depth) const {
  constexpr unsigned maxOps = 96;
  Operation *op = value.getDefiningOp();
  if (known.contains(value) || isGiven(value) || slice.contains(op))
    return true;
  if (!op || depth + slice.size() > maxOps)
    return false;
  auto repeats = [&](Operation *inner) {
    if (auto load = dyn_cast<LoadOp>(inner))
      return !load.getIsVolatile() && aliases->isReadOnly(load.getRoot());
    return isa<scf::IfOp>(inner) || (inner->getNumRegions() == 0 && isMemoryEffectFree(inner));
  };
  if (aliases ? !llvm::all_of(collect<Operation *>(op), repeats) : !isHarmless(op))
    return false;
  SetVector<Value> inputs(op->operand_begin(), op->operand_end());
  getUsedValuesDefinedAbove(op->getRegions(), inputs);
  if (!llvm::all_of(inputs, [&](Value in) { return collectSlice(in, known, slice, depth + 1); }))
    return false;
  slice.insert(op);
  return true;
}

bool Slicer::canRecompute(Value value) const {
  SetVector<Operation *> slice;
  return collectSlice(value, IRMapping(), slice, 0);
}

Value Slicer::recompute(ScalarBuilder &builder, Value value, IRMapping &mapping) const {
  SetVector<Operation *> slice;
  if (!collectSlice(value, mapping, slice, 0))
    llvm::reportFatalInternalError("this value cannot be recomputed");
  for (Operation *op : slice)
    builder.clone(*op, mapping);
  return mapping.lookupOrDefault(value);
}

} // namespace weft::opencl
