//===- Linear.cpp - Integers and pointers as a scalar plus constants ------===//
//
// Sums and products by constants keep the form exactly, wrapping or not. An extension keeps it only
// if no lane has wrapped where another has not: `(unsigned)(i - 1)` is 2^32 - 1 in lane zero and 0
// in lane one. That is proven from the scalar's known bits, or else left as a test for run time.
//
//===----------------------------------------------------------------------===//

#include "Arithmetic.h"
#include "Evaluator.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;

namespace weft::cpu {
namespace {

using Result = std::optional<Linear>;

unsigned widthOf(const Linear &x) {
  return x.base->getType()->isPointerTy() ? 64 : x.base->getType()->getIntegerBitWidth();
}

bool isUniform(const Linear &x) { return llvm::count(x.offsets, 0) == std::ssize(x.offsets); }

std::optional<int64_t> asConstant(const Linear &x) {
  auto *constant = dyn_cast<llvm::ConstantInt>(x.base);
  return constant && isUniform(x) ? std::optional(constant->getSExtValue()) : std::nullopt;
}

/// Replaces each offset by `change(offset, lane)`, wrapped to the width of the base.
Linear mapOffsets(Linear x, function_ref<uint64_t(uint64_t, size_t)> change) {
  for (auto [lane, offset] : llvm::enumerate(x.offsets))
    offset = llvm::SignExtend64(change(offset, lane), widthOf(x));
  return x;
}

class Analysis {
public:
  Analysis(Evaluator &evaluator, const Place &place)
      : evaluator(evaluator), b(evaluator.builder), place(place) {}

  Result prove(Value value) {
    if (isa<FloatType>(getElementTypeOrSelf(value)))
      return std::nullopt;
    Operation *op = value.getDefiningOp();
    if (place.isUniform() || !evaluator.schedule.isLazy(value) ||
        evaluator.trueMasks.contains(value, place) || isa<tt::JoinOp>(op))
      return recognize(evaluator.evaluate(value, place));
    if (isa<tt::MakeRangeOp>(op))
      return Linear{evaluator.evaluate(value, place.piece(0, 0)), place.laneOffsets(), b.getTrue()};
    if (op->getNumOperands() == 0)
      return recognize(evaluator.evaluate(value, place));
    if (isShapeOp(op))
      return evaluator.linearize(op->getOperand(0), place.inOperandOf(value));

    if (!isCheap(op))
      return recognize(evaluator.evaluate(value, place));

    SmallVector<Linear> operands;
    for (Value operand : op->getOperands()) {
      Result linear = linearizeOperand(operand);
      if (!linear)
        return std::nullopt;
      operands.push_back(*linear);
    }
    return apply(op, operands);
  }

  /// Looks through the parts that are understood, and guesses at the rest as a whole.
  Result speculate(Value value, Guess guess) {
    Operation *op = value.getDefiningOp();
    bool isLazy = evaluator.schedule.isLazy(value);
    if (isLazy && isShapeOp(op) && !isa<tt::JoinOp>(op)) {
      Place source = place.inOperandOf(value);
      guess.step <<= place.count(IndexBit::Source::Lane) - source.count(IndexBit::Source::Lane);
      return evaluator.linearize(op->getOperand(0), source, guess);
    }
    if (isLazy && isa<arith::AddIOp, arith::MulIOp, arith::ShLIOp, arith::ExtSIOp, arith::ExtUIOp,
                      tt::AddPtrOp, tt::BitcastOp, tt::IntToPtrOp>(op))
      if (Result linear = speculateOnOperand(op, guess))
        return linear;
    if (isa<FloatType>(getElementTypeOrSelf(value)))
      return std::nullopt;

    llvm::Value *lanes = evaluator.evaluate(value, place);
    Linear guessed = mapOffsets({b.slice(lanes, 0, 1), place.laneOffsets(), nullptr},
                                [&](uint64_t index, size_t) { return index * guess.step; });
    llvm::Value *isRight = b.CreateICmpEQ(b.widen(lanes, place.lanes()), materialize(guessed));
    guessed.holds = b.all(b.CreateOr(isRight, b.CreateNot(b.widen(guess.mask, place.lanes()))));
    return guessed;
  }

private:
  Result linearizeOperand(Value operand) {
    return evaluator.linearize(operand, isTensor(operand) ? place : Place{{}, place.laneBits});
  }

  Result speculateOnOperand(Operation *op, Guess guess) {
    auto known = llvm::map_to_vector(op->getOperands(),
                                     [&](Value value) { return linearizeOperand(value); });
    size_t unknown = known[0] ? 1 : 0;
    if (unknown == known.size())
      return std::nullopt;
    if (known.size() == 2) {
      const Result &other = known[1 - unknown];
      // Where both vary along the same lanes, only their sum is likely to be regular.
      if (!other ||
          (!isUniform(*other) && !op->getOperand(unknown).getDefiningOp<tt::BroadcastOp>()))
        return std::nullopt;
      std::optional<int64_t> factor = findFactor(op, unknown, *other);
      if (!factor)
        return std::nullopt;
      guess.step = guess.step % *factor == 0 ? guess.step / *factor : 1;
    }
    known[unknown] = evaluator.linearize(op->getOperand(unknown), place, guess);
    if (!known[unknown])
      return std::nullopt;
    return apply(op, llvm::map_to_vector(known, [](const Result &x) { return *x; }));
  }

