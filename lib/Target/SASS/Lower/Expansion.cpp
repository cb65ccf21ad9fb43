//===- Expansion.cpp - Write the sequences that stand in for missing instructions -===//

#include "Lower/Expansion.h"

#include "Lower/Lower.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace weft::sass {

void expandEach(Function &kernel,
                function_ref<Value *(IRBuilder<> &, llvm::Instruction &)> expand) {
  for (llvm::Instruction *instruction : snapshot(kernel)) {
    IRBuilder<> builder(instruction);
    if (Value *replacement = expand(builder, *instruction)) {
      instruction->replaceAllUsesWith(replacement);
      instruction->eraseFromParent();
    }
  }
}

Lanes machine(StringRef mnemonic, ArrayRef<Lanes> operands, Type *result) {
  Lanes first = operands.front();
  SmallVector<Value *> values;
  SmallVector<Type *> types;
  for (Lanes operand : operands) {
    values.push_back(operand.value);
    types.push_back(operand.type());
  }
  FunctionCallee callee = first.builder->GetInsertBlock()->getModule()->getOrInsertFunction(
      (instructionPrefix + mnemonic).str(),
      FunctionType::get(result ? result : first.type(), types, /*isVarArg=*/false));
  auto *declaration = cast<Function>(callee.getCallee());
  declaration->setDoesNotAccessMemory();
  declaration->setDoesNotThrow();
  declaration->setWillReturn();
  declaration->setSpeculatable();
  return first.with(first.builder->CreateCall(callee, values));
}

Value *callBuiltin(IRBuilder<> &builder, StringRef name, Type *result, ArrayRef<Value *> operands) {
  auto types = map_to_vector(operands, [](Value *operand) { return operand->getType(); });
  CallInst *call = builder.CreateCall(builder.GetInsertBlock()->getModule()->getOrInsertFunction(
                                          name, FunctionType::get(result, types, false)),
                                      operands);
  call->setConvergent();
  return call;
}

Lanes unlessRare(Lanes usual, Lanes rare, function_ref<Lanes()> compute) {
  IRBuilderBase &builder = *usual.builder;
  llvm::Instruction *next = &*builder.GetInsertPoint();
  BasicBlock *before = next->getParent();
  llvm::Instruction *rareEnd =
      SplitBlockAndInsertIfThen(rare.value, next->getIterator(), /*Unreachable=*/false,
                                MDBuilder(builder.getContext()).createUnlikelyBranchWeights());
  builder.SetInsertPoint(rareEnd);
  Value *computed = compute().value;
  builder.SetInsertPoint(next);
  PHINode *result = builder.CreatePHI(usual.type(), 2);
  result->addIncoming(usual.value, before);
  result->addIncoming(computed, rareEnd->getParent());
  return usual.with(result);
}

} // namespace weft::sass
