//===- Ranges.cpp - Which integers of Triton IR are never negative --------===//
//
// One pass in program order, with MLIR's own rules for `arith`. It knows only what LLVM can see
// too, and so nothing of parameters and loops: elsewhere, a signed operation would be other code.
//
//===----------------------------------------------------------------------===//

#include "Ranges.h"

using namespace mlir;

namespace weft::python {
namespace {

bool isInteger(Value value) { return getElementTypeOrSelf(value).isInteger(); }
unsigned getWidth(Value value) { return getElementTypeOrSelf(value).getIntOrFloatBitWidth(); }

ConstantIntRanges between(Value value, uint64_t low, uint64_t high) {
  return ConstantIntRanges::fromSigned(APInt(getWidth(value), low), APInt(getWidth(value), high));
}

} // namespace

Ranges::Ranges(tt::FuncOp function) {
  function.walk<WalkOrder::PreOrder>([&](Operation *op) { infer(op); });
}

ConstantIntRanges Ranges::get(Value value) const {
  auto found = known.find(value);
  return found == known.end() ? ConstantIntRanges::maxRange(getWidth(value)) : found->second;
}

void Ranges::infer(Operation *op) {
  if (op->getNumResults() != 1 || !isInteger(op->getResult(0)) ||
      !llvm::all_of(op->getOperands(), isInteger))
    return;
  Value result = op->getResult(0);
  if (auto range = dyn_cast<tt::MakeRangeOp>(op)) {
    known.try_emplace(result, between(result, range.getStart(), range.getEnd() - 1));
  } else if (isa<tt::GetNumProgramsOp>(op)) {
    known.try_emplace(result, between(result, 1, INT32_MAX));
  } else if (isa<tt::GetProgramIdOp>(op)) {
    known.try_emplace(result, between(result, 0, INT32_MAX - 1));
  } else if (isa<tt::SplatOp, tt::BroadcastOp, tt::ExpandDimsOp, tt::ReshapeOp>(op)) {
    known.try_emplace(result, get(op->getOperand(0)));
  } else if (auto rule = dyn_cast<InferIntRangeInterface>(op)) {
    auto operands = llvm::map_to_vector(
        op->getOperands(), [&](Value operand) { return IntegerValueRange(get(operand)); });
    rule.inferResultRangesFromOptional(operands, [&](Value value, const IntegerValueRange &range) {
      if (!range.isUninitialized())
        known.try_emplace(value, range.getValue());
    });
  }
}

} // namespace weft::python
