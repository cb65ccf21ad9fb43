//===- FlattenControlFlow.cpp - Remove branches and calls -----------------===//
//
// An early `return` gives a function several blocks, and `noinline` keeps it from being inlined.
// Each region is first made one block of `scf` ops, after which inlining is copying.
//
//===----------------------------------------------------------------------===//

#include "Steps.h"

#include "mlir/Conversion/ControlFlowToSCF/ControlFlowToSCF.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Dominance.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;

namespace weft::tt {
namespace {

/// Moves the ops of `block` before `op`, and returns the values that it yields.
SmallVector<Value> hoist(Block &block, Operation *op) {
  op->getBlock()->getOperations().splice(op->getIterator(), block.getOperations(), block.begin(),
                                         std::prev(block.end()));
  return block.getTerminator()->getOperands();
}

/// Paths that meet out of order leave a switch on a flag, which becomes a chain of `scf.if`.
void expandSwitch(scf::IndexSwitchOp op) {
  auto flag = op.getArg().getDefiningOp<arith::IndexCastUIOp>();
  if (!flag)
    return;
  Region *rest = &op.getDefaultRegion();
  for (auto [value, region] : llvm::zip(op.getCases(), op.getCaseRegions())) {
    TensorBuilder b(op);
    Value matches = b.compare(arith::CmpIPredicate::eq, flag.getIn(), value);
    auto branch = scf::IfOp::create(b, op.getResultTypes(), matches, false, false);
    branch.getThenRegion().takeBody(region);
    branch.getElseRegion().takeBody(*rest);
    b.createBlock(rest);
    Operation *yield = scf::YieldOp::create(b, branch.getResults());
    matches.getDefiningOp()->moveBefore(yield);
    branch->moveBefore(yield);
  }
  replace(op, hoist(rest->front(), op));
  if (flag->use_empty())
    flag->erase();
}

LogicalResult structure(ModuleOp module) {
  IRRewriter rewriter(module.getContext());
  (void)eraseUnreachableBlocks(rewriter, module->getRegions());
  for (Operation *op : listOps<Operation *>(module))
    for (Region &region : op->getRegions()) {
      ControlFlowToSCFTransformation toScf;
      DominanceInfo dominance;
      if (!region.empty() && failed(transformCFGToSCF(region, toScf, dominance)))
        return failure();
      if (!region.empty() && !region.hasOneBlock())
        return emitError(op->getLoc(), "this control flow has no structured form");
    }
  for (auto op : listOps<scf::IndexSwitchOp>(module))
    expandSwitch(op);
  return success();
}

LogicalResult inlineCalls(FuncOp kernel, SymbolTable &functions) {
  constexpr unsigned mostDepth = 64, mostCopiedOps = 1 << 18;
  unsigned copiedOps = 0;
  for (unsigned depth = 0;; ++depth) {
    SmallVector<FunctionCallOp> calls = listOps<FunctionCallOp>(kernel);
    if (calls.empty())
      return success();
    for (FunctionCallOp call : calls) {
      auto callee = functions.lookup<FuncOp>(call.getCallee());
      if (callee == kernel || depth == mostDepth)
        return emitError(call.getLoc()) << "the call to '" << call.getCallee()
                                        << "' is recursive, or more than " << mostDepth << " deep";
      Block &body = callee.getBody().front();
      IRMapping values;
      values.map(body.getArguments(), call.getInputs());
      OpBuilder builder(call);
      for (Operation &op : body.without_terminator())
        builder.clone(op, values)->walk([&](Operation *copy) {
          copy->setLoc(CallSiteLoc::get(copy->getLoc(), call.getLoc()));
          ++copiedOps;
        });
      if (copiedOps > mostCopiedOps)
        return emitError(kernel.getLoc())
               << "inlining this kernel's calls takes more than " << mostCopiedOps << " ops";
      replace(call, llvm::map_to_vector(body.getTerminator()->getOperands(),
                                        [&](Value result) { return values.lookup(result); }));
    }
  }
}

/// These regions run on many lanes at once, so both sides run. No op traps on a lane's values.
void speculate(scf::IfOp op) {
  Operation *holder = op->getParentOp();
  while (isa<scf::IfOp>(holder))
    holder = holder->getParentOp();
  if (!isa<ReduceOp, ScanOp, MapOp>(holder) || !isMemoryEffectFree(op))
    return;
  SmallVector<Value> results;
  if (op.getNumResults() > 0) {
    results = hoist(*op.thenBlock(), op);
    for (auto [result, other] : llvm::zip(results, hoist(*op.elseBlock(), op)))
      result = TensorBuilder(op).make<arith::SelectOp>(op.getCondition(), result, other);
  }
  replace(op, results);
}

} // namespace

LogicalResult flattenControlFlow(ModuleOp module) {
  for (Operation &op : *module.getBody())
    if (!isa<FuncOp>(op))
      return emitError(op.getLoc()) << "expected 'tt.func', not '" << op.getName() << "'";
  if (failed(structure(module)))
    return failure();
  SymbolTable symbols(module);
  auto functions = llvm::to_vector(module.getOps<FuncOp>());
  // A lone function is the kernel, whatever its visibility.
  auto isKernel = [&](FuncOp function) { return function.isPublic() || functions.size() == 1; };
  for (FuncOp kernel : llvm::make_filter_range(functions, isKernel)) {
    if (!kernel.getResultTypes().empty())
      return emitError(kernel.getLoc(), "a kernel cannot return a value");
    if (failed(inlineCalls(kernel, symbols)))
      return failure();
  }
  for (FuncOp function : functions)
    if (!isKernel(function))
      function.erase();
  for (auto op : listOps<scf::IfOp>(module))
    speculate(op);
  return success();
}

} // namespace weft::tt
