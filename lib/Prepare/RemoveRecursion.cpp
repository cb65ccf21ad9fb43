//===- RemoveRecursion.cpp - Turn recursion into a loop over an explicit stack -===//
//
// Functions that call each other are first merged into one that calls itself. In that one, a call
// pushes a frame and jumps to the start, and a return jumps to the place that its frame names.
// Every jump goes through one dispatch block, so threads at different depths run side by side.
// A frame holds that place, the local variables and the values that live across a call.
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
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/LowerSwitch.h"

using namespace llvm;

namespace weft::prepare {
namespace {

/// A stack has room for `minFrames` frames, and at least `minStackBytes`.
constexpr uint64_t minStackBytes = 4096;
constexpr uint64_t minFrames = 32;

using Cycle = SmallVector<Function *>;

SmallVector<CallInst *> callsIn(Function &caller, ArrayRef<Function *> callees) {
  return filter_to_vector(instructionsOf<CallInst>(caller), [&](CallInst *call) {
    return is_contained(callees, call->getCalledFunction());
  });
}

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

bool isLiveInto(Instruction &value, ArrayRef<BasicBlock *> blocks) {
  SetVector<BasicBlock *> live;
  auto markLive = [&](BasicBlock *block) {
    if (block != value.getParent())
      live.insert(block);
  };
  for (Use &use : value.uses()) {
    auto *phi = dyn_cast<PHINode>(use.getUser());
    markLive(phi ? phi->getIncomingBlock(use) : cast<Instruction>(use.getUser())->getParent());
  }
  for (size_t next = 0; next < live.size();)
    for_each(predecessors(live[next++]), markLive);
  return any_of(blocks, [&](BasicBlock *block) { return live.contains(block); });
}

/// Rewrites a function whose only recursion is in calls to itself.
class StackMachine {
public:
  explicit StackMachine(Function &function)
      : function(function), builder(function.getContext()), calls(callsIn(function, &function)) {}

  void build() {
    SmallVector<ReturnInst *> returns = instructionsOf<ReturnInst>(function);
    start = &function.getEntryBlock();
    entry = BasicBlock::Create(function.getContext(), "entry", &function, start);
    builder.SetInsertPoint(entry);
    top = builder.CreateAlloca(builder.getInt32Ty(), nullptr, "top");
    place = builder.CreateAlloca(builder.getInt32Ty(), nullptr, "place");
    if (!function.getReturnType()->isVoidTy())
      result = builder.CreateAlloca(function.getReturnType(), nullptr, "result");
    builder.SetInsertPoint(builder.CreateBr(start));

    passParametersInVariables();
    splitAtCalls();
    for (Instruction *value : instructionsOf(function))
      if (value->getParent() != entry && !isa<AllocaInst>(value) && isLiveInto(*value, resumes))
        DemoteRegToStack(*value, /*VolatileLoads=*/false, start->begin());
    moveVariablesIntoFrame();

    emitDispatch();
    for (auto [index, call] : enumerate(calls))
      rewriteCall(*call, *resumes[index], firstResume + index);
    for (ReturnInst *end : returns)
      rewriteReturn(*end);
  }

private:
  static constexpr unsigned startPlace = 0, donePlace = 1, firstResume = 2;

  void passParametersInVariables() {
    for (Argument &parameter : function.args()) {
      // One that every call passes on unchanged needs no copy, and a pointer keeps its root.
      if (all_of(calls, [&](CallInst *call) {
            return call->getArgOperand(parameter.getArgNo()) == &parameter;
          }))
        continue;
      AllocaInst *variable = builder.CreateAlloca(parameter.getType());
      parameter.replaceAllUsesWith(
          new LoadInst(parameter.getType(), variable, parameter.getName(), start->begin()));
      builder.CreateStore(&parameter, variable);
      parameters.emplace_back(parameter.getArgNo(), variable);
    }
  }

  /// Ends a block at each call. The next one starts by reading the result.
  void splitAtCalls() {
    for (CallInst *call : calls) {
      BasicBlock *resume = call->getParent()->splitBasicBlock(call->getNextNode(), "resume");
      if (result)
        call->replaceAllUsesWith(new LoadInst(call->getType(), result, "", resume->begin()));
      resumes.push_back(resume);
    }
  }

