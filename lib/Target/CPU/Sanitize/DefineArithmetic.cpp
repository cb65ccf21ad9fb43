//===- DefineArithmetic.cpp - Compute as the CPU back end does ------------===//
//
// A division must not trap, and `half` and `bfloat` must not need the compiler's support library.
//
//===----------------------------------------------------------------------===//

#include "../Arithmetic.h"
#include "Steps.h"

#include "weft/Prepare/Reduce.h"

#include "mlir/IR/BuiltinTypes.h"

using namespace llvm;

namespace weft::cpu::sanitize {
namespace {

bool isNarrow(const Value *value) { return value->getType()->is16bitFPTy(); }

bool computesWithNarrowFloats(const Instruction &instruction) {
  return isa<BinaryOperator, UnaryOperator, FCmpInst, CastInst, IntrinsicInst>(instruction) &&
         !isa<BitCastInst>(instruction) &&
         (isNarrow(&instruction) || any_of(instruction.operand_values(), isNarrow));
}

class Widener {
public:
  explicit Widener(VectorBuilder &builder) : b(builder) {}

  Value *compute(Instruction &narrow) {
    // Unlike the other operations, a fused multiply and add could round twice in `float`.
    auto *call = dyn_cast<IntrinsicInst>(&narrow);
    Type *wide = call || isa<SIToFPInst, UIToFPInst>(narrow) ? b.getDoubleTy() : b.getFloatTy();
    SmallVector<Value *> operands;
    for (Value *operand : call ? call->args() : narrow.operands())
      operands.push_back(isNarrow(operand) ? b.CreateFPExt(extend(operand), wide) : operand);

    Type *type = isNarrow(&narrow) ? wide : narrow.getType();
    Value *result = nullptr;
    if (call && call->getIntrinsicID() == Intrinsic::fma)
      result = addToOdd(b.CreateFMul(operands[0], operands[1]), operands[2]);
    else if (call)
      result = b.CreateIntrinsic(type, call->getIntrinsicID(), operands);
    else if (isa<FPExtInst, FPTruncInst>(narrow))
      result = isNarrow(&narrow) ? operands[0] : b.CreateFPExt(operands[0], type);
    else if (auto *cast = dyn_cast<CastInst>(&narrow))
      result = b.CreateCast(cast->getOpcode(), operands[0], type);
    else if (auto *compare = dyn_cast<FCmpInst>(&narrow))
      result = b.CreateFCmp(compare->getPredicate(), operands[0], operands[1]);
    else
      result = b.CreateNAryOp(narrow.getOpcode(), operands);
    if (!isNarrow(&narrow))
      return result;
    return b.CreateBitCast(roundToFloatType(b, result, elementOf(&narrow)), narrow.getType());
  }

private:
  /// A sum of doubles whose last bit is set if it is inexact, so that it can be rounded again.
  Value *addToOdd(Value *x, Value *y) {
    Value *sum = b.CreateFAdd(x, y), *fromY = b.CreateFSub(sum, x);
    Value *lost = b.CreateFAdd(b.CreateFSub(x, b.CreateFSub(sum, fromY)), b.CreateFSub(y, fromY));
    Value *bits = b.CreateBitCast(sum, b.getInt64Ty());
    Value *roundedOut = b.CreateLShr(b.CreateXor(bits, b.CreateBitCast(lost, b.getInt64Ty())), 63);
    Value *odd = b.CreateBitCast(b.CreateOr(b.CreateSub(bits, roundedOut), 1), b.getDoubleTy());
    return b.CreateSelect(b.CreateFCmpONE(lost, ConstantFP::get(b.getDoubleTy(), 0)), odd, sum);
  }

  mlir::Type elementOf(const Value *value) {
    if (value->getType()->isHalfTy())
      return mlir::Float16Type::get(&types);
    return mlir::BFloat16Type::get(&types);
  }

  Value *extend(Value *value) {
    return extendNarrowFloat(b, b.CreateBitCast(value, b.getInt16Ty()), elementOf(value));
  }

  VectorBuilder &b;
  mlir::MLIRContext types{mlir::MLIRContext::Threading::DISABLED};
};

} // namespace

void defineArithmetic(Function &function, VectorBuilder &builder) {
  auto snapshot = [&] { return to_vector(make_pointer_range(instructions(function))); };
  for (Instruction *instruction : snapshot())
    if (auto *update = dyn_cast<AtomicRMWInst>(instruction); update && isNarrow(update))
      expandToSwapLoop(*update);

  Widener widener(builder);
  for (Instruction *instruction : snapshot()) {
    builder.SetInsertPoint(instruction);
    if (instruction->isIntDivRem())
      instruction->replaceAllUsesWith(
          divide(builder, cast<BinaryOperator>(instruction)->getOpcode(),
                 instruction->getOperand(0), instruction->getOperand(1)));
    else if (computesWithNarrowFloats(*instruction))
      instruction->replaceAllUsesWith(widener.compute(*instruction));
    else
      continue;
    instruction->eraseFromParent();
  }
}

} // namespace weft::cpu::sanitize
