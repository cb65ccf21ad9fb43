//===- Stride.cpp - Differentiate index arithmetic ------------------------===//

#include "Stride.h"

#include "Place.h"

#include "weft/Dialect/Triton/TritonDialect.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;

namespace weft::cpu {
namespace {

using Stride = std::optional<int64_t>;

/// Differentiates with respect to a loop's index or, if that is null, to lane bit zero of a place.
class Differentiator {
public:
  explicit Differentiator(BlockArgument index) : index(index) {}

  Stride of(Value value, const Place &place) {
    constexpr unsigned mostSteps = 1000;
    if (value == index)
      return 1;
    if (index ? !index.getParentRegion()->isAncestor(value.getParentRegion()) : place.isUniform())
      return 0;
    Operation *op = value.getDefiningOp();
    if (!op || ++steps > mostSteps || isa<tt::JoinOp>(op))
      return std::nullopt;
    if (isa<tt::MakeRangeOp>(op))
      return index ? 0 : place.laneOffsets()[1];
    if (isShapeOp(op))
      return of(op->getOperand(0), place.inOperandOf(value));
    if (SplatElementsAttr splat; matchPattern(op, m_Constant(&splat)))
      return 0;
    if (!op->hasTrait<OpTrait::Elementwise>() && !op->hasTrait<OpTrait::ConstantLike>())
      return std::nullopt;

    SmallVector<int64_t> strides;
    for (Value operand : op->getOperands()) {
      Stride stride = of(operand, isa<TensorType>(operand.getType()) ? place : Place());
      if (!stride || std::abs(*stride) > largest)
        return std::nullopt;
      strides.push_back(*stride);
    }
    return combine(op, strides);
  }

private:
  /// Keeps products from overflowing.
  static constexpr int64_t largest = 1 << 24;

  static Stride combine(Operation *op, ArrayRef<int64_t> strides) {
    if (llvm::count(strides, 0) == std::ssize(strides))
      return 0;
    if (isa<arith::ExtSIOp, arith::ExtUIOp, arith::TruncIOp, tt::BitcastOp, tt::IntToPtrOp,
            tt::PtrToIntOp>(op))
      return strides[0];
    if (isa<arith::AddIOp, arith::OrIOp>(op))
      return strides[0] + strides[1];
    if (isa<arith::SubIOp>(op))
      return strides[0] - strides[1];
    if (auto advance = dyn_cast<tt::AddPtrOp>(op))
      return strides[0] + (strides[1] * pointeeBytes(advance));
    APInt constant;
    if (!isa<arith::MulIOp, arith::ShLIOp>(op) ||
        !matchPattern(op->getOperand(1), m_ConstantInt(&constant)))
      return std::nullopt;
    if (isa<arith::ShLIOp>(op))
      return constant.ult(24) ? Stride(strides[0] << constant.getZExtValue()) : std::nullopt;
    return constant.abs().ult(largest) ? Stride(strides[0] * constant.getSExtValue())
                                       : std::nullopt;
  }

  BlockArgument index;
  unsigned steps = 0;
};

} // namespace

Stride estimateStride(Value tensor, unsigned axis) {
  AxisBits field(tensor, axis);
  Place neighbours{{}, 1};
  neighbours.bits.assign(indexBits(tensor), {IndexBit::Source::Constant, 0});
  if (field.axis > 0)
    neighbours.bits[field.inner] = {IndexBit::Source::Lane, 0};
  return Differentiator({}).of(tensor, neighbours);
}

Stride estimateStride(Value value, BlockArgument index) {
  return Differentiator(index).of(value, Place::strip(value, indexBits(value)));
}

Value findRoot(Value pointers) {
  while (Operation *op = pointers.getDefiningOp()) {
    if (!isa<tt::AddPtrOp, tt::BitcastOp>(op) && (!isShapeOp(op) || isa<tt::JoinOp>(op)))
      return {};
    pointers = op->getOperand(0);
  }
  return isa<tt::FuncOp>(pointers.getParentBlock()->getParentOp()) ? pointers : Value();
}

} // namespace weft::cpu
