//===- Exchanges.cpp - Warp operations whose members may be elsewhere -----===//
//
// A warp operation acts on the lanes that run that one instruction together. So lanes that come
// from different places call one routine, which waits for the members and then makes the operation.
// That is slow, and so it is done only if a member is missing:
//
//   if (members & ~activemask()) { a = routine(x); b = routine(a); } else { a = op(x); b = op(a); }
//
//===----------------------------------------------------------------------===//

#include "Lower/Expansion.h"
#include "Lower/Lower.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/ValueMapper.h"

using namespace llvm;

namespace weft::sass {
namespace {

using Op = llvm::Instruction;

constexpr StringLiteral amongSuffix = "_among";
/// Operations share one test if no more instructions than this lie between them.
constexpr unsigned maxGap = 24;

/// Null unless it is an `_among` builtin.
Value *membersOf(Op &instruction) {
  auto *call = dyn_cast<CallInst>(&instruction);
  return call && call->getCalledFunction()->getName().ends_with(amongSuffix)
             ? call->getArgOperand(call->arg_size() - 1)
             : nullptr;
}

Value *callPlain(IRBuilder<> &builder, const Function &among, ArrayRef<Value *> operands) {
  return callBuiltin(builder, among.getName().drop_back(amongSuffix.size()), among.getReturnType(),
                     operands.drop_back());
}

/// It takes the builtin's operands as words.
Function *getRoutine(Function &among, SmallVectorImpl<Function *> &routines) {
  std::string name = (among.getName() + ".routine").str();
  if (Function *known = among.getParent()->getFunction(name))
    return known;
  IRBuilder<> builder(among.getContext());
  SmallVector<Type *> types(among.arg_size(), builder.getInt32Ty());
  Function *routine = Function::Create(FunctionType::get(among.getReturnType(), types, false),
                                       GlobalValue::ExternalLinkage, name, among.getParent());
  builder.SetInsertPoint(BasicBlock::Create(among.getContext(), "entry", routine));
  SmallVector<Value *> operands;
  for (auto [word, parameter] : zip_equal(routine->args(), among.args()))
    operands.push_back(parameter.getType()->isIntegerTy(1) ? builder.CreateIsNotNull(&word)
                                                           : &word);
  callBuiltin(builder, "__weft_join_lanes", builder.getVoidTy(), operands.back());
  Value *result = callPlain(builder, among, operands);
  builder.CreateRet(result->getType()->isVoidTy() ? nullptr : result);
  return routines.emplace_back(routine);
}

/// The last operation that can share the test before `first`.
Op *findEndOfRun(Op &first) {
  Op *last = &first;
  unsigned gap = 0;
  for (Op *next = first.getNextNode(); !next->isTerminator() && gap++ < maxGap;
       next = next->getNextNode()) {
    if (membersOf(*next) == membersOf(first))
      std::tie(last, gap) = std::pair(next, 0);
    else if (isa<CallInst>(next) && !cast<CallInst>(next)->doesNotAccessMemory())
      break;
  }
  return last;
}

void replace(Op &old, Value *replacement) {
  old.replaceAllUsesWith(replacement);
  old.eraseFromParent();
}

void testAndCall(Op &first, SmallVectorImpl<Function *> &routines) {
  auto run = to_vector(make_pointer_range(
      make_range(first.getIterator(), std::next(findEndOfRun(first)->getIterator()))));
  IRBuilder<> builder(&first);
  Value *present = callBuiltin(builder, "__weft_ballot", builder.getInt32Ty(), builder.getTrue());
  Value *missing = builder.CreateAnd(builder.CreateNot(present), membersOf(first));
  Op *slowEnd = nullptr, *fastEnd = nullptr;
  SplitBlockAndInsertIfThenElse(builder.CreateIsNotNull(missing), first.getIterator(), &slowEnd,
                                &fastEnd,
                                MDBuilder(first.getContext()).createUnlikelyBranchWeights());
  BasicBlock *join = first.getParent(), *fast = fastEnd->getParent();
  ValueToValueMapTy copies;
  for (Op *instruction : run) {
    Op *copy = instruction->clone();
    copy->insertBefore(slowEnd->getIterator());
    RemapInstruction(copy, copies, RF_NoModuleLevelChanges | RF_IgnoreMissingLocals);
    copies[instruction] = copy;
    instruction->moveBefore(fastEnd->getIterator());
  }
  for (Op *instruction : run) {
    auto *copy = cast<Op>(copies[instruction]);
    if (instruction->isUsedOutsideOfBlock(fast)) {
      PHINode *result = PHINode::Create(instruction->getType(), 2, "", join->begin());
      instruction->replaceUsesOutsideBlock(result, fast);
      result->addIncoming(instruction, fast);
      result->addIncoming(copy, slowEnd->getParent());
    }
    if (!membersOf(*instruction))
      continue;
    Function &among = *cast<CallInst>(instruction)->getCalledFunction();
    builder.SetInsertPoint(copy);
    auto words = map_to_vector(cast<CallInst>(copy)->args(), [&](Value *operand) {
      return builder.CreateZExt(operand, builder.getInt32Ty());
    });
    replace(*copy, builder.CreateCall(getRoutine(among, routines), words));
    builder.SetInsertPoint(instruction);
    replace(*instruction,
            callPlain(builder, among, to_vector_of<Value *>(cast<CallInst>(instruction)->args())));
  }
}

} // namespace

SmallVector<Function *> expandExchanges(Function &kernel) {
  SmallVector<Function *> routines;
  SmallVector<WeakVH> operations;
  for (Op &instruction : make_filter_range(instructions(kernel), membersOf))
    operations.emplace_back(&instruction);
  for (Value *operation : operations)
    if (operation)
      testAndCall(*cast<Op>(operation), routines);
  return routines;
}

} // namespace weft::sass
