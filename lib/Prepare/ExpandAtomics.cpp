//===- ExpandAtomics.cpp - Reduce atomics to the ones that every back end has -===//
//
// What stays is add, sub, and, or, xor, xchg, min, max, umin and umax on i32 and i64, fadd on half,
// float and double, and cmpxchg on i32 and i64. The rest become those, mostly as a loop around a
// compare-and-swap of the enclosing word.
//
//===----------------------------------------------------------------------===//

#include "Passes.h"

#include "weft/Prepare/Reduce.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/Transforms/Utils/LowerAtomic.h"

using namespace llvm;

namespace weft::prepare {
namespace {

bool isWord(const Type *type) { return type->isIntegerTy(32) || type->isIntegerTy(64); }

bool isNative(const AtomicRMWInst &update) {
  Type *type = update.getType();
  if (update.getOperation() == AtomicRMWInst::FAdd)
    return type->isHalfTy() || type->isFloatTy() || type->isDoubleTy();
  return isWord(type) && is_contained({AtomicRMWInst::Add, AtomicRMWInst::Sub, AtomicRMWInst::And,
                                       AtomicRMWInst::Or, AtomicRMWInst::Xor, AtomicRMWInst::Xchg,
                                       AtomicRMWInst::Min, AtomicRMWInst::Max, AtomicRMWInst::UMin,
                                       AtomicRMWInst::UMax},
                                      update.getOperation());
}

IntegerType *bitsOf(Type *type, const Instruction &context) {
  return IntegerType::get(type->getContext(), context.getDataLayout().getTypeSizeInBits(type));
}

/// Replaces the `type` at `address` by `update` of it, atomically, and returns the old value.
/// Leaves the builder after the loop.
Value *emitSwapLoop(IRBuilder<> &builder, Value *address, Type *type, AtomicOrdering ordering,
                    SyncScope::ID scope, function_ref<Value *(Value *)> update) {
  Instruction &at = *builder.GetInsertPoint();
  IntegerType *bitsType = bitsOf(type, at);
  IntegerType *wordType = isWord(bitsType) ? bitsType : builder.getInt32Ty();
  Align alignment(wordType->getBitWidth() / 8);
  Value *shift = ConstantInt::get(wordType, 0);
  if (wordType != bitsType) {
    Value *within = builder.CreateAnd(builder.CreatePtrToInt(address, builder.getInt64Ty()), 3);
    address = builder.CreatePtrAdd(address, builder.CreateNeg(within));
    shift = builder.CreateShl(builder.CreateTrunc(within, wordType), 3);
  }
  LoadInst *first = builder.CreateAlignedLoad(wordType, address, alignment);
  first->setAtomic(AtomicOrdering::Monotonic, scope);

  BasicBlock *before = at.getParent();
  BasicBlock *loop = before->splitBasicBlock(&at, "atomic.retry");
  BasicBlock *after = loop->splitBasicBlock(&at, "atomic.end");
  loop->getTerminator()->eraseFromParent();
  builder.SetInsertPoint(loop);
  PHINode *word = builder.CreatePHI(wordType, 2, "word");
  Value *oldBits = builder.CreateTrunc(builder.CreateLShr(word, shift), bitsType);
  Value *old = builder.CreateBitOrPointerCast(oldBits, type);
  Value *newWord = builder.CreateBitOrPointerCast(update(old), bitsType);
  if (wordType != bitsType) {
    Value *flipped = builder.CreateZExt(builder.CreateXor(oldBits, newWord), wordType);
    newWord = builder.CreateXor(word, builder.CreateShl(flipped, shift));
  }
  Value *swap =
      builder.CreateAtomicCmpXchg(address, word, newWord, alignment, ordering,
                                  AtomicCmpXchgInst::getStrongestFailureOrdering(ordering), scope);
  word->addIncoming(first, before);
  word->addIncoming(builder.CreateExtractValue(swap, 0), loop);
  builder.CreateCondBr(builder.CreateExtractValue(swap, 1), after, loop);
  builder.SetInsertPoint(&at);
  return old;
}

void expand(AtomicRMWInst &update) {
  IRBuilder<> builder(&update);
  Type *type = update.getType();
  Value *operand = update.getValOperand();
  if (update.getOperation() == AtomicRMWInst::FSub) {
    operand = builder.CreateFNeg(operand);
    update.setOperation(AtomicRMWInst::FAdd);
    update.setOperand(1, operand);
  }
  IntegerType *bitsType = bitsOf(type, update);
  if (isNative(update) || bitsType->getBitWidth() > 64)
    return;
  if (update.getOperation() == AtomicRMWInst::Xchg && isWord(bitsType)) {
    Value *old =
        builder.CreateAtomicRMW(AtomicRMWInst::Xchg, update.getPointerOperand(),
                                builder.CreateBitOrPointerCast(operand, bitsType),
                                update.getAlign(), update.getOrdering(), update.getSyncScopeID());
    replaceInstruction(update, builder.CreateBitOrPointerCast(old, type));
    return;
  }
  expandToSwapLoop(update);
}

void expand(AtomicCmpXchgInst &swap) {
  Value *expected = swap.getCompareOperand();
  Type *type = expected->getType();
  IntegerType *bitsType = bitsOf(type, swap);
  if (isWord(type) || bitsType->getBitWidth() > 64)
    return;
  IRBuilder<> builder(&swap);
  Value *old = nullptr;
  if (type->isPointerTy()) {
    Value *wordSwap = builder.CreateAtomicCmpXchg(
        swap.getPointerOperand(), builder.CreatePtrToInt(expected, bitsType),
        builder.CreatePtrToInt(swap.getNewValOperand(), bitsType), swap.getAlign(),
        swap.getSuccessOrdering(), swap.getFailureOrdering(), swap.getSyncScopeID());
    old = builder.CreateIntToPtr(builder.CreateExtractValue(wordSwap, 0), type);
  } else {
    old = emitSwapLoop(builder, swap.getPointerOperand(), type, swap.getMergedOrdering(),
                       swap.getSyncScopeID(), [&](Value *found) {
                         return builder.CreateSelect(builder.CreateICmpEQ(found, expected),
                                                     swap.getNewValOperand(), found);
                       });
  }
  Value *result = builder.CreateInsertValue(PoisonValue::get(swap.getType()), old, 0);
  replaceInstruction(swap,
                     builder.CreateInsertValue(result, builder.CreateICmpEQ(old, expected), 1));
}

} // namespace

void expandAtomics(Function &kernel) {
  for (AtomicRMWInst *update : instructionsOf<AtomicRMWInst>(kernel))
    expand(*update);
  for (AtomicCmpXchgInst *swap : instructionsOf<AtomicCmpXchgInst>(kernel))
    expand(*swap);
}

} // namespace weft::prepare

void weft::expandToSwapLoop(AtomicRMWInst &update) {
  IRBuilder<> builder(&update);
  auto apply = [&](Value *old) {
    return buildAtomicRMWValue(update.getOperation(), builder, old, update.getValOperand());
  };
  prepare::replaceInstruction(update, prepare::emitSwapLoop(builder, update.getPointerOperand(),
                                                            update.getType(), update.getOrdering(),
                                                            update.getSyncScopeID(), apply));
}
