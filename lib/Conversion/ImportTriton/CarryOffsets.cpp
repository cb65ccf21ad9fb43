//===- CarryOffsets.cpp - Carry one offset in place of many addresses -----===//
//
// Triton kernels step a tile of pointers through a loop. Carried as it is, the tile would be stored
// and every access through it would be a gather.
//
//   Before:  for k in range(n) carrying p = start:  load(p);  p += splat(step)
//   After:   for k in range(n):  load(start + splat(k * step))
//
// Where the step changes from trip to trip, the loop carries the sum of the steps.
//
//===----------------------------------------------------------------------===//

#include "Steps.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;

namespace weft::tt {
namespace {

bool isUniform(Value value) {
  SplatElementsAttr constant;
  return !isa<TensorType>(value.getType()) || value.getDefiningOp<SplatOp>() ||
         matchPattern(value, m_Constant(&constant));
}

Value getScalar(TensorBuilder &b, Value uniform) {
  if (auto splat = uniform.getDefiningOp<SplatOp>())
    return splat.getSrc();
  if (SplatElementsAttr constant; matchPattern(uniform, m_Constant(&constant)))
    return b.make<arith::ConstantOp>(constant.getSplatValue<TypedAttr>());
  return uniform;
}

/// The uniform amounts that are added to `carried` to give `next`; empty if that is not how.
SmallVector<Value> findSteps(Value carried, Value next) {
  SmallVector<Value> steps;
  while (next != carried) {
    Operation *op = next.getDefiningOp();
    if (!isa_and_present<AddPtrOp, arith::AddIOp>(op) || !isUniform(op->getOperand(1)) ||
        op->getOperand(1) == carried)
      return {};
    steps.push_back(op->getOperand(1));
    next = op->getOperand(0);
  }
  return steps;
}

/// A copy of `value` before the loop, or null if it may differ between trips.
Value hoistInvariant(scf::ForOp loop, Value value, unsigned depth = 0) {
  constexpr unsigned mostDepth = 6;
  if (loop.isDefinedOutsideOfLoop(value))
    return value;
  Operation *op = value.getDefiningOp();
  if (!op || op->getNumRegions() > 0 || op->getNumResults() != 1 || !isPure(op) ||
      depth == mostDepth)
    return {};
  IRMapping copies;
  for (Value operand : op->getOperands()) {
    Value copy = hoistInvariant(loop, operand, depth + 1);
    if (!copy)
      return {};
    copies.map(operand, copy);
  }
  return OpBuilder(loop).clone(*op, copies)->getResult(0);
}

Value advance(TensorBuilder &b, Value start, Value offset) {
  Value offsets = b.spread(offset, getShape(start.getType()));
  return isa<PointerType>(getElementTypeOrSelf(start))
             ? b.make<AddPtrOp>(start.getType(), start, offsets)
             : b.make<arith::AddIOp>(start, offsets);
}

void carryOffset(LoopLikeOpInterface loop, unsigned number) {
  auto counted = dyn_cast<scf::ForOp>(*loop);
  // What the body and the code after the loop call the value.
  Value carried = loop.getRegionIterArgs()[number], inBody = carried,
        result = loop->getResult(number);
  OpOperand *passed = nullptr;
  if (auto uncounted = dyn_cast<scf::WhileOp>(*loop)) {
    passed = &uncounted.getConditionOp().getArgsMutable()[number];
    if (passed->get() != carried)
      return;
    inBody = uncounted.getAfterArguments()[number];
  }
  OpOperand &start = loop.getInitsMutable()[number];
  OpOperand &next = (*loop.getYieldedValuesMutable())[number];
  bool isAddress = isa<PointerType>(getElementTypeOrSelf(carried));
  SmallVector<Value> steps = findSteps(inBody, next.get());
  if (steps.empty() || getElementTypeOrSelf(carried).isIndex())
    return;

  unsigned bits = isAddress ? 64 : getElementTypeOrSelf(carried).getIntOrFloatBitWidth();
  TensorBuilder b(next.getOwner());
  Value step;
  for (Value part : steps) {
    part = b.resizeInteger(getScalar(b, part), bits, /*isSigned=*/true);
    step = step ? b.make<arith::AddIOp>(step, part) : part;
  }
  Value first = start.get();
  for (Value offset : llvm::SetVector<Value>(llvm::from_range, ArrayRef{carried, inBody, result})) {
    offset.setType(step.getType());
    auto uses = llvm::to_vector(llvm::make_pointer_range(offset.getUses()));
    b.setInsertionPointAfterValue(offset);
    Value distance = offset;
    // A function of the index can be prefetched and analysed.
    if (Value invariant = counted && offset == carried ? hoistInvariant(counted, step) : Value()) {
      Value trip = b.createOrFold<arith::DivUIOp>(
          b.createOrFold<arith::SubIOp>(counted.getInductionVar(), counted.getLowerBound()),
          counted.getStep());
      distance = b.make<arith::MulIOp>(b.resizeInteger(trip, bits, /*isSigned=*/false), invariant);
    }
    Value moved = advance(b, first, distance);
    for (OpOperand *use : uses)
      if (use != passed)
        use->set(moved);
  }
  start.set(TensorBuilder(loop).integer(step.getType(), 0));
  next.set(TensorBuilder(next.getOwner()).make<arith::AddIOp>(inBody, step));
}

} // namespace

void carryOffsets(ModuleOp module) {
  for (auto loop : listOps<LoopLikeOpInterface>(module)) {
    auto counted = dyn_cast<scf::ForOp>(*loop);
    if (counted ? counted.getStep().getType().isInteger() : isa<scf::WhileOp>(loop))
      for (unsigned number :
           llvm::seq(std::min<unsigned>(loop.getInits().size(), loop->getNumResults())))
        carryOffset(loop, number);
  }
}

} // namespace weft::tt
