//===- ResumableRegion.cpp - Code in which a thread can pause -------------===//
//
// Threads in lockstep meet only where the control flow joins. So, following ElTantawy and Aamodt
// ("MIMD synchronization on SIMT architectures", MICRO 2016), a region in which they must meet
// elsewhere becomes a loop in which each thread has a place:
//
//   place = start
//   do
//     goto place                      // the region's entry, or where the thread paused
//     ...  place = k; goto turn       // instead of going on from a pause
//     ...  place = exit; goto turn    // instead of leaving the region
//   turn: while (place is not an exit)
//
//===----------------------------------------------------------------------===//

#include "ResumableRegion.h"

#include "Builtins.h"
#include "Passes.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Transforms/Utils/ControlFlowUtils.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace weft::prepare {
namespace {

class TurnLoop {
public:
  explicit TurnLoop(Region region)
      : region(std::move(region)), kernel(*this->region.entry->getParent()),
        builder(kernel.getContext()), place(addLocal(kernel, builder.getInt32Ty(), "place")) {}

  void build(ArrayRef<BasicBlock *> pauses, StayRule stays) {
    SmallVector<BasicBlock *> blocks =
        filter_to_vector(make_pointer_range(kernel),
                         [&](BasicBlock *block) { return region.blocks.contains(block); });
    SmallVector<Instruction *> jumps =
        map_to_vector(pauses, [](BasicBlock *block) { return block->getTerminator(); });
    // The entry's instructions move on, so that the edges into it lead to the new loop.
    BasicBlock *start = region.entry->splitBasicBlock(region.entry->begin(), "start");
    replace(blocks, region.entry, start);
    region.blocks.insert(start);
    resume = region.entry->splitBasicBlock(region.entry->begin(), "resume");
    turn = newBlock("turn");
    builder.SetInsertPoint(region.entry->getTerminator());
    builder.CreateStore(builder.getInt32(0), place);

    // Places are numbered: the start, then pauses and exits.
    targets.push_back(start);
    for (Instruction *jump : jumps)
      yieldAt(*jump, 0);
    unsigned firstExit = targets.size();
    for (BasicBlock *block : blocks)
      for (auto [index, successor] : enumerate(to_vector(successors(block))))
        if (!region.continuesInto(successor))
          yieldAt(*block->getTerminator(), index);

    emitResume(firstExit, stays);
    emitTurn(firstExit);
  }

private:
  BasicBlock *newBlock(const Twine &name) {
    return BasicBlock::Create(kernel.getContext(), name, &kernel);
  }

  Value *loadPlace() { return builder.CreateLoad(builder.getInt32Ty(), place); }

  void yieldAt(Instruction &branch, unsigned successor) {
    BasicBlock *target = branch.getSuccessor(successor);
    if (!is_contained(targets, target))
      targets.push_back(target);
    builder.SetInsertPoint(newBlock("yield"));
    builder.SetCurrentDebugLocation(branch.getDebugLoc());
    builder.CreateStore(builder.getInt32(find(targets, target) - targets.begin()), place);
    builder.CreateBr(turn);
    branch.setSuccessor(successor, builder.GetInsertBlock());
    region.blocks.insert(builder.GetInsertBlock());
  }

  void emitJump(Value *to, unsigned begin, unsigned end) {
    SwitchInst *jump = builder.CreateSwitch(to, targets[begin]);
    for (unsigned index = begin + 1; index < end; ++index)
      jump->addCase(builder.getInt32(index), targets[index]);
  }

  void emitResume(unsigned firstExit, StayRule stays) {
    resume->getTerminator()->eraseFromParent();
    builder.SetInsertPoint(resume);
    Value *current = loadPlace();
    if (Value *sitsOut = stays ? stays(builder, current, firstExit) : nullptr) {
      BasicBlock *proceed = newBlock("proceed");
      builder.CreateCondBr(sitsOut, turn, proceed);
      builder.SetInsertPoint(proceed);
    }
    emitJump(current, 0, firstExit);
  }

  void emitTurn(unsigned firstExit) {
    builder.SetInsertPoint(turn);
    if (firstExit == targets.size()) {
      builder.CreateBr(resume);
      return;
    }
    Value *current = loadPlace();
    BasicBlock *leave = newBlock("leave");
    builder.CreateCondBr(builder.CreateICmpULT(current, builder.getInt32(firstExit)), resume,
                         leave);
    builder.SetInsertPoint(leave);
    emitJump(current, firstExit, targets.size());
  }

