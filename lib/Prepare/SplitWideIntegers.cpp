//===- SplitWideIntegers.cpp - Compute 128-bit integers as two halves -----===//
//
// Divisions and conversions first become simpler operations on 128 bits. What is not covered, such
// as a multiplication that tests for overflow, stays for the verifier to report.
//
//===----------------------------------------------------------------------===//

#include "Passes.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/IntegerDivision.h"

using namespace llvm;

namespace weft::prepare {
namespace {

bool isWide(const Value *value) { return value->getType()->isIntegerTy(128); }

struct Halves {
  Value *low;
  Value *high;
};

class WideSplitter {
public:
  explicit WideSplitter(LLVMContext &context) : builder(context) {}

  /// The wide instructions stay, but without users unless one of those could not be rewritten.
  void run(Function &kernel) {
    SmallVector<Instruction *> order;
    for (BasicBlock *block : ReversePostOrderTraversal<Function *>(&kernel))
      for (Instruction &instruction : *block)
        if (isWide(&instruction) || any_of(instruction.operand_values(), isWide))
          order.push_back(&instruction);

    for (Instruction *instruction : order) {
      builder.SetInsertPoint(instruction);
      if (isWide(instruction))
        split[instruction] = computeWide(*instruction);
      else if (Value *narrow = computeNarrow(*instruction))
        instruction->replaceAllUsesWith(narrow);
    }
    for (Instruction *instruction : order)
      if (auto *phi = dyn_cast<PHINode>(instruction))
        for (auto [value, block] : zip(phi->incoming_values(), phi->blocks())) {
          cast<PHINode>(split[phi].low)->addIncoming(halves(value).low, block);
          cast<PHINode>(split[phi].high)->addIncoming(halves(value).high, block);
        }
  }

private:
  Value *zero() { return builder.getInt64(0); }

  Halves halves(Value *value) {
    if (auto found = split.find(value); found != split.end())
      return found->second;
    return {builder.CreateTrunc(value, builder.getInt64Ty()),
            builder.CreateTrunc(builder.CreateLShr(value, 64), builder.getInt64Ty())};
  }

  Halves select(Value *condition, Halves a, Halves b) {
    return {builder.CreateSelect(condition, a.low, b.low),
            builder.CreateSelect(condition, a.high, b.high)};
  }

  Value *compare(CmpInst::Predicate predicate, Halves a, Halves b) {
    Value *byLow = builder.CreateICmp(ICmpInst::getUnsignedPredicate(predicate), a.low, b.low);
    Value *byHigh = builder.CreateICmp(predicate, a.high, b.high);
    return builder.CreateSelect(builder.CreateICmpEQ(a.high, b.high), byLow, byHigh);
  }

  Halves addOrSubtract(Instruction::BinaryOps opcode, Halves a, Halves b) {
    Value *low = builder.CreateBinOp(opcode, a.low, b.low);
    Value *carry = opcode == Instruction::Add ? builder.CreateICmpULT(low, a.low)
                                              : builder.CreateICmpULT(a.low, b.low);
    Value *high = builder.CreateBinOp(opcode, a.high, b.high);
    return {low, builder.CreateBinOp(opcode, high, builder.CreateZExt(carry, low->getType()))};
  }

  Halves multiply(Halves a, Halves b) {
    auto bottom = [&](Value *x) { return builder.CreateAnd(x, UINT32_MAX); };
    auto top = [&](Value *x) { return builder.CreateLShr(x, 32); };
    auto multiplyAdd = [&](Value *x, Value *y, Value *sum) {
      return builder.CreateAdd(builder.CreateMul(x, y), sum);
    };
    Halves x = {bottom(a.low), top(a.low)};
    Halves y = {bottom(b.low), top(b.low)};
    Value *first = multiplyAdd(x.high, y.low, top(builder.CreateMul(x.low, y.low)));
    Value *second = multiplyAdd(x.low, y.high, bottom(first));
    Value *high = multiplyAdd(x.high, y.high, top(first));
    high = builder.CreateAdd(high, top(second));
    high = multiplyAdd(a.low, b.high, multiplyAdd(a.high, b.low, high));
    return {builder.CreateMul(a.low, b.low), high};
  }

  Halves shift(Instruction::BinaryOps opcode, Halves a, Value *amount) {
    Value *within = builder.CreateAnd(amount, 63);
    Value *crosses = builder.CreateIsNotNull(builder.CreateAnd(amount, 64));
    Value *funnel = builder.CreateIntrinsic(
        a.low->getType(), opcode == Instruction::Shl ? Intrinsic::fshl : Intrinsic::fshr,
        {a.high, a.low, within});
    if (opcode == Instruction::Shl) {
      Value *moved = builder.CreateShl(a.low, within);
      return select(crosses, {zero(), moved}, {moved, funnel});
    }
    Value *moved = builder.CreateBinOp(opcode, a.high, within);
    Value *fill = opcode == Instruction::AShr ? builder.CreateAShr(a.high, 63) : zero();
    return select(crosses, {moved, fill}, {funnel, moved});
  }

