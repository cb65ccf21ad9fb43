//===- FuseMultiplyAdd.cpp - Form fused multiply-adds ---------------------===//
//
//   %p = arith.mulf %a, %b fastmath<contract>
//   %s = arith.addf %p, %c fastmath<contract>    ->   %s = math.fma %a, %b, %c
//
// Triton's own fusion is turned off, since it would also fuse `__fmul_rn`. Deciding here gives
// every back end the same rounding.
//
//===----------------------------------------------------------------------===//

#include "weft/Analysis/LoopNest.h"
#include "weft/Dialect/Simt/ScalarBuilder.h"
#include "weft/Transforms/Passes.h"

using namespace mlir;

namespace weft::simt {

static bool mayContract(Operation *op) {
  auto flags = cast<arith::ArithFastMathInterface>(op).getFastMathFlagsAttr().getValue();
  return bitEnumContainsAll(flags, arith::FastMathFlags::contract);
}

/// What a loop's test passes to its body as `value`, or else `value`.
static Value lookThroughTest(Value value) {
  auto argument = dyn_cast<BlockArgument>(value);
  auto loop =
      dyn_cast_if_present<scf::WhileOp>(argument ? argument.getOwner()->getParentOp() : nullptr);
  if (!loop || argument.getOwner() != loop.getAfterBody())
    return value;
  return loop.getConditionOp().getArgs()[argument.getArgNumber()];
}

/// The product that `value` is, with its factors as the user of `value` can name them.
static std::optional<std::array<Value, 2>> getFactors(Value value) {
  auto product = lookThroughTest(value).getDefiningOp<arith::MulFOp>();
  // A product that is also shuffled, as its bits, is rounded for all the lanes that add it up.
  if (!product || !mayContract(product) ||
      llvm::any_of(product->getUsers(), llvm::IsaPred<arith::BitcastOp>))
    return std::nullopt;
  std::array<Value, 2> factors = {product.getLhs(), product.getRhs()};
  if (product.getResult() == value)
    return factors;
  for (Value &factor : factors) {
    if (isInvariantIn(factor, product->getParentOp()))
      continue;
    auto passed = llvm::find_if(value.getParentBlock()->getArguments(), [&](Value argument) {
      return lookThroughTest(argument) == factor;
    });
    if (passed == value.getParentBlock()->args_end())
      return std::nullopt;
    factor = *passed;
  }
  return factors;
}

void fuseMultiplyAdd(Kernel kernel) {
  for (Operation *sum : collect<Operation *>(kernel)) {
    if (!isa<arith::AddFOp, arith::SubFOp>(sum) || !mayContract(sum))
      continue;
    // Not every target has a 16-bit fused operation, and going through `float` would round twice.
    if (sum->getResult(0).getType().getIntOrFloatBitWidth() < 32)
      continue;
    std::optional<std::array<Value, 2>> left = getFactors(sum->getOperand(0));
    std::optional<std::array<Value, 2>> right = getFactors(sum->getOperand(1));
    bool fusesLeft =
        left && (!right || sum->getOperand(0).hasOneUse() || !sum->getOperand(1).hasOneUse());
    std::optional<std::array<Value, 2>> factors = fusesLeft ? left : right;
    if (!factors)
      continue;

    ScalarBuilder builder(sum);
    auto [factor, other] = *factors;
    Value addend = sum->getOperand(fusesLeft ? 1 : 0);
    if (isa<arith::SubFOp>(sum)) {
      Value &negated = fusesLeft ? addend : factor;
      negated = arith::NegFOp::create(builder, negated);
    }
    sum->replaceAllUsesWith(math::FmaOp::create(builder, factor, other, addend));
    sum->erase();
  }
}

} // namespace weft::simt
