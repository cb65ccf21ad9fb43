//===- Conditions.cpp - Take conditions and comparisons apart -------------===//

#include "weft/Analysis/Conditions.h"

#include "weft/Dialect/Simt/ScalarBuilder.h"

using namespace mlir;

namespace weft::simt {

void forEachConjunct(Value condition, bool isNegated, function_ref<bool(Value)> maySplit,
                     function_ref<void(Value, bool)> visit) {
  if (Operation *op = condition.getDefiningOp(); op && maySplit(condition)) {
    if (isNegated ? isa<arith::OrIOp>(op) : isa<arith::AndIOp>(op)) {
      for (Value operand : op->getOperands())
        forEachConjunct(operand, isNegated, maySplit, visit);
      return;
    }
    if (isa<arith::XOrIOp>(op) && getConstant(op->getOperand(1)) == -1)
      return forEachConjunct(op->getOperand(0), !isNegated, maySplit, visit);
  }
  visit(condition, isNegated);
}

std::optional<OrderTest> OrderTest::match(Operation *op) {
  if (!isa<arith::CmpIOp, arith::MinSIOp, arith::MaxSIOp, arith::MinUIOp, arith::MaxUIOp>(op) ||
      op->getOperand(0).getType().getIntOrFloatBitWidth() < 32)
    return std::nullopt;
  auto comparison = dyn_cast<arith::CmpIOp>(op);
  return OrderTest{op, op->getOperand(0), op->getOperand(1),
                   comparison ? comparison.getPredicate() >= arith::CmpIPredicate::ult
                              : isa<arith::MinUIOp, arith::MaxUIOp>(op)};
}

static bool holdsFor(arith::CmpIOp comparison, uint64_t a, uint64_t b) {
  return arith::applyCmpPredicate(comparison.getPredicate(), APInt(8, a), APInt(8, b));
}

Value OrderTest::buildResult(bool isLess) const {
  if (auto comparison = dyn_cast<arith::CmpIOp>(op))
    return ScalarBuilder(op).boolean(holdsFor(comparison, !isLess, isLess));
  return isLess == isa<arith::MinSIOp, arith::MinUIOp>(op) ? a : b;
}

int64_t OrderTest::getGap(bool isLess) const {
  auto comparison = dyn_cast<arith::CmpIOp>(op);
  return comparison && holdsFor(comparison, !isLess, isLess) != holdsFor(comparison, 0, 0);
}

} // namespace weft::simt
