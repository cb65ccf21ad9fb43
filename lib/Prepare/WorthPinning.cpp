//===- WorthPinning.cpp - Find the integers whose values would pay to know -===//
//
// Those are the ones in a divisor, and in a trip count that is the same for every thread, such as
// a filter's radius. An element count, as in `i < n` or a grid-stride loop, is neither.
// In a loop nest that stores, strides count too: they prove its trips independent.
//
//===----------------------------------------------------------------------===//

#include "Passes.h"
#include "Simplifier.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsNVPTX.h"

using namespace llvm;

namespace weft::prepare {
namespace {

bool isBlockShape(const Instruction &instruction) {
  const auto *call = dyn_cast<IntrinsicInst>(&instruction);
  return call &&
         is_contained({Intrinsic::nvvm_read_ptx_sreg_ntid_x, Intrinsic::nvvm_read_ptx_sreg_ntid_y,
                       Intrinsic::nvvm_read_ptx_sreg_ntid_z},
                      call->getIntrinsicID());
}

/// Marks the arguments that `values` are computed from, if knowing those makes them constant.
void markSources(ArrayRef<Value *> values, KernelSignature &signature) {
  SetVector<Value *> sources(values.begin(), values.end());
  for (size_t i = 0; i < sources.size(); ++i) {
    if (!sources[i]->getType()->isIntegerTy())
      return;
    auto *instruction = dyn_cast<Instruction>(sources[i]);
    if (!instruction || isBlockShape(*instruction))
      continue;
    if (isa<MinMaxIntrinsic>(instruction))
      sources.insert_range(cast<CallInst>(instruction)->args());
    else if (isa<BinaryOperator, CastInst, ICmpInst, SelectInst, PHINode>(instruction))
      sources.insert_range(instruction->operand_values());
    else
      return;
  }
  for (Value *source : sources)
    if (auto *argument = dyn_cast<Argument>(source))
      signature.slots[argument->getArgNo()].worthPinning = true;
}

/// What decides how often a loop runs. SCEV sees that `row` cancels in `row - r ... row + r`.
SmallVector<Value *> tripCountInputs(Loop &loop, ScalarEvolution &evolution) {
  if (!loop.isLoopExiting(loop.getHeader()))
    return {};
  Value *condition = cast<BranchInst>(loop.getHeader()->getTerminator())->getCondition();
  auto *test = dyn_cast<ICmpInst>(condition);
  if (!test)
    return {condition};
  const auto *distance = dyn_cast<SCEVAddRecExpr>(evolution.getMinusSCEV(
      evolution.getSCEV(test->getOperand(0)), evolution.getSCEV(test->getOperand(1))));
  if (!distance)
    return {condition};
  SmallVector<Value *> inputs;
  SCEVExprContains(distance, [&](const SCEV *term) {
    if (const auto *unknown = dyn_cast<SCEVUnknown>(term))
      inputs.push_back(unknown->getValue());
    return false;
  });
  return inputs;
}

/// Whether the loop walks two dimensions by dividing its counter.
bool dividesCounter(const Loop &loop) {
  return any_of(loop.getHeader()->phis(), [](const PHINode &counter) {
    return any_of(counter.users(), [&](const User *user) {
      return cast<Instruction>(user)->isIntDivRem() && user->getOperand(0) == &counter;
    });
  });
}

void markStrides(const Loop &loop, KernelSignature &signature) {
  SmallVector<Instruction *> body;
  for (BasicBlock *block : loop.blocks())
    append_range(body, make_pointer_range(*block));
  auto cooperates = [](Instruction *instruction) {
    auto *call = dyn_cast<CallInst>(instruction);
    return call && call->isConvergent();
  };
  bool isFlat = dividesCounter(loop);
  if ((loop.isInnermost() && !isFlat) || none_of(body, IsaPred<StoreInst>) ||
      any_of(body, cooperates))
    return;
  for (Instruction *instruction : body)
    if (instruction->getOpcode() == Instruction::Mul ||
        (isFlat && isa<ICmpInst>(instruction) && instruction->getParent() == loop.getHeader()))
      for (Value *operand : instruction->operands())
        markSources(operand, signature);
}

} // namespace

void markSlotsWorthPinning(Function &prepared, KernelSignature &signature, Simplifier &simplifier) {
  for (Instruction &instruction : instructions(prepared))
    if (instruction.isIntDivRem())
      markSources(instruction.getOperand(1), signature);

  FunctionAnalysisManager &analyses = simplifier.freshAnalyses();
  auto &evolution = analyses.getResult<ScalarEvolutionAnalysis>(prepared);
  for (Loop *loop : analyses.getResult<LoopAnalysis>(prepared).getLoopsInPreorder()) {
    markSources(tripCountInputs(*loop, evolution), signature);
    if (loop->isOutermost())
      markStrides(*loop, signature);
  }
}

} // namespace weft::prepare
