//===- FloatOperations.cpp - Fuse products, and expand the operations that the GPU lacks -===//
//
// Half precision has instructions for sums, products and conversions. Everything else on 16-bit
// types is done on floats, which have enough bits that rounding twice does no harm.
//
//===----------------------------------------------------------------------===//

#include "Lower/Expansion.h"
#include "Lower/Lower.h"

#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;
using namespace weft::math;

namespace weft::sass {
namespace {

using Op = llvm::Instruction;

/// A product that may be fused into `sum`. One in another block was perhaps moved out of a loop.
Op *asFusableProduct(Value *value, const Op &sum) {
  auto *product = dyn_cast<Op>(value);
  bool isFusable = product && product->getOpcode() == Op::FMul && product->hasAllowContract() &&
                   product->getParent() == sum.getParent();
  return isFusable ? product : nullptr;
}

Value *fuse(IRBuilder<> &builder, Op &sum) {
  if (!is_contained({Op::FAdd, Op::FSub}, sum.getOpcode()) || !sum.hasAllowContract() ||
      sum.getType()->is16bitFPTy())
    return nullptr;
  Op *left = asFusableProduct(sum.getOperand(0), sum),
     *right = asFusableProduct(sum.getOperand(1), sum);
  auto signedAsRight = [&](Value *value) {
    return sum.getOpcode() == Op::FSub ? builder.CreateFNeg(value) : value;
  };
  if (left && (!right || left->hasOneUse() || !right->hasOneUse()))
    return builder.CreateFMA(left->getOperand(0), left->getOperand(1),
                             signedAsRight(sum.getOperand(1)));
  if (right)
    return builder.CreateFMA(signedAsRight(right->getOperand(0)), right->getOperand(1),
                             sum.getOperand(0));
  return nullptr;
}

/// `rounded`, or its neighbour towards `exact` if that is the odd one. `error` has the sign of
/// their difference. A value that is rounded to odd can be rounded again.
Lanes roundToOdd(Lanes rounded, Lanes error) {
  Lanes bits = rounded.bits(), isTooLarge = signBit(error) ^ signBit(rounded);
  return select(abs(error) > 0, select(isTooLarge, bits - 1, bits) | 1, bits).as(rounded);
}

class Expander {
public:
  Expander(IRBuilder<> &builder, const InstructionSet &set) : builder(builder), set(set) {}

  Value *expand(Op &instruction) {
    if (auto *cast = dyn_cast<CastInst>(&instruction))
      return expandConversion(*cast);
    auto *call = dyn_cast<IntrinsicInst>(&instruction);
    if (!call && !isa<BinaryOperator, FCmpInst>(instruction))
      return nullptr;
    if (call && call->getIntrinsicID() == Intrinsic::round)
      return narrow(roundAway(operand(*call, 0)), call->getType());
    if ((call && call->arg_empty()) || !instruction.getOperand(0)->getType()->is16bitFPTy())
      return nullptr;

    bool isHalf = instruction.getOperand(0)->getType()->isHalfTy();
    if (!call)
      return isHalf && isa<BinaryOperator>(instruction) ? nullptr : onFloats(instruction);
    if (call->getIntrinsicID() == Intrinsic::fma)
      return isHalf || set.has("HFMA2.BF16_V2") ? nullptr : fuseOnDoubles(*call);
    SmallVector<Lanes> operands;
    for (unsigned index = 0; index < call->arg_size(); ++index)
      operands.push_back(operand(*call, index));
    return narrow(intrinsic(call->getIntrinsicID(), operands), call->getType());
  }

private:
  /// At least as wide as a float.
  Lanes operand(Op &instruction, unsigned index) {
    Lanes x{&builder, instruction.getOperand(index)};
    return x.type()->is16bitFPTy() ? x.to(builder.getFloatTy()) : x;
  }

  static Lanes roundAway(Lanes x) {
    return trunc(machine(x.isSingle() ? "FADD.RZ" : "DADD.RZ", {x, copySign(x.constant(0.5), x)}));
  }

  bool canNarrow(Type *from, Type *to) const {
    return !to->isBFloatTy() || (from->isFloatTy() && set.has("HFMA2.BF16_V2"));
  }

  Value *narrow(Lanes x, Type *type) {
    if (canNarrow(x.type(), type))
      return x.to(type).value;
    if (!x.isSingle()) {
      Lanes single = x.to(builder.getFloatTy());
      return narrow(roundToOdd(single, x - single.toDouble()), type);
    }
    Lanes bits = x.bits(), rounded = (bits + 0x7fff + ((bits >> 16) & 1)) >> 16;
    return builder.CreateBitCast(resize(select(equal(x, x), rounded, 0x7fff), 16).value, type);
  }

  Value *onFloats(Op &instruction) {
    Lanes x = operand(instruction, 0), y = operand(instruction, 1);
    if (auto *comparison = dyn_cast<FCmpInst>(&instruction))
      return compare(comparison->getPredicate(), x, y).value;
    return narrow(x.with(builder.CreateBinOp(cast<BinaryOperator>(instruction).getOpcode(), x.value,
                                             y.value)),
                  instruction.getType());
  }

  /// The product is exact, and Knuth's two-sum gives the error of the sum.
  Value *fuseOnDoubles(Op &call) {
    Lanes product = operand(call, 0).toDouble() * operand(call, 1).toDouble();
    Lanes addend = operand(call, 2).toDouble(), sum = product + addend, moved = sum - product;
    return narrow(roundToOdd(sum, (product - (sum - moved)) + (addend - moved)), call.getType());
  }

  /// A double that is exact, or else rounded to odd.
  Lanes integerAsDouble(Lanes x, bool isSigned) {
    if (x.type()->isIntegerTy(64)) {
      Lanes isLong =
          compare(CmpInst::ICMP_UGE, isSigned ? x + 0x1p53 : x, isSigned ? 0x1p54 : 0x1p53);
      x = select(isLong, (x | ((x & 0x7ff) + 0x7ff)) & ~0x7ff, x);
    }
    return x.with(
        builder.CreateCast(isSigned ? Op::SIToFP : Op::UIToFP, x.value, builder.getDoubleTy()));
  }

  Value *expandConversion(CastInst &conversion) {
    Type *from = conversion.getSrcTy(), *to = conversion.getDestTy();
    Lanes x{&builder, conversion.getOperand(0)};
    switch (conversion.getOpcode()) {
    case Op::FPTrunc:
      return canNarrow(from, to) ? nullptr : narrow(x, to);
    case Op::FPExt:
      return from->is16bitFPTy() && to->isDoubleTy() ? operand(conversion, 0).toDouble().value
                                                     : nullptr;
    case Op::SIToFP:
    case Op::UIToFP:
      return to->is16bitFPTy() ? narrow(integerAsDouble(x, isa<SIToFPInst>(conversion)), to)
                               : nullptr;
    case Op::FPToSI:
    case Op::FPToUI:
      if (!from->is16bitFPTy())
        return nullptr;
      return builder.Insert(
          CastInst::Create(conversion.getOpcode(), operand(conversion, 0).value, to));
    default:
      return nullptr;
    }
  }

  IRBuilder<> &builder;
  const InstructionSet &set;
};

} // namespace

void fuseMultiplyAdds(Function &kernel) { expandEach(kernel, fuse); }

void expandFloatOperations(Function &kernel, const InstructionSet &set) {
  expandEach(kernel, [&](IRBuilder<> &builder, Op &instruction) {
    return Expander(builder, set).expand(instruction);
  });
}

} // namespace weft::sass