  Region region;
  Function &kernel;
  IRBuilder<> builder;
  AllocaInst *place;
  BasicBlock *resume = nullptr;
  BasicBlock *turn = nullptr;
  /// Where each place continues.
  SmallVector<BasicBlock *> targets;
};

/// The calls become jumps to one copy, which returns to the caller that a variable names.
void joinCallsOfOneCallee(Region &region, ArrayRef<CallInst *> calls,
                          SmallVectorImpl<BasicBlock *> &callers) {
  Function &kernel = *region.entry->getParent();
  IRBuilder<> builder(BasicBlock::Create(kernel.getContext(), "joint", &kernel));
  BasicBlock *joint = builder.GetInsertBlock();
  region.blocks.insert(joint);
  auto *copy = cast<CallInst>(calls.front()->clone());
  builder.SetCurrentDebugLocation(copy->getDebugLoc());
  SmallVector<AllocaInst *> operands;
  for (Use &operand : copy->args()) {
    operands.push_back(addLocal(kernel, operand->getType(), "operand"));
    operand.set(builder.CreateLoad(operand->getType(), operands.back()));
  }
  builder.Insert(copy);
  Type *type = copy->getType();
  AllocaInst *result = type->isVoidTy() ? nullptr : addLocal(kernel, type, "result");
  if (result)
    builder.CreateStore(copy, result);
  AllocaInst *caller = addLocal(kernel, builder.getInt32Ty(), "caller");
  SwitchInst *back = builder.CreateSwitch(builder.CreateLoad(builder.getInt32Ty(), caller), joint);

  for (auto [index, call] : enumerate(calls)) {
    callers.push_back(region.splitBefore(*call));
    builder.SetInsertPoint(callers.back()->getTerminator());
    for (auto [operand, variable] : zip(call->args(), operands))
      builder.CreateStore(operand, variable);
    builder.CreateStore(builder.getInt32(index), caller);
    callers.back()->getTerminator()->setSuccessor(0, joint);
    if (index == 0)
      back->setDefaultDest(call->getParent());
    else
      back->addCase(builder.getInt32(index), call->getParent());
    builder.SetInsertPoint(call);
    if (result)
      call->replaceAllUsesWith(builder.CreateLoad(type, result));
    call->eraseFromParent();
  }
}

} // namespace

BlockSet reachableFrom(ArrayRef<BasicBlock *> starts, function_ref<bool(BasicBlock *)> mayEnter) {
  SetVector<BasicBlock *> reached(starts.begin(), starts.end());
  for (size_t i = 0; i < reached.size(); ++i)
    reached.insert_range(make_filter_range(successors(reached[i]), mayEnter));
  return {reached.begin(), reached.end()};
}

void isolateBarriers(Function &kernel) {
  for (AllocaInst *local : instructionsOf<AllocaInst>(kernel))
    if (local->isStaticAlloca())
      local->moveBefore(kernel.getEntryBlock().begin());
  for (Instruction *instruction : instructionsOf(kernel)) {
    if (isBlockBarrier(*instruction) || isa<ReturnInst>(instruction))
      instruction->getParent()->splitBasicBlock(instruction);
    if (isBlockBarrier(*instruction))
      instruction->getParent()->splitBasicBlock(instruction->getNextNode());
  }
  // The entry block belongs to no region, so that it can hold the variables.
  BasicBlock &entry = kernel.getEntryBlock();
  entry.splitBasicBlock(entry.getTerminator());
}

// Unlike LLVM's reg2mem, this adds no blocks. Edges out of a region keep their meaning, since a
// phi's variable is written before the branch and read only by the phi's own block.
void demoteValuesAcrossBlocks(Function &kernel) {
  for (PHINode *phi : instructionsOf<PHINode>(kernel))
    DemotePHIToStack(phi);
  for (Instruction *instruction : instructionsOf(kernel))
    if (!instruction->getParent()->isEntryBlock() &&
        instruction->isUsedOutsideOfBlock(instruction->getParent()))
      DemoteRegToStack(*instruction);
}

void leaveThroughHub(const SetVector<BasicBlock *> &piece, BasicBlock *first) {
  // The hub tests for its targets in the order in which it is given them.
  SmallVector<BasicBlock *> blocks = to_vector(piece);
  std::ranges::partition(blocks,
                         [&](BasicBlock *block) { return is_contained(successors(block), first); });
  ControlFlowHub hub;
  for (BasicBlock *block : blocks) {
    std::array<BasicBlock *, 2> exits = {};
    for (auto [exit, next] : zip(exits, successors(block)))
      exit = piece.contains(next) ? nullptr : next;
    if (exits[0] || exits[1])
      hub.addBranch(block, exits[0], exits[1]);
  }
  SmallVector<BasicBlock *> guards;
  hub.finalize(/*DTU=*/nullptr, guards, "piece");
}

BasicBlock *Region::splitBefore(Instruction &instruction) {
  BasicBlock *before = instruction.getParent();
  blocks.insert(before->splitBasicBlock(&instruction));
  return before;
}

SmallVector<BasicBlock *> joinCalls(Region &region, ArrayRef<CallInst *> calls) {
  MapVector<Value *, SmallVector<CallInst *>> byCallee;
  for (CallInst *call : calls)
    byCallee[call->getCalledOperand()].push_back(call);
  SmallVector<BasicBlock *> callers;
  for (const auto &[callee, alike] : byCallee)
    joinCallsOfOneCallee(region, alike, callers);
  return callers;
}

void makeResumable(Region region, ArrayRef<BasicBlock *> pauses, StayRule stays) {
  TurnLoop(std::move(region)).build(pauses, stays);
}

} // namespace weft::prepare
