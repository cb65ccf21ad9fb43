//===- Stride.cpp - Differentiate index arithmetic ------------------------===//

#include "Stride.h"

#include "Place.h"

#include "weft/Dialect/Triton/TritonDialect.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/SetVector.h"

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
    if (!op->hasTrait<OpTrait::Elementwise>() && !op->hasTrait<OpTrait::ConstantLike>() &&
        (index || !isa<tt::LoadOp>(op)))
      return std::nullopt;

    if (!index && isHighDigit(op, place))
      return 0;

    // A condition or a mask changes seldom, if it matters at all.
    OperandRange operands = op->getOperands();
    if (!index && isa<arith::SelectOp, tt::LoadOp>(op))
      operands = isa<tt::LoadOp>(op) ? operands.take_front() : operands.drop_front();
    SmallVector<int64_t> strides;
    for (Value operand : operands) {
      Stride stride = of(operand, isa<TensorType>(operand.getType()) ? place : Place());
      if (!stride || std::abs(*stride) > largest)
        return std::nullopt;
      strides.push_back(*stride);
    }
    Stride exact = combine(op, strides);
    return exact || index ? exact : combineMostly(op, strides);
  }

  bool hasRows = false;

private:
  /// Keeps products from overflowing.
  static constexpr int64_t largest = 1 << 24;
  static constexpr int64_t shortestRow = 8;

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

  /// The bits that change along a short row, for a positive stride.
  static uint64_t changingBits(int64_t stride) {
    return (llvm::PowerOf2Ceil(shortestRow * stride) - 1) &
           ~llvm::maskTrailingOnes<uint64_t>(llvm::countr_zero<uint64_t>(stride));
  }

  /// LLVM spells `i / 16 * 4` as `i / 4 & ~3`.
  bool isHighDigit(Operation *op, const Place &place) {
    APInt mask, divisor;
    auto quotient =
        isa<arith::AndIOp>(op) ? op->getOperand(0).getDefiningOp<arith::DivUIOp>() : nullptr;
    if (!quotient || !matchPattern(op->getOperand(1), m_ConstantInt(&mask)) ||
        !matchPattern(quotient.getRhs(), m_ConstantInt(&divisor)) || !divisor.isPowerOf2())
      return false;
    Stride stride = of(quotient.getLhs(), place);
    return stride > 0 && stride <= largest &&
           ((mask * divisor).getZExtValue() & changingBits(*stride)) == 0;
  }

  /// The growth between all but a few neighbours.
  Stride combineMostly(Operation *op, ArrayRef<int64_t> strides) {
    if (isa<arith::MinSIOp, arith::MaxSIOp, arith::MinUIOp, arith::MaxUIOp, arith::SelectOp>(op))
      return llvm::all_equal(strides) || llvm::is_contained(strides, 0)
                 ? Stride(strides[0] ? strides[0] : strides[1])
                 : std::nullopt;
    if (strides.size() != 2 || strides[0] <= 0 || strides[1] != 0)
      return std::nullopt;
    APInt constant;
    bool isConstant = matchPattern(op->getOperand(1), m_ConstantInt(&constant));
    uint64_t changing = changingBits(strides[0]);
    Stride found;
    if (isa<arith::DivUIOp, arith::DivSIOp, arith::RemUIOp, arith::RemSIOp>(op)) {
      if (!isConstant || constant.uge(shortestRow * strides[0]))
        found = isa<arith::RemUIOp, arith::RemSIOp>(op) ? strides[0] : 0;
    } else if (isa<arith::ShRUIOp, arith::ShRSIOp>(op)) {
      if (!isConstant || constant.uge(llvm::bit_width(changing)))
        found = 0;
    } else if (isa<arith::AndIOp>(op) && isConstant) {
      if (uint64_t kept = constant.getZExtValue() & changing; kept == 0 || kept == changing)
        found = kept ? strides[0] : 0;
    }
    hasRows |= found.has_value();
    return found;
  }

  BlockArgument index;
  unsigned steps = 0;
};

Place neighboursAlong(Value tensor, unsigned axis) {
  AxisBits field(tensor, axis);
  Place neighbours{{}, 1};
  neighbours.bits.assign(indexBits(tensor), {IndexBit::Source::Constant, 0});
  if (field.axis > 0)
    neighbours.bits[field.inner] = {IndexBit::Source::Lane, 0};
  return neighbours;
}

/// Whether a tensor that the value is computed from comes from memory, a loop or other lanes.
bool dependsOnData(Value value) {
  SetVector<Value> parts;
  parts.insert(value);
  for (size_t next = 0; next < parts.size(); ++next) {
    if (!isa<TensorType>(parts[next].getType()))
      continue;
    Operation *op = parts[next].getDefiningOp();
    if (!op || !isPure(op) || op->getNumRegions() > 0)
      return true;
    parts.insert_range(op->getOperands());
  }
  return false;
}

} // namespace

Stride estimateStride(Value tensor, unsigned axis) {
  return Differentiator({}).of(tensor, neighboursAlong(tensor, axis));
}

Trend estimateTrend(Value tensor) {
  Differentiator differentiator({});
  Stride stride =
      differentiator.of(tensor, neighboursAlong(tensor, tt::getShape(tensor.getType()).size() - 1));
  return {stride, differentiator.hasRows, dependsOnData(tensor)};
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