  /// How much the result grows when operand `varied` grows by one, if that is small and positive.
  std::optional<int64_t> findFactor(Operation *op, size_t varied, const Linear &other) {
    if (isa<arith::AddIOp>(op))
      return 1;
    if (isa<tt::AddPtrOp>(op))
      return varied == 0 ? 1 : pointeeBytes(op->getResult(0));
    int64_t constant = asConstant(other).value_or(0);
    if (isa<arith::ShLIOp>(op))
      constant = varied == 0 && constant > 0 && constant < 8 ? int64_t{1} << constant : 0;
    return constant > 0 && constant <= 64 ? std::optional(constant) : std::nullopt;
  }

  Result recognize(llvm::Value *value) {
    Linear linear{b.slice(value, 0, 1), SmallVector<int64_t>(place.lanes()), b.getTrue()};
    if (laneCount(value) == 1)
      return linear;
    auto *constant = dyn_cast<llvm::Constant>(value);
    if (!constant || !value->getType()->isIntOrIntVectorTy() ||
        constant->containsUndefOrPoisonElement() || constant->containsConstantExpression())
      return std::nullopt;
    auto at = [&](size_t lane) {
      return cast<llvm::ConstantInt>(constant->getAggregateElement(lane))->getZExtValue();
    };
    return mapOffsets(linear, [&](uint64_t, size_t lane) { return at(lane) - at(0); });
  }

  llvm::Value *materialize(const Linear &x) {
    llvm::Type *type = x.base->getType();
    if (type->isPointerTy())
      return b.CreatePtrAdd(x.base, b.constants(b.getInt64Ty(), x.offsets));
    return b.CreateAdd(b.widen(x.base, place.lanes()), b.constants(type, x.offsets));
  }

  /// Whether the offsets fit in low bits that are zero in the base, so that adding never carries.
  bool hasRoomForOffsets(const Linear &x) {
    unsigned zeros = std::min(b.knownBits(x.base).countMinTrailingZeros(), widthOf(x) - 1);
    return llvm::all_of(x.offsets, [&](int64_t offset) { return offset >> zeros == 0; });
  }

  /// The bits that may be set in some lane.
  APInt possibleBits(const Linear &x) {
    llvm::KnownBits offsets(widthOf(x));
    offsets.Zero.setAllBits();
    for (int64_t offset : x.offsets)
      offsets.Zero &= ~APInt(widthOf(x), offset, /*isSigned=*/true);
    return ~llvm::KnownBits::add(b.knownBits(x.base), offsets).Zero;
  }

  Linear add(const Linear &x, const Linear &y) {
    llvm::Value *base = x.base->getType()->isPointerTy() ? b.CreatePtrAdd(x.base, y.base)
                                                         : b.CreateAdd(x.base, y.base);
    return mapOffsets({base, x.offsets, b.CreateAnd(x.holds, y.holds)},
                      [&](uint64_t offset, size_t lane) { return offset + y.offsets[lane]; });
  }

  Linear scale(Linear x, int64_t factor) {
    x.base = b.CreateMul(x.base, b.constants(x.base->getType(), factor));
    return mapOffsets(x, [&](uint64_t offset, size_t) { return offset * factor; });
  }

  Linear extend(Linear x, llvm::Type *type, bool isSigned) {
    unsigned width = widthOf(x);
    if (width < type->getIntegerBitWidth() && !hasRoomForOffsets(x)) {
      auto [lowest, highest] = std::ranges::minmax(x.offsets);
      x.base = b.CreateAdd(x.base, b.constants(x.base->getType(), lowest));
      for (int64_t &offset : x.offsets)
        offset -= lowest;
      APInt limit = isSigned ? APInt::getSignedMaxValue(width) : APInt::getMaxValue(width);
      llvm::Value *fits = b.CreateICmp(isSigned ? llvm::CmpInst::ICMP_SLE : llvm::CmpInst::ICMP_ULE,
                                       x.base, b.getInt(limit - (highest - lowest)));
      x.holds = b.CreateAnd(x.holds, fits);
    }
    x.base = b.CreateIntCast(x.base, type, isSigned);
    return x;
  }

