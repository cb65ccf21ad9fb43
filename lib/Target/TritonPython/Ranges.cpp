//===- Ranges.cpp - Which integers of Triton IR are never negative --------===//
//
// One pass in program order, with MLIR's own rules for `arith`. What a loop carries is unknown.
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

uint64_t getMostBlocks(const Assumptions &assumed, unsigned dim) {
  uint64_t most = dim == 0 ? INT32_MAX : UINT16_MAX;
  return assumed.smallGrid && assumed.block
             ? std::min<uint64_t>(most, smallLimit / (*assumed.block)[dim])
             : most;
}

} // namespace

Ranges::Ranges(tt::FuncOp function, const Manifest &manifest) {
  const Assumptions &assumed = manifest.assumptions;
  for (auto [slot, value, argument] :
       llvm::enumerate(function.getArguments(), manifest.arguments)) {
    if (!isInteger(value))
      continue;
    if (argument.kind == Argument::Kind::GridDim)
      known.try_emplace(value, between(value, 1, getMostBlocks(assumed, argument.index)));
    else if (argument.kind == Argument::Kind::BlockDim)
      known.try_emplace(value, between(value, 1, 1024));
    else if (slot < assumed.slots.size() && assumed.slots[slot].small && getWidth(value) >= 32)
      known.try_emplace(value, between(value, 0, smallLimit));
  }
  function.walk<WalkOrder::PreOrder>([&](Operation *op) { infer(op, manifest); });
}

ConstantIntRanges Ranges::get(Value value) const {
  auto found = known.find(value);
  return found == known.end() ? ConstantIntRanges::maxRange(getWidth(value)) : found->second;
}

void Ranges::infer(Operation *op, const Manifest &manifest) {
  if (auto loop = dyn_cast<scf::ForOp>(op)) {
    APInt first = get(loop.getLowerBound()).smin();
    APInt end = get(loop.getUpperBound()).smax();
    if (first.slt(end))
      known.try_emplace(loop.getInductionVar(), ConstantIntRanges::fromSigned(first, end - 1));
    return;
  }
  if (op->getNumResults() != 1 || !isInteger(op->getResult(0)) ||
      !llvm::all_of(op->getOperands(), isInteger))
    return;
  Value result = op->getResult(0);
  if (auto range = dyn_cast<tt::MakeRangeOp>(op)) {
    known.try_emplace(result, between(result, range.getStart(), range.getEnd() - 1));
  } else if (isa<tt::GetNumProgramsOp>(op)) {
    known.try_emplace(result, between(result, 1, INT32_MAX));
  } else if (auto id = dyn_cast<tt::GetProgramIdOp>(op)) {
    const GridMapping &grid = manifest.grid;
    unsigned dim =
        llvm::find(grid.programAxis, llvm::to_underlying(id.getAxis())) - grid.programAxis.begin();
    uint64_t programs = llvm::divideCeil(
        getMostBlocks(manifest.assumptions, dim) * grid.multiply[dim], grid.divide[dim]);
    known.try_emplace(
        result, between(result, 0,
                        std::min<uint64_t>(grid.persistent ? INT32_MAX : programs, INT32_MAX) - 1));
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
