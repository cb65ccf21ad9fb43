//===- Legalize.cpp - Bring a kernel's Triton IR into the portable profile ===//
//
// The conversion has given every access its form. What remains:
//  - Scratch and the data segment arrive as bytes. Each takes the one type that it is accessed as.
//  - triton-shared cannot follow an address that is computed under `scf.if` unless it is a box's,
//    so a branch around any other access becomes loops of one trip or none.
//  - No back end can read a pointer as a number, as a test for null does. So such a parameter is
//    passed a second time, as an integer.
//  - Calls to NVIDIA's math library become `math` ops.
//  - Exact division and square root take tensors.
//  - These back ends run a program's ops in order, and need no barriers.
//
//===----------------------------------------------------------------------===//

#include "ExpandMath.h"
#include "Structure.h"

#include "weft/Target/Portable/Profile.h"

#include "mlir/IR/Dominance.h"
#include "mlir/Transforms/CSE.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

using namespace mlir;

namespace weft::portable {
namespace {

/// The casts and the scalar steps that lead to them. Returns false if a pointer has any other use.
bool findCasts(Value bytes, SmallVector<tt::AddPtrOp> &steps, SmallVector<tt::BitcastOp> &casts) {
  return llvm::all_of(bytes.getUsers(), [&](Operation *user) {
    if (auto cast = dyn_cast<tt::BitcastOp>(user)) {
      casts.push_back(cast);
      return true;
    }
    auto step = dyn_cast<tt::AddPtrOp>(user);
    if (step)
      steps.push_back(step);
    return step && findCasts(step, steps, casts);
  });
}

/// The steps lead to the starts of variables and of programs' scratch, which are aligned.
void giveElementType(tt::FuncOp function, BlockArgument bytes, Argument &described) {
  SmallVector<tt::AddPtrOp> steps;
  SmallVector<tt::BitcastOp> casts;
  if (!findCasts(bytes, steps, casts) || casts.empty() ||
      !llvm::all_equal(llvm::map_range(casts, [](tt::BitcastOp cast) { return cast.getType(); })))
    return;
  Type pointer = casts.front().getType();
  Type element = tt::getPointeeType(pointer);
  unsigned bits = element.getIntOrFloatBitWidth();
  for (tt::AddPtrOp step : steps)
    if (APInt offset;
        matchPattern(step.getOffset(), m_ConstantInt(&offset)) && offset.urem(bits / 8))
      return;

  bytes.setType(pointer);
  function.setType(
      FunctionType::get(function.getContext(), bytes.getOwner()->getArgumentTypes(), {}));
  described.type =
      element.isBF16() ? "*bf16" : (element.isInteger() ? "*i" : "*fp") + std::to_string(bits);
  for (tt::AddPtrOp step : steps) {
    ImplicitLocOpBuilder builder(step.getLoc(), step);
    Value shift =
        arith::ConstantIntOp::create(builder, step.getOffset().getType(), llvm::Log2_32(bits / 8));
    step.getOffsetMutable().set(builder.createOrFold<arith::ShRSIOp>(step.getOffset(), shift));
    step.getResult().setType(pointer);
  }
  for (tt::BitcastOp cast : casts) {
    cast.replaceAllUsesWith(cast.getSrc());
    cast.erase();
  }
}

void passAddresses(tt::FuncOp function, Manifest &manifest) {
  Block &body = function.getBody().front();
  for (size_t index = 0, count = manifest.arguments.size(); index < count; ++index) {
    BlockArgument pointer = body.getArgument(index);
    auto casts = llvm::filter_to_vector(pointer.getUsers(), llvm::IsaPred<tt::PtrToIntOp>);
    Argument address = manifest.arguments[index];
    if (casts.empty() || address.kind != Argument::Kind::Parameter)
      continue;
    address.name += "_address";
    address.type = "i64";
    manifest.arguments.push_back(address);
    (void)function.insertArgument(
        body.getNumArguments(), casts.front()->getResult(0).getType(), {},
        NameLoc::get(StringAttr::get(function.getContext(), address.name), function.getLoc()));
    for (Operation *cast : casts) {
      cast->getResult(0).replaceAllUsesWith(body.getArguments().back());
      cast->erase();
    }
  }
}

void turnIntoLoops(scf::IfOp branch) {
  ImplicitLocOpBuilder builder(branch.getLoc(), branch);
  Value zero = arith::ConstantIntOp::create(builder, 0, 32);
  Value one = arith::ConstantIntOp::create(builder, 1, 32);
  Value taken = arith::ExtUIOp::create(builder, builder.getI32Type(), branch.getCondition());
  SmallVector<Value> results;
  auto runFrom = [&](Value first, Value end, Block *side) {
    auto loop = scf::ForOp::create(builder, first, end, one, results, [](auto &&...) {});
    loop.getBody()->getOperations().splice(loop.getBody()->end(), side->getOperations());
    results = loop.getResults();
  };

  Block *otherwise = branch.elseBlock();
  bool onlyYields = otherwise && llvm::hasSingleElement(*otherwise);
  if (onlyYields)
    results = otherwise->getTerminator()->getOperands();
  else
    for (Type type : branch.getResultTypes())
      results.push_back(arith::ConstantOp::create(builder, builder.getZeroAttr(type)));
  runFrom(zero, taken, branch.thenBlock());
  if (otherwise && !onlyYields)
    runFrom(taken, one, otherwise);
  branch.replaceAllUsesWith(results);
  branch.erase();
}

/// triton-ascend 3.2 crashes on these ops unless they take tensors.
void computeInTensor(Operation *op) {
  ImplicitLocOpBuilder builder(op->getLoc(), op);
  Value result = op->getResult(0);
  Type scalar = result.getType();
  Type tensor = tt::getTileType(1, scalar);
  for (OpOperand &operand : op->getOpOperands())
    operand.set(tt::SplatOp::create(builder, tensor, operand.get()));
  result.setType(tensor);
  builder.setInsertionPointAfter(op);
  Value bits = tt::BitcastOp::create(builder, tt::getTileType(1, builder.getI32Type()), result);
  auto add = [&](OpBuilder &inner, ValueRange a, ValueRange b) -> SmallVector<Value> {
    return {arith::AddIOp::create(inner, op->getLoc(), a[0], b[0])};
  };
  Value only = tt::ReduceOp::create(builder, bits, 0, add).getResult().front();
  result.replaceAllUsesExcept(tt::BitcastOp::create(builder, scalar, only), bits.getDefiningOp());
}

bool hasLaneByLaneAccess(Operation *root) {
  return root
      ->walk([](Operation *op) {
        return accessesLaneByLane(op) ? WalkResult::interrupt() : WalkResult::advance();
      })
      .wasInterrupted();
}

} // namespace

void legalize(ModuleOp module, Manifest &manifest, bool keepsBarriers) {
  tt::FuncOp function = *module.getOps<tt::FuncOp>().begin();
  for (auto [argument, described] : llvm::zip_equal(function.getArguments(), manifest.arguments))
    if (described.kind == Argument::Kind::Scratch || described.kind == Argument::Kind::Globals)
      giveElementType(function, argument, described);
  passAddresses(function, manifest);

  // The walk reaches a branch after those inside it.
  function.walk([&](Operation *op) {
    if (auto call = dyn_cast<tt::ExternElementwiseOp>(op))
      expandMath(call);
    else if (isa<tt::BarrierOp>(op) && !keepsBarriers)
      op->erase();
    else if (isa<scf::IfOp>(op) && hasLaneByLaneAccess(op))
      turnIntoLoops(cast<scf::IfOp>(op));
  });
  function.walk([](Operation *op) {
    if (isa<tt::PreciseDivFOp, tt::PreciseSqrtOp>(op) && op->getResult(0).getType().isF32())
      computeInTensor(op);
  });
  (void)applyPatternsGreedily(module, RewritePatternSet(module.getContext()));
  IRRewriter rewriter(module.getContext());
  DominanceInfo dominance;
  eliminateCommonSubExpressions(rewriter, dominance, module);
  module->removeAttr("weft.coalesced");
}

} // namespace weft::portable
