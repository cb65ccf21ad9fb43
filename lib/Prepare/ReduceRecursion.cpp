//===- ReduceRecursion.cpp - Leave only functions that call themselves ----===//
//
// Functions that call each other are merged into one, and calls in tail position become jumps.
//
//===----------------------------------------------------------------------===//

#include "Builtins.h"
#include "Passes.h"
#include "Simplifier.h"

#include "weft/Support/SourceError.h"

#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/ADT/SCCIterator.h"
#include "llvm/Analysis/CallGraph.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/Transforms/Scalar/TailRecursionElimination.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/LowerSwitch.h"

using namespace llvm;

namespace weft::prepare {
namespace {

using Cycle = SmallVector<Function *>;

/// Makes the copy of each struct passed by value explicit, so that it is part of the frame.
void copyByValueParameters(Function &function) {
  IRBuilder<> builder(&function.getEntryBlock().front());
  for (Argument &parameter : function.args()) {
    if (!parameter.hasByValAttr())
      continue;
    AllocaInst *copy = builder.CreateAlloca(parameter.getParamByValType());
    Align alignment = parameter.getParamAlign().valueOrOne();
    copy->setAlignment(std::max(copy->getAlign(), alignment));
    parameter.replaceAllUsesWith(copy);
    builder.CreateMemCpy(copy, alignment, &parameter, alignment,
                         *copy->getAllocationSize(function.getDataLayout()));
    parameter.removeAttr(Attribute::ByVal);
    for (User *user : function.users())
      cast<CallInst>(user)->removeParamAttr(parameter.getArgNo(), Attribute::ByVal);
  }
}

/// Returns a function that takes an index into `cycle` and the parameters of all its members, and
/// returns a struct of their results. Every call to a member goes to it instead.
Function *mergeCycle(const Cycle &cycle) {
  LLVMContext &context = cycle.front()->getContext();
  IRBuilder<> builder(context);
  SmallVector<Type *> parameters = {builder.getInt32Ty()};
  SmallVector<Type *> results;
  SmallVector<unsigned> firstParameter;
  for (Function *member : cycle) {
    firstParameter.push_back(parameters.size());
    append_range(parameters, member->getFunctionType()->params());
    Type *result = member->getReturnType();
    results.push_back(result->isVoidTy() ? StructType::get(context) : result);
  }
  auto *resultType = StructType::get(context, results);
  Function *merged = Function::Create(
      FunctionType::get(resultType, parameters, false), GlobalValue::ExternalLinkage,
      cycle.front()->getName() + ".cycle", cycle.front()->getParent());
  if (DISubprogram *original = cycle.front()->getSubprogram()) {
    merged->setSubprogram(MDNode::replaceWithDistinct(original->clone()));
    builder.SetCurrentDebugLocation(DILocation::get(context, 0, 0, merged->getSubprogram()));
  }

  builder.SetInsertPoint(BasicBlock::Create(context, "entry", merged));
  SwitchInst *choice = builder.CreateSwitch(merged->getArg(0), builder.GetInsertBlock());
  for (auto [index, member] : enumerate(cycle)) {
    builder.SetInsertPoint(BasicBlock::Create(context, member->getName(), merged));
    if (index == 0)
      choice->setDefaultDest(builder.GetInsertBlock());
    else
      choice->addCase(builder.getInt32(index), builder.GetInsertBlock());
    SmallVector<Value *> arguments(make_pointer_range(merged->args()));
    CallInst *call = builder.CreateCall(
        member, ArrayRef(arguments).slice(firstParameter[index], member->arg_size()));
    Value *none = Constant::getNullValue(resultType);
    builder.CreateRet(call->getType()->isVoidTy() ? none
                                                  : builder.CreateInsertValue(none, call, index));
    InlineFunctionInfo info;
    InlineFunction(*call, info, /*MergeAttributes=*/false, nullptr, /*InsertLifetime=*/false);
  }

  for (auto [index, member] : enumerate(cycle))
    for (User *user : to_vector(member->users())) {
      auto *call = cast<CallInst>(user);
      builder.SetInsertPoint(call);
      SmallVector<Value *> arguments = map_to_vector(
          parameters, [](Type *type) -> Value * { return Constant::getNullValue(type); });
      arguments.front() = builder.getInt32(index);
      copy(call->args(), arguments.begin() + firstParameter[index]);
      Value *all = builder.CreateCall(merged, arguments);
      if (!call->use_empty())
        call->replaceAllUsesWith(builder.CreateExtractValue(all, index));
      call->eraseFromParent();
    }
  return merged;
}

/// Gives other callers an ordinary copy, whose variables stay in registers. Much recursion is only
/// possible, as when a list of shapes asks each through a virtual call, and then no stack is
/// touched.
void peelOutermostCall(Function &function) {
  constexpr unsigned mostInstructions = 1000;
  if (function.getInstructionCount() > mostInstructions)
    return;
  SmallVector<User *> calls(function.users());
  ValueToValueMapTy copies;
  Function *outermost = CloneFunction(&function, copies);
  for (User *user : calls)
    if (auto *call = cast<CallInst>(user); call->getFunction() != &function)
      call->setCalledFunction(outermost);
}

/// Threads at different depths reach the same instruction in different trips of the loop.
Error refuseSynchronization(CallGraphNode &recursive) {
  for (CallGraphNode *node : depth_first(&recursive))
    if (Function *function = node->getFunction())
      for (Instruction &instruction : instructions(*function))
        if (isBlockBarrier(instruction) || isWarpOperation(instruction))
          return errorAt(instruction,
                         "a barrier or warp operation in a recursive function is not supported");
  return Error::success();
}

} // namespace

SmallVector<CallInst *> callsToItself(Function &function) {
  return filter_to_vector(instructionsOf<CallInst>(function),
                          [&](CallInst *call) { return call->getCalledFunction() == &function; });
}

Error reduceRecursion(Module &module, Simplifier &simplifier) {
  SmallVector<Cycle> cycles;
  CallGraph graph(module);
  for (auto component = scc_begin(&graph); !component.isAtEnd(); ++component) {
    if (!component.hasCycle())
      continue;
    if (Error error = refuseSynchronization(*component->front()))
      return error;
    cycles.push_back(
        map_to_vector(*component, [](CallGraphNode *node) { return node->getFunction(); }));
  }

  for (const Cycle &cycle : cycles) {
    if (auto variadic = find_if(cycle, std::mem_fn(&Function::isVarArg)); variadic != cycle.end())
      return errorAt(**variadic, "a variadic device function is not supported");
    for (Function *member : cycle)
      copyByValueParameters(*member);
    Function *function = cycle.size() == 1 ? cycle.front() : mergeCycle(cycle);
    // What is promoted here needs no room in the frame.
    simplifier.tidy(*function);
    simplifier.run(*function, TailCallElimPass(/*UpdateFunctionEntryCount=*/false));
    simplifier.run(*function, LowerSwitchPass());
    if (isRecursive(*function))
      peelOutermostCall(*function);
  }
  return Error::success();
}

} // namespace weft::prepare
