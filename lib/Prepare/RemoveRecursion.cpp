//===- RemoveRecursion.cpp - Turn recursion into a loop over an explicit stack -===//
//
// `reduceRecursion` has left only functions that call themselves. Such a call becomes the push of a
// frame and a jump to the start, and a return jumps to the place that its frame names.
// Every jump goes through one dispatch block, so threads at different depths run side by side.
// A frame holds that place, the local variables and the values that live across a call.
//
//===----------------------------------------------------------------------===//

#include "Builtins.h"
#include "Passes.h"
#include "Simplifier.h"

#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/LowerSwitch.h"

using namespace llvm;

namespace weft::prepare {
namespace {

/// A stack has room for `minFrames` frames, and at least `minStackBytes`.
constexpr uint64_t minStackBytes = 4096;
constexpr uint64_t minFrames = 32;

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
      : function(function), builder(function.getContext()), calls(callsToItself(function)) {}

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

} // namespace

void removeRecursion(Module &module, Simplifier &simplifier) {
  for (Function &function : make_filter_range(module, isRecursive)) {
    StackMachine(function).build();
    simplifier.run(function, LowerSwitchPass());
  }
}

} // namespace weft::prepare
