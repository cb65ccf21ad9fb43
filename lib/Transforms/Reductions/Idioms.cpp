//===- Idioms.cpp - One step of a reduction, spelled as several ops -------===//

#include "Idioms.h"

#include "weft/Dialect/Simt/ScalarBuilder.h"

using namespace mlir;

namespace weft::simt {

ShuffleOp findWideShuffle(Operation *op) {
  auto shuffled = [](Value wide) -> std::pair<ShuffleOp, Value> {
    auto extension = wide.getDefiningOp<arith::ExtUIOp>();
    auto shuffle = extension ? extension.getIn().getDefiningOp<ShuffleOp>() : nullptr;
    auto half = shuffle ? shuffle.getValue().getDefiningOp<arith::TruncIOp>() : nullptr;
    if (!half || !half.getType().isInteger(32) || half.getIn().getType() != wide.getType())
      return {};
    return {shuffle, half.getIn()};
  };
  constexpr int64_t shift = int64_t{1} << 32;
  if (!isa<arith::AddIOp>(op) || !op->getResult(0).getType().isInteger(64))
    return nullptr;
  auto scaled = op->getOperand(0).getDefiningOp<arith::MulIOp>();
  if (!scaled || getConstant(scaled.getRhs()) != shift)
    return nullptr;
  auto [low, whole] = shuffled(op->getOperand(1));
  auto [high, upper] = shuffled(scaled.getLhs());
  auto quotient = low && high ? upper.getDefiningOp<arith::DivUIOp>() : nullptr;
  bool isPair = quotient && quotient.getLhs() == whole && getConstant(quotient.getRhs()) == shift &&
                low.getLane() == high.getLane() && low->getBlock() == high->getBlock();
  return isPair ? low : nullptr;
}

std::optional<ConditionalUpdate> findConditionalUpdate(scf::IfOp branch) {
  using enum arith::CmpIPredicate;
  auto test = branch.getCondition().getDefiningOp<arith::CmpIOp>();
  if (!test || branch.elseBlock() || llvm::is_contained({eq, ne}, test.getPredicate()))
    return std::nullopt;
  auto store = dyn_cast<StoreOp>(branch.thenBlock()->front());
  if (!store || store->getNextNode() != branch.thenYield() || store.getValues().size() != 1 ||
      !isIn(store.getRoot(), Space::Shared) ||
      !llvm::is_contained(test->getOperands(), store.getValues().front()))
    return std::nullopt;
  bool storesLeft = store.getValues().front() == test.getLhs();
  auto old = (storesLeft ? test.getRhs() : test.getLhs()).getDefiningOp<LoadOp>();
  if (!old || old->getBlock() != branch->getBlock() || old->getNumResults() != 1 ||
      old.getRoot() != store.getRoot() || old.getOffset() != store.getOffset())
    return std::nullopt;
  for (Operation *op = old; op != branch; op = op->getNextNode())
    if (!isa<LoadOp>(op) && !isMemoryEffectFree(op))
      return std::nullopt;

  bool isMaximum = llvm::is_contained({sgt, sge, ugt, uge}, test.getPredicate()) == storesLeft;
  if (llvm::is_contained({slt, sle, sgt, sge}, test.getPredicate()))
    return {{store, old.getResult(0), isMaximum ? Combiner::Max : Combiner::Min}};
  return {{store, old.getResult(0), isMaximum ? Combiner::UMax : Combiner::UMin}};
}

} // namespace weft::simt