  /// Ops that treat each bit apart, or move all of them right, act on base and offsets separately.
  Result applyToBits(Operation *op, Linear x, int64_t constant) {
    if (!hasRoomForOffsets(x))
      return std::nullopt;
    using llvm::Instruction;
    auto transform = [&](Instruction::BinaryOps kind, int64_t operand,
                         function_ref<uint64_t(uint64_t, size_t)> change) {
      x.base = b.CreateBinOp(kind, x.base, b.constants(x.base->getType(), operand));
      return mapOffsets(x, change);
    };
    auto keep = [&](int64_t bits) {
      return transform(Instruction::And, bits, [&](uint64_t at, size_t) { return at & bits; });
    };
    auto shift = [&](Instruction::BinaryOps kind, int64_t count) {
      return transform(kind, count, [&](uint64_t at, size_t) { return at >> count; });
    };

    if (isa<arith::AndIOp>(op))
      return keep(constant);
    if (isa<arith::XOrIOp>(op)) {
      int64_t low = llvm::NextPowerOf2(*llvm::max_element(x.offsets)) - 1;
      return transform(Instruction::Xor, constant & ~low,
                       [&](uint64_t at, size_t) { return at ^ (constant & low); });
    }
    if (isa<arith::ShRUIOp, arith::ShRSIOp>(op) && constant >= 0 && constant < widthOf(x))
      return shift(isa<arith::ShRSIOp>(op) ? Instruction::AShr : Instruction::LShr, constant);
    if (!isa<arith::DivUIOp, arith::DivSIOp, arith::RemUIOp, arith::RemSIOp>(op) || constant <= 0 ||
        !llvm::isPowerOf2_64(constant))
      return std::nullopt;
    if (isa<arith::DivSIOp, arith::RemSIOp>(op) && !b.knownBits(x.base).isNonNegative())
      x.holds = b.CreateAnd(x.holds, b.CreateIsNotNeg(x.base));
    return isa<arith::RemUIOp, arith::RemSIOp>(op)
               ? keep(constant - 1)
               : shift(Instruction::LShr, llvm::Log2_64(constant));
  }

  /// Any op can be applied to operands that are all scalars, or all constants.
  Result fold(Operation *op, ArrayRef<Linear> operands) {
    bool areUniform = llvm::all_of(operands, isUniform);
    if (!areUniform &&
        !llvm::all_of(operands, [](const Linear &x) { return isa<llvm::ConstantInt>(x.base); }))
      return std::nullopt;
    auto values = llvm::map_to_vector(
        operands, [&](const Linear &x) { return areUniform ? x.base : materialize(x); });
    Result result = recognize(emitElementwise(b, op, values));
    if (result)
      for (const Linear &x : operands)
        result->holds = b.CreateAnd(result->holds, x.holds);
    return result;
  }

  Result apply(Operation *op, ArrayRef<Linear> operands) {
    if (Result folded = fold(op, operands))
      return folded;
    Linear x = operands.front(), y = operands.back();
    llvm::Type *type = evaluator.elementType(op->getResult(0));
    if (isa<arith::ExtSIOp, arith::ExtUIOp>(op))
      return extend(x, type, isa<arith::ExtSIOp>(op));
    if (isa<arith::TruncIOp, tt::BitcastOp, tt::IntToPtrOp, tt::PtrToIntOp>(op)) {
      x.base = isa<arith::TruncIOp>(op) ? b.CreateTrunc(x.base, type)
                                        : b.CreateBitOrPointerCast(x.base, type);
      return mapOffsets(x, [](uint64_t offset, size_t) { return offset; });
    }
    if (isa<tt::AddPtrOp>(op))
      return add(
          x, scale(extend(y, b.getInt64Ty(), /*isSigned=*/true), pointeeBytes(op->getResult(0))));
    if (isa<arith::AddIOp>(op) ||
        (isa<arith::OrIOp, arith::XOrIOp>(op) && !possibleBits(x).intersects(possibleBits(y))))
      return add(x, y);
    if (isa<arith::SubIOp>(op))
      return add(x, scale(y, -1));

    if (op->hasTrait<OpTrait::IsCommutative>() && asConstant(x))
      std::swap(x, y);
    std::optional<int64_t> constant = asConstant(y);
    if (!constant || operands.size() != 2)
      return std::nullopt;
    x.holds = b.CreateAnd(x.holds, y.holds);
    if (isa<arith::MulIOp>(op))
      return scale(x, *constant);
    if (isa<arith::ShLIOp>(op) && *constant >= 0 && *constant < widthOf(x))
      return scale(x, static_cast<int64_t>(uint64_t{1} << *constant));
    return applyToBits(op, x, *constant);
  }

  Evaluator &evaluator;
  VectorBuilder &b;
  const Place &place;
};

} // namespace

Result Evaluator::linearize(Value value, const Place &place, std::optional<Guess> guess) {
  value = skipForwarding(value);
  Analysis analysis(*this, place);
  auto proven = memoize<Result>(linears, value, place, [&] { return analysis.prove(value); });
  return proven || !guess ? proven : analysis.speculate(value, *guess);
}

} // namespace weft::cpu
