//===- UnrollLoops.cpp - Fully unroll the constant loops that pay ---------===//
//
// Three kinds: loops whose unrolling lets a local array live in registers, short loops with small
// bodies, and ladders, whose counter halves or doubles. Other loops stay rolled, even under
// `#pragma unroll`, because the optimiser looks for them.
//
//===----------------------------------------------------------------------===//

#include "Passes.h"
#include "Simplifier.h"

#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/OptimizationRemarkEmitter.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/LoopUtils.h"
#include "llvm/Transforms/Utils/UnrollLoop.h"

using namespace llvm;

namespace weft::prepare {
namespace {

/// Limits on a loop's trips, and on its instructions once unrolled.
struct Budget {
  uint64_t trips;
  uint64_t instructions;
};
constexpr Budget smallLoop = {8, 320};
constexpr Budget ladder = {11, 2'000};
constexpr Budget localArrayLoop = {256, 20'000};
constexpr uint64_t maxKernelInstructions = 60'000;
constexpr uint64_t maxRegisterArrayBytes = 2048;

using LoopSet = SmallPtrSet<const Loop *, 8>;

class LoopChooser {
public:
  LoopChooser(Function &kernel, LoopInfo &loops, ScalarEvolution &evolution)
      : loops(loops), evolution(evolution) {
    for (AllocaInst *local : instructionsOf<AllocaInst>(kernel))
      chooseLoopsIndexing(*local);
  }

  /// How many copies of the header unroll `loop` fully, or 0 if it should stay.
  unsigned copiesFor(const Loop &loop) const {
    if (indexingLoops.contains(&loop))
      return fit(loop, evolution.getSmallConstantMaxTripCount(&loop), localArrayLoop);
    if (endsAtParameter(loop))
      return 0;
    unsigned copies = evolution.getSmallConstantTripCount(&loop);
    if (isLadder(loop))
      return fit(loop, copies, ladder);
    bool asksToStay = hasUnrollTransformation(&loop) == TM_SuppressedByUser;
    if (copies <= 2 || (loop.isInnermost() && !asksToStay))
      return fit(loop, copies, smallLoop);
    return 0;
  }

private:
  static unsigned fit(const Loop &loop, unsigned copies, Budget budget) {
    uint64_t size = 0;
    for (const BasicBlock *block : loop.blocks())
      size += block->size();
    // A loop that tests at the top runs its header once more than its body.
    uint64_t trips = copies - (copies != 0 && !loop.isRotatedForm());
    return trips <= budget.trips && (trips <= 1 || trips * size <= budget.instructions) ? copies
                                                                                        : 0;
  }

  /// Such a loop has no constant trip count. To find that out, LLVM would go through every
  /// condition that comes before the loop.
  bool endsAtParameter(const Loop &loop) const {
    auto *branch = dyn_cast<BranchInst>(loop.getHeader()->getTerminator());
    if (!branch || loop.getExitingBlock() != loop.getHeader())
      return false;
    auto *test = dyn_cast<ICmpInst>(branch->getCondition());
    auto *counter = test ? dyn_cast<PHINode>(test->getOperand(0)) : nullptr;
    if (!counter || counter->getParent() != loop.getHeader() || !isa<Argument>(test->getOperand(1)))
      return false;
    Value *start = counter->getIncomingValueForBlock(loop.getLoopPreheader());
    return !evolution.hasOperand(evolution.getSCEV(start), evolution.getSCEV(test->getOperand(1)));
  }

  bool isLadder(const Loop &loop) const {
    BasicBlock *exiting = loop.getExitingBlock();
    auto *branch = exiting ? dyn_cast<BranchInst>(exiting->getTerminator()) : nullptr;
    auto *test = branch ? dyn_cast<ICmpInst>(branch->getCondition()) : nullptr;
    return test && none_of(test->operands(), [&](Value *side) {
             return isa<SCEVAddRecExpr>(evolution.getSCEV(side));
           });
  }

  bool isBounded(const Loop &loop) const {
    unsigned copies = evolution.getSmallConstantMaxTripCount(&loop);
    return copies != 0 && copies <= localArrayLoop.trips + 1;
  }

  /// Finds loops whose unrolling makes `address` a constant offset from a local variable.
  bool resolve(Value *address, LoopSet &needed) const {
    SetVector<Value *> inputs;
    inputs.insert(address);
    for (size_t i = 0; i < inputs.size(); ++i) {
      if (isa<Constant, AllocaInst>(inputs[i]))
        continue;
      auto *instruction = dyn_cast<Instruction>(inputs[i]);
      if (!instruction)
        return false;
      if (auto *phi = dyn_cast<PHINode>(instruction); phi && phi->getNumIncomingValues() > 1) {
        const Loop *loop = loops.getLoopFor(phi->getParent());
        if (!loop || loop->getHeader() != phi->getParent())
          return false;
        needed.insert(loop);
        // The bound may become constant when an enclosing loop is unrolled.
        if (!isBounded(*loop)) {
          auto *test = dyn_cast<BranchInst>(loop->getHeader()->getTerminator());
          if (!test || !loop->isLoopExiting(loop->getHeader()) ||
              isa<SCEVConstant>(evolution.getSymbolicMaxBackedgeTakenCount(loop)))
            return false;
          inputs.insert(test->getCondition());
        }
      } else if (auto *load = dyn_cast<LoadInst>(instruction)) {
        auto *table = dyn_cast<GlobalVariable>(getUnderlyingObject(load->getPointerOperand()));
        if (!table || !table->isConstant() || !table->hasDefinitiveInitializer())
          return false;
      } else if (isa<CallInst>(instruction) && !isa<MinMaxIntrinsic>(instruction)) {
        return false;
      }
      inputs.insert_range(instruction->operand_values());
    }
    return true;
  }

  void chooseLoopsIndexing(AllocaInst &local) {
    const DataLayout &layout = local.getDataLayout();
    if (!local.isStaticAlloca() || *local.getAllocationSize(layout) > maxRegisterArrayBytes)
      return;
    LoopSet needed;
    SetVector<Value *> addresses;
    addresses.insert(&local);
    for (size_t i = 0; i < addresses.size(); ++i)
      for (User *user : addresses[i]->users()) {
        if (isa<GetElementPtrInst, PHINode, SelectInst, AddrSpaceCastInst>(user))
          addresses.insert(user);
        if (!isa<LoadInst, StoreInst, MemIntrinsic>(user))
          continue;
        LoopSet forAccess;
        if (resolve(addresses[i], forAccess))
          needed.insert_range(forAccess);
        else if (!isSelectable(local, *cast<Instruction>(user)))
          return; // The array stays in memory whatever is unrolled.
      }
    indexingLoops.insert_range(needed);
  }

  LoopInfo &loops;
  ScalarEvolution &evolution;
  LoopSet indexingLoops;
};

} // namespace

bool unrollLoops(Function &kernel, Simplifier &simplifier) {
  normalizeLoops(kernel, simplifier);
  FunctionAnalysisManager &analyses = simplifier.freshAnalyses();
  auto &loops = analyses.getResult<LoopAnalysis>(kernel);
  auto &evolution = analyses.getResult<ScalarEvolutionAnalysis>(kernel);
  OptimizationRemarkEmitter remarks(&kernel, nullptr);
  LoopChooser chooser(kernel, loops, evolution);

  // Inner loops first. An enclosing loop waits for the next round, when its size is known.
  LoopSet changed;
  bool unrolled = false;
  for (Loop *loop : to_vector(reverse(loops.getLoopsInPreorder()))) {
    Loop *parent = loop->getParentLoop();
    if (changed.contains(loop)) {
      changed.insert(parent);
      continue;
    }
    UnrollLoopOptions options{};
    options.Count = chooser.copiesFor(*loop);
    if (options.Count == 0 || kernel.getInstructionCount() > maxKernelInstructions)
      continue;
    LoopUnrollResult result = UnrollLoop(
        loop, options, &loops, &evolution, &analyses.getResult<DominatorTreeAnalysis>(kernel),
        &analyses.getResult<AssumptionAnalysis>(kernel),
        &analyses.getResult<TargetIRAnalysis>(kernel), &remarks, /*PreserveLCSSA=*/true);
    if (result != LoopUnrollResult::Unmodified) {
      unrolled = true;
      changed.insert(parent);
    }
  }
  return unrolled;
}

} // namespace weft::prepare
