//===- FuseMultiplyAdd.cpp - Form fused multiply-adds ---------------------===//
//
//   %p = arith.mulf %a, %b fastmath<contract>
//   %s = arith.addf %p, %c fastmath<contract>    ->   %s = math.fma %a, %b, %c
//
// Triton's own fusion is turned off, since it would also fuse `__fmul_rn`. Deciding here gives
// every back end the same rounding.
//
//===----------------------------------------------------------------------===//

#include "weft/Dialect/Simt/ScalarBuilder.h"
#include "weft/Transforms/Passes.h"

using namespace mlir;

namespace weft::simt {

static bool mayContract(Operation *op) {
  auto flags = cast<arith::ArithFastMathInterface>(op).getFastMathFlagsAttr().getValue();
  return bitEnumContainsAll(flags, arith::FastMathFlags::contract);
}

static arith::MulFOp getProduct(Value value) {
  auto product = value.getDefiningOp<arith::MulFOp>();
  return product && mayContract(product) ? product : nullptr;
}

void fuseMultiplyAdd(Kernel kernel) {
  for (Operation *sum : collect<Operation *>(kernel)) {
    if (!isa<arith::AddFOp, arith::SubFOp>(sum) || !mayContract(sum))
      continue;
    // Not every target has a 16-bit fused operation, and going through `float` would round twice.
    if (sum->getResult(0).getType().getIntOrFloatBitWidth() < 32)
      continue;
    arith::MulFOp left = getProduct(sum->getOperand(0));
    arith::MulFOp right = getProduct(sum->getOperand(1));
    if (!left && !right)
      continue;
    bool fusesLeft = left && (!right || left->hasOneUse() || !right->hasOneUse());
    arith::MulFOp product = fusesLeft ? left : right;

    ScalarBuilder builder(sum);
    Value factor = product.getLhs();
    Value addend = sum->getOperand(fusesLeft ? 1 : 0);
    if (isa<arith::SubFOp>(sum)) {
      Value &negated = fusesLeft ? addend : factor;
      negated = arith::NegFOp::create(builder, negated);
    }
    sum->replaceAllUsesWith(math::FmaOp::create(builder, factor, product.getRhs(), addend));
    sum->erase();
  }
}

} // namespace weft::simt