  Halves funnelShift(Intrinsic::ID id, Halves upper, Halves lower, Value *amount) {
    // The result lies in the upper three of the four words, or in the lower three.
    Value *crosses = builder.CreateIsNotNull(builder.CreateAnd(amount, 64));
    Value *isUpper = id == Intrinsic::fshr ? crosses : builder.CreateNot(crosses);
    Halves top = select(isUpper, upper, {lower.high, upper.low});
    Value *bottom = builder.CreateSelect(isUpper, lower.high, lower.low);
    return {builder.CreateIntrinsic(amount->getType(), id, {top.low, bottom, amount}),
            builder.CreateIntrinsic(amount->getType(), id, {top.high, top.low, amount})};
  }

  Halves computeBinary(Instruction::BinaryOps opcode, Halves a, Halves b) {
    if (Instruction::isShift(opcode))
      return shift(opcode, a, b.low);
    if (Instruction::isBitwiseLogicOp(opcode))
      return {builder.CreateBinOp(opcode, a.low, b.low),
              builder.CreateBinOp(opcode, a.high, b.high)};
    return opcode == Instruction::Mul ? multiply(a, b) : addOrSubtract(opcode, a, b);
  }

  /// The zeros of the half at which counting starts, and of the other if that one is all zeros.
  Halves countZeros(Intrinsic::ID id, Value *first, Value *second) {
    Value *inFirst = builder.CreateBinaryIntrinsic(id, first, builder.getFalse());
    Value *inSecond = builder.CreateBinaryIntrinsic(id, second, builder.getFalse());
    return {builder.CreateAdd(inFirst,
                              builder.CreateSelect(builder.CreateIsNull(first), inSecond, zero())),
            zero()};
  }

  std::optional<Halves> computeIntrinsic(IntrinsicInst &call) {
    Halves a = halves(call.getArgOperand(0));
    if (auto *extreme = dyn_cast<MinMaxIntrinsic>(&call)) {
      Halves b = halves(extreme->getRHS());
      return select(compare(extreme->getPredicate(), a, b), a, b);
    }
    switch (Intrinsic::ID id = call.getIntrinsicID()) {
    case Intrinsic::abs: {
      Halves negated = addOrSubtract(Instruction::Sub, {zero(), zero()}, a);
      return select(builder.CreateIsNeg(a.high), negated, a);
    }
    case Intrinsic::fshl:
    case Intrinsic::fshr:
      return funnelShift(id, a, halves(call.getArgOperand(1)), halves(call.getArgOperand(2)).low);
    case Intrinsic::bswap:
    case Intrinsic::bitreverse:
      return Halves{builder.CreateUnaryIntrinsic(id, a.high),
                    builder.CreateUnaryIntrinsic(id, a.low)};
    case Intrinsic::ctpop: {
      Value *inLow = builder.CreateUnaryIntrinsic(id, a.low);
      return Halves{builder.CreateAdd(inLow, builder.CreateUnaryIntrinsic(id, a.high)), zero()};
    }
    case Intrinsic::ctlz:
      return countZeros(id, a.high, a.low);
    case Intrinsic::cttz:
      return countZeros(id, a.low, a.high);
    default:
      return std::nullopt;
    }
  }

  Halves computeWide(Instruction &instruction) {
    auto operand = [&](unsigned index) { return halves(instruction.getOperand(index)); };
    if (auto *binary = dyn_cast<BinaryOperator>(&instruction))
      return computeBinary(binary->getOpcode(), operand(0), operand(1));
    if (isa<ZExtInst, SExtInst>(instruction)) {
      bool isSigned = isa<SExtInst>(instruction);
      Value *low = builder.CreateIntCast(instruction.getOperand(0), builder.getInt64Ty(), isSigned);
      return {low, isSigned ? builder.CreateAShr(low, 63) : zero()};
    }
    if (isa<PHINode>(instruction))
      return {builder.CreatePHI(builder.getInt64Ty(), 2),
              builder.CreatePHI(builder.getInt64Ty(), 2)};
    if (isa<SelectInst>(instruction))
      return select(instruction.getOperand(0), operand(1), operand(2));
    if (isa<FreezeInst>(instruction))
      return operand(0);
    if (isa<IntrinsicInst>(instruction) && isWide(instruction.getOperand(0)))
      if (std::optional<Halves> result = computeIntrinsic(cast<IntrinsicInst>(instruction)))
        return *result;
    builder.SetInsertPoint(instruction.getNextNode());
    return halves(&instruction);
  }

