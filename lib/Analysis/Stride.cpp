//===- Stride.cpp - How a value grows from lane to lane -------------------===//
//
// This is an estimate that guides speed, so no result may depend on it. It takes a quotient to be
// the same in neighbouring lanes, and a remainder to grow with its dividend.
//
//===----------------------------------------------------------------------===//

#include "weft/Analysis/Stride.h"

using namespace mlir;

namespace weft::simt {

static std::optional<int64_t> getStride(AxisAnalysis &axes, Value value, Axis axis,
                                        unsigned depth) {
  constexpr unsigned maxDepth = 6;
  int64_t stride = 0;
  for (const LinearForm::Term &term : axes.getIndices().getModularForm(value).terms) {
    if (!(axes.getAxes(term.atom) & axisBit(axis)))
      continue;
    Operation *op = term.atom.getDefiningOp();
    std::optional<int64_t> own;
    if (isa_and_present<LaneOp>(op))
      own = 1;
    else if (depth == maxDepth)
      return std::nullopt;
    else if (scf::ForOp loop = getLoopOfCounter(term.atom))
      own = getStride(axes, loop.getLowerBound(), axis, depth + 1);
    else if (isa_and_present<arith::DivUIOp, arith::DivSIOp>(op))
      own = 0;
    else if (isa_and_present<arith::ExtUIOp, arith::RemUIOp, arith::RemSIOp>(op))
      own = getStride(axes, op->getOperand(0), axis, depth + 1);
    else if (isa_and_present<arith::AddIOp, arith::SubIOp>(op) ||
             (op && isa<arith::MulIOp>(op) && getConstant(op->getOperand(1))))
      own = getStride(axes, term.atom, axis, depth + 1);
    else if (auto load = dyn_cast_if_present<LoadOp>(op))
      own =
          getStride(axes, load.getOffset(), axis, depth + 1) == 0 ? std::optional(0) : std::nullopt;
    else if (isa_and_present<arith::MulIOp>(op) &&
             llvm::all_of(op->getOperands(), [&](Value factor) {
               return getStride(axes, factor, axis, depth + 1) == 0;
             }))
      own = 0;
    if (!own)
      return std::nullopt;
    stride += *own * term.coefficient;
  }
  return stride;
}

std::optional<int64_t> estimateStride(AxisAnalysis &axes, Value value, Axis axis) {
  return getStride(axes, value, axis, /*depth=*/0);
}

} // namespace weft::simt
