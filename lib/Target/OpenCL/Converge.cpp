//===- Converge.cpp - Let all work-items reach each barrier ---------------===//
//
// OpenCL wants every work-item of a group at a barrier, where CUDA excuses those that have left.
// So control flow around a meeting point becomes uniform, and the code between runs under a mask:
//
//   if (c) { A; barrier; B }      ->   if (c) A; barrier; if (c) B
//   while (c) { A; barrier }      ->   while (any(c)) { if (c) A; barrier }
//
// Where warps go through local memory, their exchanges are such points too. On NVIDIA they are
// points for the warp alone, and can then always name all 32 lanes. Other code is left alone.
//
//===----------------------------------------------------------------------===//

#include "Guards.h"
#include "Variance.h"

#include "weft/Transforms/Passes.h"

namespace weft::opencl {
namespace {

bool isGroupPoint(Operation *op) { return isa<BarrierOp, ReduceOp>(op) && !isWarpPoint(op); }

bool isAnyPoint(Operation *op) { return isGroupPoint(op) || isWarpPoint(op); }

class Converger {
public:
  Converger(Kernel kernel, Scope scope) : kernel(kernel), scope(scope), variance(kernel) {}

  void run(function_ref<bool(Operation *)> isPoint) {
    kernel.getFunction().walk([&](Operation *op) {
      if (isPoint(op))
        while (op && meeting.insert(op).second)
          op = op->getParentOp();
    });
    convert(getOps(kernel.getBody()), Value());
    // Only now, so that no new value takes the address of one that the analysis knows.
    for (Operation *op : replaced)
      op->erase();
  }

private:
  bool varies(Value value) const {
    return variance.varies(value, scope == Scope::Warp ? Variance::inWarp : Variance::inGroup);
  }

  Value any(ScalarBuilder &builder, Value condition) const {
    return ReduceOp::create(builder, Combiner::Or, scope, condition);
  }

  /// All work-items reach `ops`, and those with `mask`, if there is one, would have.
  void convert(ArrayRef<Operation *> ops, Value mask) {
    while (!ops.empty()) {
      ArrayRef<Operation *> run =
          ops.take_until([&](Operation *op) { return meeting.contains(op); });
      ArrayRef<Operation *> next = ops.drop_front(run.size()).take_front();
      ops = ops.drop_front(run.size() + next.size());
      if (mask) {
        guardEffects(mask, run);
        for (Operation *op : llvm::concat<Operation *const>(run, next))
          forgetIfMasked(op);
      }
      for (Operation *op : next)
        convertMeeting(op, mask);
    }
  }

  /// What was the same in the active work-items may now be computed from the others' zeros.
  void forgetIfMasked(Operation *op) {
    auto isVarying = [&](Value value) { return varies(value); };
    if (isa<ReduceOp>(op) ||
        (op->getNumRegions() == 0 && llvm::none_of(op->getOperands(), isVarying)))
      return;
    for (Value result : op->getResults())
      variance.forget(result);
    if (auto loop = dyn_cast<scf::ForOp>(op))
      for (Value carried : loop.getRegionIterArgs())
        variance.forget(carried);
  }

  void convertMeeting(Operation *op, Value mask) {
    auto keep = [&] {
      for (Region &region : op->getRegions())
        for (Block &block : region)
          convert(getOps(block), mask);
    };
    TypeSwitch<Operation *>(op)
        .Case([&](ReduceOp reduce) {
          ScalarBuilder builder(op);
          if (mask)
            reduce.getValueMutable().assign(
                builder.select(mask, reduce.getValue(), builder.zero(reduce.getType())));
        })
        .Case([&](scf::IfOp branch) {
          varies(branch.getCondition()) ? flatten(branch, mask) : keep();
        })
        .Case([&](scf::ForOp loop) {
          if (varies(loop.getLowerBound()) || varies(loop.getUpperBound()) ||
              varies(loop.getStep()))
            runTogether(toWhile(loop), mask);
          else
            keep();
        })
        .Case([&](scf::WhileOp loop) {
          mask || varies(loop.getConditionOp().getCondition()) ? runTogether(loop, mask) : keep();
        });
  }

  /// Runs one side of a divergent branch before the branch, and returns what it yields.
  SmallVector<Value> unfold(scf::IfOp branch, Region &side, Value mask) {
    if (side.empty())
      return {};
    Block &body = side.front();
    SmallVector<Operation *> ops = getOps(body);
    auto isMeeting = [&](Operation *op) { return meeting.contains(op); };
    // A loop that all work-items run must be one that some work-item would have run.
    bool needsVote = llvm::any_of(ops, [&](Operation *op) {
      return isMeeting(op) && contains<scf::ForOp, scf::WhileOp>(op);
    });
    convert(ops, mask);
    ScalarBuilder builder(branch);
    Value isEntered = needsVote ? any(builder, mask) : Value();
    ops = getOps(body);
    for (Operation *op : ops)
      op->moveBefore(branch);
    if (isEntered)
      guardOps(isEntered, ops);
    SmallVector<Value> yielded(body.getTerminator()->getOperands());
    body.getTerminator()->setOperands({});
    return yielded;
  }

