//===- DefineBehavior.cpp - Give undefined behaviour the meaning it has on a GPU -===//
//
// CUDA code that works under nvcc passes unset values to shuffles, omits returns, shifts by the
// full width and converts floats that are out of range. LLVM would exploit each of these, the more
// so once a launch's values are folded in. This runs before any of its passes.
//
//===----------------------------------------------------------------------===//

#include "Passes.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace weft::prepare {
namespace {

/// Also how Clang's -ftrivial-auto-var-init marks its stores.
constexpr StringLiteral implicitZeroing = "auto-init";

void dropAttributes(Function &function) {
  for (Attribute::AttrKind kind : {Attribute::NoReturn, Attribute::OptimizeNone})
    function.removeFnAttr(kind);
  if (!isKernel(function))
    for (Argument &argument : function.args())
      argument.removeAttr(Attribute::NoAlias);
  for (CallInst *call : instructionsOf<CallInst>(function))
    call->removeFnAttr(Attribute::NoReturn);
}

/// Hints would keep dead values alive, and the end of a lifetime makes a variable undefined again.
void dropHints(Function &function) {
  for (IntrinsicInst *call : instructionsOf<IntrinsicInst>(function)) {
    switch (call->getIntrinsicID()) {
    case Intrinsic::expect:
    case Intrinsic::expect_with_probability:
    case Intrinsic::ptr_annotation:
    case Intrinsic::launder_invariant_group:
      replaceInstruction(*call, call->getArgOperand(0));
      break;
    case Intrinsic::is_constant:
      replaceInstruction(
          *call, ConstantInt::getBool(call->getType(), isa<ConstantData>(call->getArgOperand(0))));
      break;
    case Intrinsic::assume:
    case Intrinsic::lifetime_start:
    case Intrinsic::lifetime_end:
    case Intrinsic::prefetch:
    case Intrinsic::var_annotation:
      call->eraseFromParent();
      break;
    default:
      break;
    }
  }
}

/// A variable that is only ever a copy of a constant can be read from that constant instead.
bool isCopyOfConstant(AllocaInst &local) {
  return any_of(local.users(), [&](User *user) {
    auto *copy = dyn_cast<MemCpyInst>(user);
    auto *source = copy ? dyn_cast<GlobalVariable>(copy->getSource()) : nullptr;
    return source && source->isConstant() && source->hasPrivateLinkage() &&
           copy->getLengthInBytes() &&
           *copy->getLengthInBytes() == *local.getAllocationSize(local.getDataLayout());
  });
}

void zeroLocals(Function &function) {
  BasicBlock &entry = function.getEntryBlock();
  IRBuilder<> builder(&entry, entry.getFirstNonPHIOrDbgOrAlloca());
  for (AllocaInst *local : instructionsOf<AllocaInst>(function)) {
    if (!local->isStaticAlloca() || !local->comesBefore(&*builder.GetInsertPoint()) ||
        isCopyOfConstant(*local))
      continue;
    Type *type = local->getAllocatedType();
    if (type->isSingleValueType())
      builder.CreateAlignedStore(Constant::getNullValue(type), local, local->getAlign());
    else
      builder
          .CreateMemSet(local, builder.getInt8(0),
                        local->getAllocationSize(function.getDataLayout())->getFixedValue(),
                        local->getAlign())
          ->addAnnotationMetadata(implicitZeroing);
  }
}

void returnInsteadOfUnreachable(UnreachableInst &end) {
  IRBuilder<> builder(&end);
  Type *type = end.getFunction()->getReturnType();
  if (type->isVoidTy())
    builder.CreateRetVoid();
  else
    builder.CreateRet(Constant::getNullValue(type));
  end.eraseFromParent();
}

/// A GPU shifts every bit out when the amount is too large, as in `(1u << lanes) - 1`.
void clampShift(BinaryOperator &shift) {
  Type *type = shift.getType();
  Value *value = shift.getOperand(0);
  Value *amount = shift.getOperand(1);
  unsigned width = type->getScalarSizeInBits();
  if (auto *constant = dyn_cast<ConstantInt>(amount); constant && constant->getValue().ult(width))
    return;
  IRBuilder<> builder(&shift);
  Value *shiftedOut = shift.getOpcode() == Instruction::AShr ? builder.CreateAShr(value, width - 1)
                                                             : Constant::getNullValue(type);
  Value *inRange = builder.CreateICmpULT(amount, ConstantInt::get(type, width));
  replaceInstruction(shift,
                     builder.CreateSelect(inRange, builder.Insert(shift.clone()), shiftedOut));
}

/// nvcc saturates at 32 bits, and then truncates to a narrower type.
void saturateConversion(CastInst &conversion) {
  IRBuilder<> builder(&conversion);
  Type *type = conversion.getType();
  Value *saturated = builder.CreateIntrinsic(
      type->getWithNewBitWidth(std::max(32U, type->getScalarSizeInBits())),
      isa<FPToSIInst>(conversion) ? Intrinsic::fptosi_sat : Intrinsic::fptoui_sat,
      {conversion.getOperand(0)});
  saturated = overrideNanConversion(builder, conversion.getOperand(0), saturated);
  replaceInstruction(conversion, builder.CreateTrunc(saturated, type));
}

} // namespace

Value *overrideNanConversion(IRBuilderBase &builder, Value *real, Value *integer) {
  unsigned width = integer->getType()->getScalarSizeInBits();
  bool setsTopBit = width == 64 || (width < 64 && real->getType()->getScalarType()->isDoubleTy());
  if (!setsTopBit)
    return integer;
  return builder.CreateSelect(builder.CreateFCmpUNO(real, real),
                              ConstantInt::get(integer->getType(), APInt::getSignMask(width)),
                              integer);
}

void defineBehavior(Function &function) {
  dropAttributes(function);
  dropHints(function);
  zeroLocals(function);
  for (Instruction *instruction : instructionsOf(function)) {
    if (auto *end = dyn_cast<UnreachableInst>(instruction))
      returnInsteadOfUnreachable(*end);
    else if (instruction->isShift())
      clampShift(*cast<BinaryOperator>(instruction));
    else if (isa<FPToSIInst, FPToUIInst>(instruction))
      saturateConversion(*cast<CastInst>(instruction));
    else if (isa<FPMathOperator>(instruction) && instruction->getType()->isDoubleTy())
      instruction->setHasAllowReciprocal(false); // --use_fast_math approximates only floats.
  }
}

bool isImplicitZeroing(const Instruction &instruction) {
  const MDNode *annotations = instruction.getMetadata(LLVMContext::MD_annotation);
  return annotations && any_of(annotations->operands(), [](const MDOperand &annotation) {
           return annotation.equalsStr(implicitZeroing);
         });
}

void zeroUndefinedValues(Function &kernel) {
  for (Instruction *instruction : instructionsOf(kernel)) {
    for (Use &operand : instruction->operands())
      if (isa<UndefValue>(operand))
        operand = Constant::getNullValue(operand->getType());
    if (isa<FreezeInst>(instruction))
      replaceInstruction(*instruction, instruction->getOperand(0));
  }
}

} // namespace weft::prepare
