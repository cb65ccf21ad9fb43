//===- ScalarBuilder.cpp - Short spellings for scalar arithmetic ----------===//

#include "weft/Dialect/Simt/ScalarBuilder.h"

#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;

namespace weft::simt {

Value ScalarBuilder::constant(Type type, int64_t value) {
  APInt bits(type.getIntOrFloatBitWidth(), value, /*isSigned=*/true, /*implicitTrunc=*/true);
  return arith::ConstantOp::create(*this, getIntegerAttr(type, bits));
}

Value ScalarBuilder::zero(Type type) { return arith::ConstantOp::create(*this, getZeroAttr(type)); }

Value ScalarBuilder::addNoWrap(Value a, Value b) {
  return createOrFold<arith::AddIOp>(a, b, arith::IntegerOverflowFlags::nsw);
}

Value ScalarBuilder::subNoWrap(Value a, Value b) {
  return createOrFold<arith::SubIOp>(a, b, arith::IntegerOverflowFlags::nsw);
}

Value ScalarBuilder::mulNoWrap(Value a, Value b) {
  return createOrFold<arith::MulIOp>(a, b, arith::IntegerOverflowFlags::nsw);
}

Value ScalarBuilder::combine(Combiner combiner, Value a, Value b) {
  return arith::getReductionOp(getArithKind(combiner, getElementTypeOrSelf(a)), *this, getLoc(), a,
                               b);
}

Value ScalarBuilder::compare(Predicate predicate, Value a, Value b) {
  return createOrFold<arith::CmpIOp>(predicate, a, b);
}

Value ScalarBuilder::compare(Predicate predicate, Value a, int64_t b) {
  return compare(predicate, a, constant(a.getType(), b));
}

Value ScalarBuilder::select(Value condition, Value ifTrue, Value ifFalse) {
  return createOrFold<arith::SelectOp>(condition, ifTrue, ifFalse);
}

Value ScalarBuilder::logicalNot(Value condition) {
  if (auto comparison = condition.getDefiningOp<arith::CmpIOp>())
    return compare(arith::invertPredicate(comparison.getPredicate()), comparison.getLhs(),
                   comparison.getRhs());
  return bitXor(condition, boolean(true));
}

Value ScalarBuilder::logicalAnd(Value a, Value b) {
  if (!a || !b)
    return a ? a : b;
  return bitAnd(a, b);
}

Value ScalarBuilder::signedCast(Value value, Type type) {
  if (value.getType().getIntOrFloatBitWidth() < type.getIntOrFloatBitWidth())
    return createOrFold<arith::ExtSIOp>(type, value);
  return unsignedCast(value, type);
}

Value ScalarBuilder::unsignedCast(Value value, Type type) {
  if (value.getType() == type)
    return value;
  if (value.getType().getIntOrFloatBitWidth() < type.getIntOrFloatBitWidth())
    return createOrFold<arith::ExtUIOp>(type, value);
  return createOrFold<arith::TruncIOp>(type, value);
}

Value ScalarBuilder::bitcast(Value value, Type type) {
  return value.getType() == type ? value : createOrFold<arith::BitcastOp>(type, value);
}

scf::IfOp ScalarBuilder::guard(Value condition, ValueRange otherwise,
                               function_ref<SmallVector<Value>()> body) {
  auto branch = scf::IfOp::create(*this, otherwise.getTypes(), condition, /*addThenBlock=*/true,
                                  /*addElseBlock=*/!otherwise.empty());
  InsertionGuard restore(*this);
  setInsertionPointToStart(branch.thenBlock());
  scf::YieldOp::create(*this, body());
  if (!otherwise.empty()) {
    setInsertionPointToStart(branch.elseBlock());
    scf::YieldOp::create(*this, otherwise);
  }
  return branch;
}

scf::IfOp ScalarBuilder::guardRest(Value condition, Operation *first) {
  setInsertionPoint(first);
  scf::IfOp branch = guard(condition, {}, [] { return SmallVector<Value>(); });
  Block &from = *first->getBlock();
  branch.thenBlock()->getOperations().splice(branch.thenBlock()->begin(), from.getOperations(),
                                             first->getIterator(), std::prev(from.end()));
  setInsertionPointAfter(branch);
  return branch;
}

scf::ForOp ScalarBuilder::loop(Value lower, Value upper, Value step, ValueRange initial,
                               function_ref<SmallVector<Value>(Value, ValueRange)> body) {
  return scf::ForOp::create(*this, lower, upper, step, initial,
                            [&](OpBuilder &, Location, Value counter, ValueRange carried) {
                              scf::YieldOp::create(*this, body(counter, carried));
                            });
}

SmallVector<Value> ScalarBuilder::inlineCopy(Block &block, ValueRange arguments) {
  IRMapping mapping;
  mapping.map(block.getArguments(), arguments);
  for (Operation &op : block.without_terminator())
    clone(op, mapping);
  return llvm::map_to_vector(block.getTerminator()->getOperands(),
                             [&](Value value) { return mapping.lookupOrDefault(value); });
}

SmallVector<Value> ScalarBuilder::inlineTrip(scf::ForOp loop, Value counter, ValueRange carried) {
  SmallVector<Value> arguments = {counter};
  llvm::append_range(arguments, carried);
  return inlineCopy(*loop.getBody(), arguments);
}

std::optional<int64_t> getConstant(Value value) {
  APInt bits;
  if (matchPattern(value, m_ConstantInt(&bits)))
    return bits.getSExtValue();
  return std::nullopt;
}

} // namespace weft::simt
