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

/// Keeps products from overflowing.
constexpr int64_t largest = 1 << 24;
constexpr unsigned mostSteps = 1000;

bool isElementwise(Operation *op) {
  return op->hasTrait<OpTrait::Elementwise>() || op->hasTrait<OpTrait::ConstantLike>();
}

/// Nothing unless each operand has a stride.
std::optional<SmallVector<int64_t>> stridesOf(OperandRange operands,
                                              function_ref<Stride(Value)> strideOf) {
  SmallVector<int64_t> strides;
  for (Value operand : operands) {
    Stride stride = strideOf(operand);
    if (!stride || std::abs(*stride) > largest)
      return std::nullopt;
    strides.push_back(*stride);
  }
  return strides;
}

/// The growth of an op that is linear in its operands, for as long as it does not wrap.
Stride combineLinear(Operation *op, ArrayRef<int64_t> strides) {
  if (llvm::count(strides, 0) == std::ssize(strides))
    return 0;
  if (isa<arith::ExtSIOp, arith::ExtUIOp, arith::TruncIOp, tt::BitcastOp, tt::IntToPtrOp,
          tt::PtrToIntOp>(op))
    return strides[0];
  if (isa<arith::AddIOp>(op))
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
  return constant.abs().ult(largest) ? Stride(strides[0] * constant.getSExtValue()) : std::nullopt;
}

/// The growth from each trip of a loop to the next, if all elements have it in all trips.
class ExactStride {
public:
  explicit ExactStride(BlockArgument index) : index(index) {}

  Stride of(Value value) {
    if (value == index)
      return 1;
    if (!index.getParentRegion()->isAncestor(value.getParentRegion()))
      return 0;
    Operation *op = value.getDefiningOp();
    if (!op || ++steps > mostSteps || isa<tt::JoinOp>(op))
      return std::nullopt;
    if (isa<tt::MakeRangeOp>(op))
      return 0;
    if (isShapeOp(op))
      return of(op->getOperand(0));
    auto strides = isElementwise(op)
                       ? stridesOf(op->getOperands(), [&](Value operand) { return of(operand); })
                       : std::nullopt;
    Stride stride = strides ? combineLinear(op, *strides) : std::nullopt;
    // A narrow integer wraps within a loop of ordinary length.
    Type element = getElementTypeOrSelf(value);
    bool isNarrow = element.isInteger() && element.getIntOrFloatBitWidth() < 32;
    return isNarrow && stride != 0 ? std::nullopt : stride;
  }

private:
  BlockArgument index;
  unsigned steps = 0;
};

/// The growth between most neighbours along lane bit zero of a place.
class UsualStride {
public:
  Stride of(Value value, const Place &place) {
    if (place.isUniform())
      return 0;
    Operation *op = value.getDefiningOp();
    if (!op || ++steps > mostSteps || isa<tt::JoinOp>(op))
      return std::nullopt;
    if (isa<tt::MakeRangeOp>(op))
      return place.laneOffsets()[1];
    if (isShapeOp(op))
      return of(op->getOperand(0), place.inOperandOf(value));
    if (isHighDigit(op, place))
      return 0;
    if (!isElementwise(op) && !isa<tt::LoadOp>(op))
      return std::nullopt;

    // A condition or a mask changes seldom, if it matters at all.
    OperandRange operands = op->getOperands();
    if (isa<arith::SelectOp, tt::LoadOp>(op))
      operands = isa<tt::LoadOp>(op) ? operands.take_front() : operands.drop_front();
    auto strides = stridesOf(operands, [&](Value operand) {
      return of(operand, isa<TensorType>(operand.getType()) ? place : Place());
    });
    if (!strides)
      return std::nullopt;
    Stride linear = combineLinear(op, *strides);
    return linear ? linear : combineMostly(op, *strides);
  }

  bool hasRows = false;

private:
  static constexpr int64_t shortestRow = 8;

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
    if (isa<arith::OrIOp>(op))
      return strides[0] + strides[1];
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

} // namespace

Stride estimateStride(Value tensor, unsigned axis) {
  return UsualStride().of(tensor, neighboursAlong(tensor, axis));
}

Trend estimateTrend(Value tensor) {
  UsualStride usual;
  Stride stride =
      usual.of(tensor, neighboursAlong(tensor, tt::getShape(tensor.getType()).size() - 1));
  return {stride, usual.hasRows};
}

Stride findTripStride(Value value, BlockArgument index) { return ExactStride(index).of(value); }

} // namespace weft::cpu
