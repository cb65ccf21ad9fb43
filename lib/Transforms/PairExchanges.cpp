//===- PairExchanges.cpp - Let the two sides of a branch meet -------------===//
//
//   if (c) { A; barrier; B }        if (c) A else C;
//   else { C; barrier; D }     ->   barrier; if (c) B else D
//
// Predication runs one side of a divergent branch after the other, but NVIDIA's GPUs let threads on
// different sides meet at a barrier, a `__syncwarp` or a shuffle. The first of each side are joined
// here, then the next. Joining two that were meant for separate lanes changes nothing.
//
// Those inside further control flow stay apart: the analysis cannot tell a branch that whole blocks
// take from one that splits them, and CUDA leaves the second undefined for barriers.
//
//===----------------------------------------------------------------------===//

#include "weft/Analysis/AxisAnalysis.h"
#include "weft/Transforms/Passes.h"

using namespace mlir;

namespace weft::simt {
namespace {

/// The first op of this kind in the block, unless another is nested in the code before it.
template <typename Op>
Operation *findFirst(Block *block) {
  for (Operation &op : *block)
    if (contains<Op, BarrierOp>(&op) || (std::is_same_v<Op, FenceOp> && contains<ShuffleOp>(&op)))
      return isa<Op>(op) ? &op : nullptr;
  return nullptr;
}

/// Moves the code before `exchange` into a branch of its own, with the same condition, and returns
/// the exchange's operands as they are seen after it.
SmallVector<Value> splitOff(ScalarBuilder &builder, Value condition, Operation *exchange) {
  Block *side = exchange->getBlock();
  SmallVector<Value> defined;
  for (Operation &op : llvm::make_range(side->begin(), exchange->getIterator()))
    llvm::append_range(defined, op.getResults());
  SmallVector<Value> unused = llvm::map_to_vector(defined, [&](Value value) -> Value {
    return ub::PoisonOp::create(builder, value.getType());
  });
  scf::IfOp head = builder.guard(condition, unused, [&] { return defined; });
  head.thenBlock()->getOperations().splice(head.thenBlock()->begin(), side->getOperations(),
                                           side->begin(), exchange->getIterator());
  for (auto [value, result] : llvm::zip(defined, head.getResults()))
    value.replaceUsesWithIf(result,
                            [&](OpOperand &use) { return !head->isAncestor(use.getOwner()); });
  return exchange->getOperands();
}

template <typename Op>
bool joinFirst(scf::IfOp branch) {
  Operation *first = findFirst<Op>(branch.thenBlock());
  Operation *second = findFirst<Op>(branch.elseBlock());
  if (!first || !second || (isa<FenceOp>(first) && first->getAttrs() != second->getAttrs()))
    return false;
  ScalarBuilder builder(branch);
  Value condition = branch.getCondition();
  SmallVector<Value> ifTrue = splitOff(builder, condition, first);
  SmallVector<Value> ifFalse = splitOff(builder, builder.logicalNot(condition), second);
  for (auto [operand, a, b] : llvm::zip(first->getOpOperands(), ifTrue, ifFalse))
    operand.set(builder.select(condition, a, b));
  first->moveBefore(branch);
  second->replaceAllUsesWith(first);
  second->erase();
  return true;
}

enum class Wait : uint8_t { None, Warp, Block };

Wait findWidestWait(Region &side) {
  Wait widest = Wait::None;
  side.walk([&](Operation *op) {
    // Reductions over the block are votes that lockstep itself has added, or come with barriers.
    if (isa<BarrierOp>(op))
      widest = Wait::Block;
    else if (isWarpPoint(op))
      widest = std::max(widest, Wait::Warp);
  });
  return widest;
}

} // namespace

std::array<SmallVector<Value>, 2> unfoldSides(scf::IfOp branch,
                                              function_ref<SmallVector<Value>(Region &)> unfold) {
  auto writes = [](Operation &op) { return contains<StoreOp, AtomicOp, CompareSwapOp>(&op); };
  Region &ifTrue = branch.getThenRegion(), &ifFalse = branch.getElseRegion();
  unsigned first =
      llvm::any_of(ifFalse.getOps(), writes) && findWidestWait(ifTrue) > findWidestWait(ifFalse);
  std::array<SmallVector<Value>, 2> results;
  for (unsigned side : {first, 1 - first})
    results[side] = unfold(branch->getRegion(side));
  return results;
}

void pairExchanges(Kernel kernel) {
  if (!contains<BarrierOp, FenceOp, ShuffleOp>(kernel))
    return;
  AxisAnalysis axes(kernel);
  pairExchangesWhere(kernel, [&](Value condition) { return !axes.isUniform(condition); });
}

void pairExchangesWhere(Kernel kernel, function_ref<bool(Value)> varies) {
  auto isDivergent = [&](scf::IfOp branch) {
    return branch.elseBlock() && varies(branch.getCondition());
  };
  for (scf::IfOp branch : llvm::filter_to_vector(collect<scf::IfOp>(kernel), isDivergent)) {
    while (joinFirst<FenceOp>(branch) || joinFirst<ShuffleOp>(branch) ||
           joinFirst<BarrierOp>(branch)) {
    }
  }
  for (ShuffleOp shuffle : collect<ShuffleOp>(kernel))
    shuffle.setPaired(false);
}

} // namespace weft::simt
