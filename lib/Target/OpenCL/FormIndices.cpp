//===- FormIndices.cpp - Turn byte offsets back into array indices --------===//
//
//   load %a[4 * sext(%i) + 8] : f32   ->   load %a[sext(%i) + 2] {opencl.indexed} : f32
//
// The division follows the offset's own shape, so shared parts stay shared. Sums that are known to
// fit become 32 bits wide. The analyses misread an index, so this pass is the last.
//
//===----------------------------------------------------------------------===//

#include "Passes.h"

#include "mlir/IR/Dominance.h"
#include "mlir/Transforms/CSE.h"
#include "mlir/Transforms/RegionUtils.h"

namespace weft::opencl {
namespace {

class Divider {
public:
  explicit Divider(Kernel kernel) : indices(kernel) {}

  /// `offset / size`, in 32 or 64 bits, or null if that is not evidently whole.
  Value divide(Value offset, int64_t size) {
    if (auto known = quotients.find({offset, size}); known != quotients.end())
      return known->second;
    Value quotient = compute(offset, size);
    return quotients[{offset, size}] = quotient;
  }

private:
  Value compute(Value offset, int64_t size) {
    Operation *op = offset.getDefiningOp();
    Value whole = size == 1 ? offset : Value();
    if (!op)
      return whole;
    ScalarBuilder builder(op);
    if (std::optional<int64_t> constant = getConstant(offset))
      return *constant % size == 0 ? number(builder, *constant / size) : Value();
    if (size == 1 && isa<arith::ExtSIOp, arith::ExtUIOp>(op)) {
      Value narrow = op->getOperand(0);
      if (narrow.getType().isInteger(32) &&
          (isa<arith::ExtSIOp>(op) || indices.isNonNegative(narrow)))
        return narrow;
    }

    Value a, b;
    if (isa<arith::AddIOp, arith::SubIOp>(op)) {
      a = divide(op->getOperand(0), size);
      b = divide(op->getOperand(1), size);
    } else if (auto product = dyn_cast<arith::MulIOp>(op);
               product && getConstant(product.getRhs())) {
      int64_t factor = *getConstant(product.getRhs());
      int64_t common = std::gcd(factor % size, size);
      a = divide(product.getLhs(), size / common);
      if (factor == common)
        return a;
      b = number(builder, factor / common);
    }
    if (!a || !b)
      return whole;
    // A merged access steps back from one of its elements.
    if (auto sum = a.getDefiningOp<arith::AddIOp>();
        sum && isa<arith::AddIOp>(op) && getConstant(b) && getConstant(sum.getRhs()) &&
        indices.getExactForm(a).getCoefficient(a) == 0) {
      a = sum.getLhs();
      b = number(builder, *getConstant(b) + *getConstant(sum.getRhs()));
      if (getConstant(b) == 0)
        return a;
    }
    bool fits = a.getType().isInteger(32) && b.getType().isInteger(32) &&
                indices.isWithin(LinearForm::of(offset), INT32_MIN * size, INT32_MAX * size);
    Type type = builder.getIntegerType(fits ? 32 : 64);
    std::array<Value, 2> operands = {builder.signedCast(a, type), builder.signedCast(b, type)};
    Operation *copy = builder.clone(*op);
    copy->setOperands(operands);
    copy->getResult(0).setType(type);
    if (fits)
      copy->setAttr("overflowFlags", builder.getAttr<arith::IntegerOverflowFlagsAttr>(
                                         arith::IntegerOverflowFlags::nsw));
    return copy->getResult(0);
  }

  static Value number(ScalarBuilder &builder, int64_t value) {
    return llvm::isInt<32>(value) ? builder.i32(value) : builder.i64(value);
  }

  IndexAnalysis indices;
  DenseMap<std::pair<Value, int64_t>, Value> quotients;
};

} // namespace

void formIndices(Kernel kernel) {
  Divider divider(kernel);
  for (Access access : collect<Access>(kernel)) {
    if (isIn(access.getRoot(), Space::Generic))
      continue;
    if (Value index = divider.divide(access.getOffset(), access.getElementBytes())) {
      ScalarBuilder builder(access);
      access->setOperand(1, builder.signedCast(index, builder.getI64Type()));
      access->setAttr(indexedAttr, builder.getUnitAttr());
    }
  }
  IRRewriter rewriter(kernel.getContext());
  DominanceInfo dominance;
  eliminateCommonSubExpressions(rewriter, dominance, kernel);
  // Failure means only that nothing was dead.
  (void)runRegionDCE(rewriter, kernel.getFunction().getBody());
}

} // namespace weft::opencl