  void moveVariablesIntoFrame() {
    SmallVector<std::pair<AllocaInst *, uint64_t>> offsets;
    Align alignment(4);
    frameBytes = 4; // The place to return to.
    for (AllocaInst *variable : instructionsOf<AllocaInst>(function)) {
      std::optional<TypeSize> sizeBytes = variable->getAllocationSize(function.getDataLayout());
      if (variable->getParent() == entry || !sizeBytes)
        continue;
      offsets.emplace_back(variable, alignTo(frameBytes, variable->getAlign()));
      frameBytes = offsets.back().second + *sizeBytes;
      alignment = std::max(alignment, variable->getAlign());
    }
    frameBytes = alignTo(frameBytes, alignment);
    stackBytes = std::max(minStackBytes, minFrames * frameBytes);
    stack = builder.CreateAlloca(ArrayType::get(builder.getInt32Ty(), stackBytes / 4), nullptr,
                                 "stack");
    stack->setAlignment(alignment);

    for (auto [variable, offsetBytes] : offsets) {
      for (Use &use : make_early_inc_range(variable->uses())) {
        auto *user = cast<Instruction>(use.getUser());
        auto *phi = dyn_cast<PHINode>(user);
        builder.SetInsertPoint(phi ? phi->getIncomingBlock(use)->getTerminator() : user);
        use = frameAddress(offsetBytes);
      }
      variable->eraseFromParent();
    }
  }

  Value *loadTop() { return builder.CreateLoad(builder.getInt32Ty(), top); }

  Value *frameAddress(uint64_t offsetBytes) {
    return builder.CreateInBoundsPtrAdd(
        stack, builder.CreateNSWAdd(loadTop(), builder.getInt32(offsetBytes)));
  }

  void jumpTo(Value *to) {
    builder.CreateStore(to, place);
    builder.CreateBr(dispatch);
  }

  /// Makes the frame at `newTop` current, and runs the function in it.
  void enter(Value *newTop, unsigned returnPlace) {
    builder.CreateStore(newTop, top);
    builder.CreateStore(builder.getInt32(returnPlace), frameAddress(0));
    jumpTo(builder.getInt32(startPlace));
  }

  void emitDispatch() {
    LLVMContext &context = function.getContext();
    dispatch = BasicBlock::Create(context, "dispatch", &function, start);
    BasicBlock *done = BasicBlock::Create(context, "done", &function);
    builder.SetCurrentDebugLocation({});
    builder.SetInsertPoint(done);
    builder.CreateRet(result ? builder.CreateLoad(function.getReturnType(), result) : nullptr);

    builder.SetInsertPoint(dispatch);
    SwitchInst *jump = builder.CreateSwitch(builder.CreateLoad(builder.getInt32Ty(), place), start);
    jump->addCase(builder.getInt32(donePlace), done);
    for (auto [index, resume] : enumerate(resumes))
      jump->addCase(builder.getInt32(firstResume + index), resume);

    entry->getTerminator()->eraseFromParent();
    builder.SetInsertPoint(entry);
    enter(builder.getInt32(0), donePlace);
  }

  void rewriteCall(CallInst &call, BasicBlock &resume, unsigned returnPlace) {
    builder.SetInsertPoint(&call);
    Value *newTop = builder.CreateNSWAdd(loadTop(), builder.getInt32(frameBytes));
    Value *overflows = builder.CreateICmpUGT(newTop, builder.getInt32(stackBytes - frameBytes));
    builder.SetInsertPoint(SplitBlockAndInsertIfThen(overflows, &call, /*Unreachable=*/false));
    emitTrap(builder);

    call.getParent()->getTerminator()->eraseFromParent();
    builder.SetInsertPoint(call.getParent());
    for (auto [index, variable] : parameters)
      builder.CreateStore(call.getArgOperand(index), variable);
    enter(newTop, returnPlace);
    call.eraseFromParent();

    builder.SetInsertPoint(&resume.front());
    builder.CreateStore(builder.CreateNSWSub(loadTop(), builder.getInt32(frameBytes)), top);
  }

  void rewriteReturn(ReturnInst &end) {
    builder.SetInsertPoint(&end);
    if (result)
      builder.CreateStore(end.getReturnValue(), result);
    jumpTo(builder.CreateLoad(builder.getInt32Ty(), frameAddress(0)));
    end.eraseFromParent();
  }

  Function &function;
  IRBuilder<> builder;
  SmallVector<CallInst *> calls;
  SmallVector<BasicBlock *> resumes;
  BasicBlock *entry = nullptr, *dispatch = nullptr, *start = nullptr;
  AllocaInst *stack = nullptr, *top = nullptr, *place = nullptr, *result = nullptr;
  SmallVector<std::pair<unsigned, AllocaInst *>> parameters;
  uint64_t frameBytes = 0, stackBytes = 0;
};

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

Error removeRecursion(Module &module, Simplifier &simplifier) {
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
    if (!callsIn(*function, function).empty()) {
      peelOutermostCall(*function);
      StackMachine(*function).build();
    }
    simplifier.run(*function, LowerSwitchPass());
  }
  return Error::success();
}

} // namespace weft::prepare
