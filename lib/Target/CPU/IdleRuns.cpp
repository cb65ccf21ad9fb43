//===- IdleRuns.cpp - Skip the side of a branch that no lane takes --------===//
//
// Triton IR has no divergent branches, only what they leave behind:
//
//   %slow = math.powf %x, %y
//   %z = arith.select %isRare, %slow, %x
//
// A member's *demand* is the conditions that all hold in any lane where its result, or its store,
// makes a difference. Lanes outside it may hold anything, so they get zeros when it is skipped.
//
//===----------------------------------------------------------------------===//

#include "IdleRuns.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;

namespace weft::cpu {
namespace {

/// A mask, and whether it is to be true.
using Condition = std::pair<Value, bool>;
using Demand = SmallVector<Condition, 4>;

/// In instructions. A shorter run saves less than a mispredicted branch costs.
constexpr unsigned worthSkipping = 16;

unsigned costOf(Operation *op) {
  if (isDivision(op))
    return 6;
  return isMathFunction(op) ? 16 : 1;
}

class Skipper {
public:
  Skipper(Evaluator &evaluator, ArrayRef<Operation *> nest, function_ref<void(Operation *)> emit)
      : evaluator(evaluator), b(evaluator.builder), nest(nest), emit(emit), demands(nest.size()) {
    for (auto [position, op] : llvm::enumerate(nest))
      positions[op] = position;
    for (size_t position : llvm::reverse(llvm::seq(nest.size())))
      demands[position] = findDemand(nest[position]);
  }

  /// The conditions in `tested` have been.
  void emitRange(size_t begin, size_t end, const Demand &tested) {
    while (begin < end) {
      Condition best;
      size_t bestEnd = begin;
      for (Condition condition : demands[begin]) {
        if (llvm::is_contained(tested, condition) || !isKnownAt(condition.first, begin))
          continue;
        size_t stop = begin;
        while (stop < end && llvm::is_contained(demands[stop], condition))
          ++stop;
        if (stop > bestEnd)
          std::tie(best, bestEnd) = std::pair(condition, stop);
      }
      if (llvm::sum_of(llvm::map_range(nest.slice(begin, bestEnd - begin), costOf)) <
          worthSkipping) {
        emit(nest[begin++]);
        continue;
      }
      emitRun(begin, bestEnd, best, tested);
      begin = bestEnd;
    }
  }

private:
  /// The parts of a mask that is not lazy may no longer exist.
  void add(Demand &demand, Value mask, bool isTrue) const {
    constexpr size_t mostConditions = 4;
    if (!mask || !isTensor(mask) || demand.size() >= mostConditions)
      return;
    if (auto both = mask.getDefiningOp<arith::AndIOp>();
        both && isTrue && evaluator.schedule.isLazy(mask))
      for (Value part : both->getOperands())
        add(demand, part, true);
    else
      demand.emplace_back(mask, isTrue);
  }

  Demand findDemand(OpOperand &use) const {
    Operation *user = use.getOwner();
    Demand demand;
    if (!positions.contains(user))
      return demand;
    // An access is made wherever its mask says, whether or not its result matters.
    if (isa<tt::LoadOp, tt::StoreOp>(user)) {
      Value mask = maskOf(user);
      if (use.get() != mask && (use.getOperandNumber() == 0 || isa<tt::StoreOp>(user)))
        add(demand, mask, true);
      return demand;
    }
    if (isa<arith::SelectOp>(user) && use.getOperandNumber() > 0)
      add(demand, user->getOperand(0), use.getOperandNumber() == 1);
    for (Condition condition : demands[positions.at(user)])
      add(demand, condition.first, condition.second);
    return demand;
  }

  Demand findDemand(Operation *op) const {
    if (isa<tt::StoreOp>(op))
      return findDemand(op->getOpOperand(0));
    if (!isLaneWise(op) || op->use_empty())
      return {};
    Demand common = findDemand(*op->use_begin());
    for (OpOperand &use : llvm::drop_begin(op->getUses())) {
      Demand own = findDemand(use);
      llvm::erase_if(common, [&](Condition some) { return !llvm::is_contained(own, some); });
    }
    return common;
  }

  /// Whether the mask, which a member reads, can be evaluated before the member at `position`.
  bool isKnownAt(Value mask, size_t position) const {
    return llvm::all_of(evaluator.schedule.leavesOf(mask).keys(), [&](Value leaf) {
      auto member = positions.find(leaf.getDefiningOp());
      return member == positions.end() || member->second < position;
    });
  }

  void emitRun(size_t begin, size_t end, Condition condition, Demand tested) {
    tested.push_back(condition);
    llvm::Value *mask = evaluator.evaluate(condition.first);
    llvm::Value *isNeeded = b.any(condition.second ? mask : b.CreateNot(mask));
    if (isAllTrue(isNeeded))
      return emitRange(begin, end, tested);

    SmallVector<std::pair<Value, llvm::AllocaInst *>> results;
    for (Operation *op : nest.slice(begin, end - begin))
      for (Value result : op->getResults()) {
        llvm::Type *type =
            vectorOf(evaluator.elementType(result), evaluator.stripOf(result).lanes());
        results.emplace_back(result, b.variable(llvm::Constant::getNullValue(type)));
      }
    b.ifThen(isNeeded, [&] {
      emitRange(begin, end, tested);
      for (auto [result, slot] : results)
        b.CreateStore(evaluator.evaluateWide(result), slot);
    });
    for (auto [result, slot] : results)
      evaluator.define(result, b.CreateLoad(slot->getAllocatedType(), slot));
  }

  Evaluator &evaluator;
  VectorBuilder &b;
  ArrayRef<Operation *> nest;
  function_ref<void(Operation *)> emit;
  DenseMap<Operation *, size_t> positions;
  std::vector<Demand> demands;
};

} // namespace

void emitSkippingIdleRuns(Evaluator &evaluator, ArrayRef<Operation *> nest,
                          function_ref<void(Operation *)> emit) {
  Skipper(evaluator, nest, emit).emitRange(0, nest.size(), {});
}

} // namespace weft::cpu