  Value *computeNarrow(Instruction &instruction) {
    if (isa<TruncInst>(instruction))
      return builder.CreateTrunc(halves(instruction.getOperand(0)).low, instruction.getType());
    if (auto *test = dyn_cast<ICmpInst>(&instruction))
      return compare(test->getPredicate(), halves(test->getOperand(0)),
                     halves(test->getOperand(1)));
    return nullptr;
  }

  IRBuilder<> builder;
  DenseMap<Value *, Halves> split;
};

/// Converts the leading 64 bits, of which the last stands for all that are dropped.
Value *convertToFloat(IRBuilder<> &builder, Value *wide, Type *type, bool isSigned) {
  Type *word = builder.getInt64Ty();
  Value *size =
      isSigned ? builder.CreateBinaryIntrinsic(Intrinsic::abs, wide, builder.getFalse()) : wide;
  Value *high = builder.CreateTrunc(builder.CreateLShr(size, 64), word);
  Value *dropped =
      builder.CreateSub(builder.getInt64(64),
                        builder.CreateBinaryIntrinsic(Intrinsic::ctlz, high, builder.getFalse()));
  Value *shift = builder.CreateZExt(dropped, wide->getType());
  Value *leading = builder.CreateLShr(size, shift);
  Value *isInexact = builder.CreateICmpNE(builder.CreateShl(leading, shift), size);
  leading = builder.CreateTrunc(leading, word);
  Value *rounded =
      builder.CreateUIToFP(builder.CreateOr(leading, builder.CreateZExt(isInexact, word)), type);
  constexpr uint64_t bias = 127, fractionBits = 23;
  Value *exponent =
      builder.CreateTrunc(builder.CreateAdd(dropped, builder.getInt64(bias)), builder.getInt32Ty());
  Value *scale =
      builder.CreateBitCast(builder.CreateShl(exponent, fractionBits), builder.getFloatTy());
  Value *result = builder.CreateFMul(rounded, builder.CreateFPCast(scale, type));
  if (!isSigned)
    return result;
  Value *negated = builder.CreateFNeg(result);
  return builder.CreateSelect(builder.CreateIsNeg(wide), negated, result);
}

/// Each half has no more significant bits than the number, so all the steps are exact.
Value *convertFromFloat(IRBuilder<> &builder, Value *real, Type *type, bool isSigned) {
  real = builder.CreateFPExt(real, builder.getDoubleTy());
  auto number = [&](double value) { return ConstantFP::get(real->getType(), value); };
  Value *size = isSigned ? builder.CreateUnaryIntrinsic(Intrinsic::fabs, real) : real;
  Value *high =
      builder.CreateFPToUI(builder.CreateFMul(size, number(0x1p-64)), builder.getInt64Ty());
  Value *rest =
      builder.CreateFMA(builder.CreateUIToFP(high, real->getType()), number(-0x1p64), size);
  Value *low = builder.CreateZExt(builder.CreateFPToUI(rest, high->getType()), type);
  Value *result = builder.CreateOr(builder.CreateShl(builder.CreateZExt(high, type), 64), low);
  if (!isSigned)
    return result;
  Value *negated = builder.CreateNeg(result);
  return builder.CreateSelect(builder.CreateFCmpOLT(real, number(0)), negated, result);
}

} // namespace

void splitWideIntegers(Function &kernel) {
  for (CastInst *conversion : instructionsOf<CastInst>(kernel)) {
    IRBuilder<> builder(conversion);
    Value *source = conversion->getOperand(0);
    Type *type = conversion->getType();
    bool isSigned = isa<SIToFPInst, FPToSIInst>(conversion);
    if (isa<SIToFPInst, UIToFPInst>(conversion) && isWide(source))
      replaceInstruction(*conversion, convertToFloat(builder, source, type, isSigned));
    else if (isa<FPToSIInst, FPToUIInst>(conversion) && isWide(conversion))
      replaceInstruction(*conversion, convertFromFloat(builder, source, type, isSigned));
  }
  for (BinaryOperator *division : instructionsOf<BinaryOperator>(kernel)) {
    if (!isWide(division) || !division->isIntDivRem())
      continue;
    if (is_contained({Instruction::UDiv, Instruction::SDiv}, division->getOpcode()))
      expandDivision(division);
    else
      expandRemainder(division);
  }
  WideSplitter(kernel.getContext()).run(kernel);
}

} // namespace weft::prepare