  void flatten(scf::IfOp branch, Value mask) {
    ScalarBuilder builder(branch);
    Value condition = branch.getCondition();
    Value otherwise = builder.logicalAnd(mask, builder.logicalNot(condition));
    std::array<Value, 2> masks = {builder.logicalAnd(mask, condition), otherwise};
    auto [ifTrue, ifFalse] = unfoldSides(
        branch, [&](Region &side) { return unfold(branch, side, masks[side.getRegionNumber()]); });
    for (auto [result, a, b] : llvm::zip(branch.getResults(), ifTrue, ifFalse))
      result.replaceAllUsesWith(builder.select(condition, a, b));
    retire(branch);
  }

  void retire(Operation *op) {
    op->dropAllReferences();
    op->remove();
    replaced.push_back(op);
  }

  scf::WhileOp toWhile(scf::ForOp loop) {
    ScalarBuilder builder(loop);
    SmallVector<Value> initial = {loop.getLowerBound()};
    llvm::append_range(initial, loop.getInitArgs());
    auto result = scf::WhileOp::create(
        builder, ValueRange(initial).getTypes(), initial,
        [&](OpBuilder &inner, Location location, ValueRange carried) {
          ScalarBuilder test(location, inner);
          scf::ConditionOp::create(
              test, test.compare(Predicate::slt, carried[0], loop.getUpperBound()), carried);
        },
        nullptr);
    result.getAfter().takeBody(loop.getRegion());
    scf::YieldOp again = result.getYieldOp();
    again->insertOperands(0,
                          ScalarBuilder(again).add(result.getAfterArguments()[0], loop.getStep()));
    loop.replaceAllUsesWith(result.getResults().drop_front());
    retire(loop);
    return result;
  }

  /// The loop carries whether a work-item is still in it, and the results with which it left.
  void runTogether(scf::WhileOp loop, Value mask) {
    ScalarBuilder outside(loop);
    Block *before = loop.getBeforeBody(), *after = loop.getAfterBody();
    for (Block *block : {before, after})
      for (Value carried : block->getArguments())
        variance.forget(carried);
    SmallVector<Value> initial(loop.getInits());
    initial.push_back(mask ? mask : outside.boolean(true));
    Value begins = before->addArgument(outside.getI1Type(), loop.getLoc());
    Value goesOn = after->addArgument(outside.getI1Type(), loop.getLoc());
    convert(getOps(*before), begins);
    convert(getOps(*after), goesOn);

    scf::ConditionOp exit = loop.getConditionOp();
    MutableOperandRange next = loop.getYieldOp().getResultsMutable();
    ScalarBuilder inside(exit);
    Value stays = inside.bitAnd(begins, exit.getCondition());
    exit.getConditionMutable().assign(any(inside, stays));
    exit.getArgsMutable().append(stays);
    next.append(goesOn);
    for (OpResult result : loop.getResults()) {
      initial.push_back(outside.zero(result.getType()));
      Value kept = before->addArgument(result.getType(), loop.getLoc());
      Value passed = exit.getArgs()[result.getResultNumber()];
      exit.getArgsMutable().append(inside.select(begins, passed, kept));
      next.append(after->addArgument(result.getType(), loop.getLoc()));
    }
    auto together = scf::WhileOp::create(outside, exit.getArgs().getTypes(), initial);
    together.getBefore().takeBody(loop.getBefore());
    together.getAfter().takeBody(loop.getAfter());
    loop.replaceAllUsesWith(together.getResults().take_back(loop.getNumResults()));
    retire(loop);
  }

  Kernel kernel;
  Scope scope;
  Variance variance;
  /// The meeting points, and the control flow around them.
  DenseSet<Operation *> meeting;
  SmallVector<Operation *> replaced;
};

/// Code from before `__syncwarp` relies on lock step, and says so by making shared memory volatile.
void orderVolatileStores(Kernel kernel) {
  for (StoreOp store : collect<StoreOp>(kernel))
    if (store.getIsVolatile() && isIn(store.getRoot(), Space::Shared)) {
      ScalarBuilder builder(store);
      FenceOp::create(builder, Scope::Warp);
      builder.setInsertionPointAfter(store);
      FenceOp::create(builder, Scope::Warp);
    }
}

} // namespace

void converge(Kernel kernel) {
  orderVolatileStores(kernel);
  if (llvm::none_of(collect<Operation *>(kernel), isAnyPoint))
    return;
  Variance variance(kernel);
  pairExchangesWhere(kernel,
                     [&](Value value) { return variance.varies(value, Variance::inGroup); });
  // Work-items that used to skip a value's uses will reach them.
  for (ub::PoisonOp poison : collect<ub::PoisonOp>(kernel))
    poison.replaceAllUsesWith(ScalarBuilder(poison).zero(poison.getType()));

  if (getDevice(kernel).ptx) {
    Converger(kernel, Scope::Block).run(isGroupPoint);
    Converger(kernel, Scope::Warp).run(isWarpPoint);
  } else {
    Converger(kernel, Scope::Block).run(isAnyPoint);
  }
}

} // namespace weft::opencl
