//===- FuseProducts.cpp - Triton's `enable_fp_fusion` ---------------------===//
//
// That option is not part of Triton IR, and Weft's own IR has made its choices already. So only a
// module that asks for it has each product that feeds nothing but a sum fused with that sum.
//
//===----------------------------------------------------------------------===//

#include "Steps.h"

#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;

namespace weft::tt {

void fuseProducts(ModuleOp module) {
  if (!module->removeAttr("weft.fuse_multiply_add"))
    return;
  for (auto product : listOps<arith::MulFOp>(module)) {
    // Narrower floats are computed in `float`, where a fused sum would round twice.
    if (!product->hasOneUse() ||
        getElementTypeOrSelf(product.getType()).getIntOrFloatBitWidth() < 32)
      continue;
    OpOperand &use = *product->use_begin();
    Operation *sum = use.getOwner();
    if (!isa<arith::AddFOp, arith::SubFOp>(sum) || sum->getBlock() != product->getBlock())
      continue;
    TensorBuilder b(sum);
    Value factor = product.getLhs(), addend = sum->getOperand(1 - use.getOperandNumber());
    if (isa<arith::SubFOp>(sum)) {
      Value &negated = use.getOperandNumber() == 0 ? addend : factor;
      negated = b.make<arith::NegFOp>(negated);
    }
    replace(sum, b.make<math::FmaOp>(factor, product.getRhs(), addend));
    product.erase();
  }
}

} // namespace weft::tt
