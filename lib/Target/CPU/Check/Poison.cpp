//===- Poison.cpp - Follow `ub.poison` to masks, addresses and branches ---===//
//
// Each value that poison may reach gets a shadow: a mask of the lanes that hold it. As in LLVM,
// which has the last word on a GPU, only `select` stops poison; `and` with false does not.
//
//===----------------------------------------------------------------------===//

#include "../Place.h"
#include "CheckBuilder.h"

#include "weft/Dialect/Simt/SimtDialect.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/UB/IR/UBOps.h"

using namespace mlir;

namespace weft::cpu {
namespace {

class PoisonTracker {
public:
  explicit PoisonTracker(CheckBuilder &builder) : b(builder) {}

  void visit(Block &block) {
    for (Operation &op : llvm::make_early_inc_range(block)) {
      b.moveBefore(&op);
      if (isa<scf::SCFDialect>(op.getDialect()))
        visitControlFlow(&op);
      else if (isa<ub::PoisonOp>(op))
        shadows[op.getResult(0)] = b.integer(tt::getMaskType(op.getResult(0).getType()), 1);
      else if (llvm::any_of(op.getOperands(), [&](Value value) { return shadows.contains(value); }))
        propagate(&op);
    }
  }

private:
  Value shadowOf(Value value) {
    Value shadow = shadows.lookup(value);
    return shadow ? shadow : b.integer(tt::getMaskType(value.getType()), 0);
  }

  SmallVector<Value> shadowsOf(ValueRange values) {
    return llvm::map_to_vector(values, [&](Value value) { return shadowOf(value); });
  }

  Value anyOf(ValueRange masks) {
    Value any = masks.front();
    for (Value mask : masks.drop_front())
      any = arith::OrIOp::create(b, any, mask);
    return any;
  }

  void forbid(Value value, Value mask, StringRef role) {
    if (Value shadow = shadows.lookup(value))
      b.faultIf(b.both(shadow, mask), "poison reaches " + role);
  }

  /// Passes the shadows after the values, everywhere that the op passes values.
  void visitControlFlow(Operation *op) {
    size_t controls = isa<scf::IfOp, scf::ConditionOp>(op) ? 1 : 0;
    if (auto loop = dyn_cast<scf::ForOp>(op))
      controls = loop.getNumControlOperands();
    for (Value control : op->getOperands().take_front(controls))
      forbid(control, {}, "a branch");
    op->insertOperands(op->getNumOperands(), shadowsOf(op->getOperands().drop_front(controls)));
    if (op->getNumRegions() == 0)
      return;

    OperationState state(op->getLoc(), op->getName(), op->getOperands(), op->getResultTypes(),
                         op->getAttrs());
    state.addTypes(llvm::map_to_vector(op->getResultTypes(), tt::getMaskType));
    for (Region &region : op->getRegions())
      state.addRegion()->takeBody(region);
    Operation *wider = b.OpBuilder::create(state);
    for (OpResult result : op->getResults()) {
      Value replacement = wider->getResult(result.getResultNumber());
      result.replaceAllUsesWith(replacement);
      shadows[replacement] = wider->getResult(op->getNumResults() + result.getResultNumber());
    }
    op->erase();

    for (Region &region : wider->getRegions())
      for (Block &block : region) {
        SmallVector<Value> passed(block.getArguments().drop_front(isa<scf::ForOp>(wider) ? 1 : 0));
        for (Value value : passed)
          shadows[value] = block.addArgument(tt::getMaskType(value.getType()), value.getLoc());
        visit(block);
      }
  }

  void propagate(Operation *op) {
    if (std::optional<AccessOperands> access = AccessOperands::of(op)) {
      forbid(access->mask, {}, "the mask of this access");
      forbid(access->pointers, access->mask, "the address of this access");
      if (auto load = dyn_cast<tt::LoadOp>(op); load && shadows.contains(load.getOther()))
        shadows[load] = arith::SelectOp::create(b, load.getMask(), shadowOf(load.getPtr()),
                                                shadowOf(load.getOther()));
      return;
    }
    SmallVector<Value> inputs = shadowsOf(op->getOperands());
    if (isShapeOp(op)) {
      Operation *same = b.clone(*op);
      same->setOperands(inputs);
      for (auto [result, shadow] : llvm::zip(op->getResults(), same->getResults())) {
        shadow.setType(tt::getMaskType(result.getType()));
        shadows[result] = shadow;
      }
      return;
    }
    Value shadow = combine(op, inputs);
    for (Value result : op->getResults())
      shadows[result] = shadow;
  }

  Value combine(Operation *op, ArrayRef<Value> inputs) {
    auto either = [&](OpBuilder &, ValueRange left, ValueRange right) -> SmallVector<Value> {
      return {anyOf({left.front(), right.front()})};
    };
    if (auto select = dyn_cast<arith::SelectOp>(op)) {
      Value chosen = arith::SelectOp::create(b, select.getCondition(), inputs[1], inputs[2]);
      return arith::SelectOp::create(b, inputs[0], b.integer(chosen.getType(), 1), chosen);
    }
    if (auto gather = dyn_cast<tt::GatherOp>(op))
      return anyOf(
          {inputs[1], tt::GatherOp::create(b, inputs[0], gather.getIndices(), gather.getAxis())});
    if (auto reduce = dyn_cast<tt::ReduceOp>(op))
      return tt::ReduceOp::create(b, anyOf(inputs), reduce.getAxis(), either)->getResult(0);
    if (auto scan = dyn_cast<tt::ScanOp>(op)) {
      auto shadow = tt::ScanOp::create(b, anyOf(inputs), scan.getAxis(), either);
      shadow.setReverse(scan.getReverse());
      return shadow->getResult(0);
    }
    // A matrix product is followed only from its addend.
    return isa<tt::DotOp>(op) ? inputs.back() : anyOf(inputs);
  }

  CheckBuilder &b;
  DenseMap<Value, Value> shadows;
};

} // namespace

void checkPoison(CheckBuilder &builder, tt::FuncOp function) {
  if (simt::contains<ub::PoisonOp>(function))
    PoisonTracker(builder).visit(function.getBody().front());
}

} // namespace weft::cpu
