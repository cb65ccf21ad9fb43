//===- WidenOddIntegers.cpp - Compute integers such as i24 in the next usual width -===//
//
// Bit-fields and small structs give widths that no back end has. Each operation on them is first
// done wide, between casts; then each pair of a truncation and an extension becomes arithmetic.
// A width between 64 and 128 bits becomes 128.
//
//===----------------------------------------------------------------------===//

#include "Passes.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace weft::prepare {
namespace {

IntegerType *usualType(Type *type) {
  unsigned bits = type->getIntegerBitWidth();
  return IntegerType::get(type->getContext(), bits == 1 ? 1 : std::max(8U, bit_ceil(bits)));
}

bool isOdd(const Value *value) {
  return value->getType()->isIntegerTy() && usualType(value->getType()) != value->getType();
}

/// Extends `odd`, which is a constant or a truncation if its definition could be rewritten.
Value *widen(IRBuilder<> &builder, Value *odd, bool isSigned) {
  if (!isOdd(odd))
    return odd;
  IntegerType *type = usualType(odd->getType());
  auto *truncation = dyn_cast<TruncInst>(odd);
  if (!truncation)
    return builder.CreateIntCast(odd, type, isSigned);
  Value *wide = truncation->getOperand(0);
  unsigned bits = odd->getType()->getIntegerBitWidth();
  unsigned spareBits = type->getBitWidth() - bits;
  return isSigned ? builder.CreateAShr(builder.CreateShl(wide, spareBits), spareBits)
                  : builder.CreateAnd(wide, APInt::getLowBitsSet(type->getBitWidth(), bits));
}

/// Returns the result in the usual width, or null if the operation is not known.
Value *computeWide(IRBuilder<> &builder, Instruction &instruction) {
  Type *type = isOdd(&instruction) ? usualType(instruction.getType()) : instruction.getType();
  auto operand = [&](unsigned index, bool isSigned) {
    return widen(builder, instruction.getOperand(index), isSigned);
  };
  unsigned opcode = instruction.getOpcode();
  if (auto *binary = dyn_cast<BinaryOperator>(&instruction)) {
    bool isSigned = is_contained({Instruction::SDiv, Instruction::SRem, Instruction::AShr}, opcode);
    Value *left = operand(0, isSigned);
    return builder.CreateBinOp(binary->getOpcode(), left,
                               operand(1, isSigned && !binary->isShift()));
  }
  if (auto *compare = dyn_cast<ICmpInst>(&instruction)) {
    Value *left = operand(0, compare->isSigned());
    return builder.CreateICmp(compare->getPredicate(), left, operand(1, compare->isSigned()));
  }
  if (auto *extreme = dyn_cast<MinMaxIntrinsic>(&instruction)) {
    Value *left = operand(0, extreme->isSigned());
    return builder.CreateBinaryIntrinsic(extreme->getIntrinsicID(), left,
                                         operand(1, extreme->isSigned()));
  }
  if (auto *select = dyn_cast<SelectInst>(&instruction)) {
    Value *ifTrue = operand(1, false);
    return builder.CreateSelect(select->getCondition(), ifTrue, operand(2, false));
  }
  if (isa<FreezeInst>(instruction))
    return operand(0, false);
  if (isa<TruncInst, ZExtInst, SExtInst>(instruction))
    return builder.CreateIntCast(operand(0, isa<SExtInst>(instruction)), type,
                                 isa<SExtInst>(instruction));
  if (auto *cast = dyn_cast<CastInst>(&instruction); cast && !isa<BitCastInst>(cast))
    return builder.CreateCast(cast->getOpcode(), operand(0, isa<SIToFPInst>(cast)), type);
  if (auto *call = dyn_cast<IntrinsicInst>(&instruction)) {
    Intrinsic::ID id = call->getIntrinsicID();
    unsigned spareBits = type->getScalarSizeInBits() - call->getType()->getScalarSizeInBits();
    if (id == Intrinsic::abs)
      return builder.CreateBinaryIntrinsic(id, operand(0, true), builder.getFalse());
    if (id == Intrinsic::ctpop)
      return builder.CreateUnaryIntrinsic(id, operand(0, false));
    if (id == Intrinsic::bswap || id == Intrinsic::bitreverse)
      return builder.CreateLShr(builder.CreateUnaryIntrinsic(id, operand(0, false)), spareBits);
  }
  return nullptr;
}

} // namespace

void widenOddIntegers(Function &kernel) {
  SmallVector<Instruction *> order;
  for (BasicBlock *block : ReversePostOrderTraversal<Function *>(&kernel))
    for (Instruction &instruction : *block)
      if (isOdd(&instruction) || any_of(instruction.operand_values(), isOdd))
        order.push_back(&instruction);

  SmallVector<std::pair<PHINode *, PHINode *>> phis;
  for (Instruction *instruction : order) {
    IRBuilder<> builder(instruction);
    if (auto *phi = dyn_cast<PHINode>(instruction)) {
      PHINode *wide = builder.CreatePHI(usualType(phi->getType()), phi->getNumIncomingValues());
      phis.emplace_back(phi, wide);
      builder.SetInsertPoint(phi->getParent()->getFirstInsertionPt());
      phi->replaceAllUsesWith(builder.CreateTrunc(wide, phi->getType()));
    } else if (Value *wide = computeWide(builder, *instruction)) {
      replaceInstruction(*instruction, isOdd(instruction)
                                           ? builder.CreateTrunc(wide, instruction->getType())
                                           : wide);
    }
  }
  for (auto [phi, wide] : phis) {
    for (auto [value, block] : zip(phi->incoming_values(), phi->blocks())) {
      IRBuilder<> builder(block->getTerminator());
      int earlier = wide->getBasicBlockIndex(block);
      wide->addIncoming(
          earlier < 0 ? widen(builder, value, false) : wide->getIncomingValue(earlier), block);
    }
    phi->eraseFromParent();
  }
}

} // namespace weft::prepare
