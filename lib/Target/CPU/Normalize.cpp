//===- Normalize.cpp - Simplify Triton IR before scheduling ---------------===//
//
// Rewrites rare forms into common ones, so that each op has one emitter, and removes work that
// matters only on a GPU.
//
//===----------------------------------------------------------------------===//

#include "Normalize.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Dominance.h"
#include "mlir/Transforms/CSE.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;

namespace weft::cpu {

/// `any(mask)` arrives as one reduction for each axis. As one, it shuffles only once.
static void mergeReductions(IRRewriter &rewriter, tt::ReduceOp outer) {
  auto inner = outer.getOperand(0).getDefiningOp<tt::ReduceOp>();
  if (!inner || outer.getNumOperands() != 1 || inner.getNumOperands() != 1 || !inner->hasOneUse() ||
      (outer.getAxis() != inner.getAxis() && outer.getAxis() + 1 != inner.getAxis()) ||
      !OperationEquivalence::isRegionEquivalentTo(&inner.getCombineOp(), &outer.getCombineOp(),
                                                  OperationEquivalence::IgnoreLocations) ||
      !getElementTypeOrSelf(inner.getOperand(0)).isInteger())
    return;
  auto type = cast<RankedTensorType>(inner.getOperand(0).getType());
  SmallVector<int64_t> shape(type.getShape());
  shape[outer.getAxis()] *= shape[outer.getAxis() + 1];
  shape.erase(shape.begin() + outer.getAxis() + 1);
  outer.setOperand(
      0, tt::ReshapeOp::create(rewriter, outer.getLoc(), type.clone(shape), inner.getOperand(0)));
}

static Value flip(IRRewriter &rewriter, Value tensor, unsigned axis) {
  Location loc = tensor.getLoc();
  ArrayRef<int64_t> shape = tt::getShape(tensor.getType());
  SmallVector<int64_t> alongAxis(shape.size(), 1);
  alongAxis[axis] = shape[axis];
  auto indexType = RankedTensorType::get(shape, rewriter.getI32Type());
  Value range = tt::MakeRangeOp::create(rewriter, loc, shape[axis]);
  range = tt::ReshapeOp::create(rewriter, loc, indexType.clone(alongAxis), range);
  range = tt::BroadcastOp::create(rewriter, loc, indexType, range);
  Value last = arith::ConstantOp::create(
      rewriter, loc, DenseElementsAttr::get(indexType, static_cast<int32_t>(shape[axis] - 1)));
  return tt::GatherOp::create(rewriter, loc, tensor,
                              arith::SubIOp::create(rewriter, loc, last, range), axis);
}

static void scanForwards(IRRewriter &rewriter, tt::ScanOp scan) {
  if (!scan.getReverse())
    return;
  scan.setReverse(false);
  for (OpOperand &source : scan->getOpOperands())
    source.set(flip(rewriter, source.get(), scan.getAxis()));
  rewriter.setInsertionPointAfter(scan);
  for (Value result : scan.getResults()) {
    Value flipped = flip(rewriter, result, scan.getAxis());
    result.replaceAllUsesExcept(flipped, flipped.getDefiningOp());
  }
}

static void widenDot(IRRewriter &rewriter, tt::DotOp dot) {
  Location loc = dot.getLoc();
  RankedTensorType resultType = dot.getType();
  Type sum = resultType.getElementType();
  if (sum.isF16() || sum.isBF16())
    sum = rewriter.getF32Type();
  for (OpOperand &operand : dot->getOpOperands()) {
    Type wide = tt::withElementType(operand.get().getType(), sum);
    if (wide != operand.get().getType())
      operand.set(sum.isInteger()
                      ? Value(arith::ExtSIOp::create(rewriter, loc, wide, operand.get()))
                      : Value(arith::ExtFOp::create(rewriter, loc, wide, operand.get())));
  }
  if (sum == resultType.getElementType())
    return;
  dot.getD().setType(resultType.clone(sum));
  rewriter.setInsertionPointAfter(dot);
  auto rounded = arith::TruncFOp::create(rewriter, loc, resultType, dot.getD());
  dot.getD().replaceAllUsesExcept(rounded, rounded);
}

template <typename Op>
static SmallVector<Value> combineWith(OpBuilder &builder, ValueRange left, ValueRange right) {
  return {Op::create(builder, left.front().getLoc(), left.front(), right.front())};
}

/// Lanes that take tickets from one counter take them with one update, and in their order.
static void addTogether(IRRewriter &rewriter, tt::AtomicRMWOp atomic) {
  auto counter = atomic.getPtr().getDefiningOp<tt::SplatOp>();
  if (!counter || atomic.getAtomicRmwOp() != tt::AtomicKind::Add || atomic->use_empty() ||
      !getElementTypeOrSelf(atomic.getType()).isInteger())
    return;
  ImplicitLocOpBuilder b(atomic.getLoc(), rewriter);
  auto type = cast<RankedTensorType>(atomic.getType());
  auto flatten = [&](Value tensor) -> Value {
    return tt::ReshapeOp::create(
        b, tt::getTileType(type.getNumElements(), getElementTypeOrSelf(tensor)), tensor);
  };
  Value own = atomic.getVal(), anyLane;
  if (Value mask = atomic.getMask()) {
    own = arith::SelectOp::create(b, mask, own, arith::ConstantOp::create(b, b.getZeroAttr(type)));
    anyLane = tt::ReduceOp::create(b, flatten(mask), 0, combineWith<arith::OrIOp>)->getResult(0);
  }
  own = flatten(own);
  Value sums = tt::ScanOp::create(b, own, 0, combineWith<arith::AddIOp>)->getResult(0);
  Value total = tt::ReduceOp::create(b, own, 0, combineWith<arith::AddIOp>)->getResult(0);
  Value old = tt::AtomicRMWOp::create(b, total.getType(), tt::AtomicKind::Add, counter.getSrc(),
                                      total, anyLane, atomic.getSem(), atomic.getScope());
  Value tickets = arith::AddIOp::create(b, tt::SplatOp::create(b, own.getType(), old),
                                        arith::SubIOp::create(b, sums, own));
  rewriter.replaceOp(atomic, tt::ReshapeOp::create(b, type, tickets));
}

void normalize(tt::FuncOp function) {
  IRRewriter rewriter(function.getContext());
  function.walk([&](Operation *op) {
    rewriter.setInsertionPoint(op);
    if (auto reduce = dyn_cast<tt::ReduceOp>(op))
      mergeReductions(rewriter, reduce);
    else if (auto scan = dyn_cast<tt::ScanOp>(op))
      scanForwards(rewriter, scan);
    else if (auto dot = dyn_cast<tt::DotOp>(op))
      widenDot(rewriter, dot);
    else if (auto atomic = dyn_cast<tt::AtomicRMWOp>(op))
      addTogether(rewriter, atomic);
  });
  DominanceInfo dominance;
  eliminateCommonSubExpressions(rewriter, dominance, function);
  (void)runRegionDCE(rewriter, function->getRegions());
}

} // namespace weft::cpu
