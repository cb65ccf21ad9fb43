//===- AwaitLanes.cpp - Find where the lanes of a warp have to wait for each other -===//
//
// For a GPU whose threads run independently, and come together again wherever their paths meet. An
// exchange (a barrier, or a warp operation with members) then needs no waiting, unless lanes may
// come to it apart. That starts in a loop that waits for another thread, and so has to yield; or at
// a branch after which some lanes come to an exchange, while the others come to a different one, or
// to the same one on another trip of a loop, or store and then end.
//
// Lanes that wait or yield are no longer waited for where paths meet, so every exchange from there
// on has to wait too.
//
//===----------------------------------------------------------------------===//

#include "Builtins.h"
#include "Passes.h"
#include "ResumableRegion.h"
#include "Simplifier.h"
#include "Variance.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/PostDominators.h"
#include "llvm/Analysis/ScalarEvolution.h"

#include <set>

using namespace llvm;

namespace weft::prepare {
namespace {

/// Where lanes first stop after a branch.
struct Stop {
  /// An exchange, or the return.
  const Instruction *at;
  /// The outermost loop around it that has begun another trip since the branch.
  const Loop *repeated;

  bool operator==(const Stop &) const = default;
};

/// Different operations that each wait for the whole warp cannot meet, and on NVIDIA's GPUs are
/// undefined. Such code usually means the lanes that are there, so nothing should wait.
bool exclude(const Stop &first, const Stop &second) {
  return namesWholeWarp(*first.at) && namesWholeWarp(*second.at) &&
         calleeName(*first.at) != calleeName(*second.at);
}

class PartingFinder {
public:
  PartingFinder(Function &function, const Assumptions &assumptions,
                FunctionAnalysisManager &analyses)
      : function(function), loops(analyses.getResult<LoopAnalysis>(function)),
        postDominators(analyses.getResult<PostDominatorTreeAnalysis>(function)),
        variance(function, Among::Warp, assumptions,
                 analyses.getResult<DominatorTreeAnalysis>(function), loops) {}

  /// Adds the blocks after each branch at which lanes part to `apart`. If they may then come to
  /// different barriers, the blocks go to `atDifferentBarriers` as well.
  void find(SmallVector<BasicBlock *> &apart,
            SmallVector<BasicBlock *> &atDifferentBarriers) const {
    for (BasicBlock &block : function) {
      if (succ_size(&block) != 2 || !variance.splits(&block))
        continue;
      for (unsigned edge : {0, 1}) {
        SmallVector<Stop> barriers = findRivals(&block, edge, Among::Block);
        if (!barriers.empty() || !findRivals(&block, edge, Among::Warp).empty())
          append_range(apart, successors(&block));
        if (any_of(barriers, [](const Stop &stop) { return isBlockBarrier(*stop.at); }))
          append_range(atDifferentBarriers, successors(&block));
      }
    }
  }

private:
  /// Where the other lanes may stop while those that take this edge wait at an exchange.
  SmallVector<Stop> findRivals(BasicBlock *branch, unsigned edge, Among among) const {
    SmallVector<Stop> own = findStops(branch, edge, among, /*passesJoin=*/false);
    erase_if(own, [](const Stop &stop) { return isa<ReturnInst>(stop.at); });
    if (own.empty())
      return {};
    return filter_to_vector(
        findStops(branch, 1 - edge, among, /*passesJoin=*/true), [&](const Stop &other) {
          return any_of(own,
                        [&](const Stop &stop) { return stop != other && !exclude(stop, other); });
        });
  }

  /// Lanes that come to a barrier cannot be members of a warp operation before it, and those that
  /// end with no store need not be waited for.
  SmallVector<Stop> findStops(BasicBlock *branch, unsigned edge, Among among,
                              bool passesJoin) const {
    const BasicBlock *join = postDominators[branch]->getIDom()->getBlock();
    using State = std::tuple<const BasicBlock *, const Loop *, bool>;
    std::set<State> seen;
    SmallVector<State> pending = {{branch->getTerminator()->getSuccessor(edge), nullptr, false}};
    SmallVector<Stop> stops;
    while (!pending.empty()) {
      auto [block, repeated, hasStored] = pending.pop_back_val();
      if ((block == join && !passesJoin) || !seen.emplace(block, repeated, hasStored).second)
        continue;
      if (const Loop *loop = loops.getLoopFor(block); loops.isLoopHeader(block) &&
                                                      loop->contains(branch) &&
                                                      (!repeated || loop->contains(repeated)))
        repeated = loop;
      auto end = find_if(*block, [&](const Instruction &instruction) {
        hasStored |= isa<StoreInst, AtomicRMWInst, AtomicCmpXchgInst>(instruction) ||
                     isCallOfFunction(instruction);
        return isExchange(instruction, among) || isBlockBarrier(instruction) ||
               isa<ReturnInst>(instruction);
      });
      if (end == block->end())
        for (const BasicBlock *next : successors(block))
          pending.emplace_back(next, repeated, hasStored);
      else if (isa<ReturnInst>(*end) ? hasStored : isExchange(*end, among))
        stops.push_back({&*end, repeated && repeated->contains(block) ? repeated : nullptr});
    }
    return stops;
  }

  Function &function;
  const LoopInfo &loops;
  const PostDominatorTree &postDominators;
  const Variance variance;
};

/// Whether it calls a function that reads what another thread may be about to change.
bool callsWatcher(Instruction &instruction) {
  return isCallOfFunction(instruction) &&
         reaches(*cast<CallInst>(instruction).getCalledFunction(), [](const Instruction &each) {
           return isa<FenceInst>(each) ||
                  ((each.isAtomic() || each.isVolatile()) && !each.use_empty());
         });
}

/// Returns the blocks that may yield.
SmallVector<BasicBlock *> addYields(Function &function, Simplifier &simplifier) {
  SmallSetVector<BasicBlock *, 4> headers;
  for (Loop *loop : findWaitingLoops(function, simplifier))
    headers.insert(loop->getHeader());
  SmallVector<BasicBlock *> yielding = filter_to_vector(
      make_pointer_range(function), [](BasicBlock *block) { return any_of(*block, callsWatcher); });
  FunctionAnalysisManager &analyses = simplifier.freshAnalyses();
  for (BasicBlock *block : yielding)
    for (Loop *loop = analyses.getResult<LoopAnalysis>(function).getLoopFor(block); loop;
         loop = loop->getParentLoop())
      if (isa<SCEVCouldNotCompute>(analyses.getResult<ScalarEvolutionAnalysis>(function)
                                       .getSymbolicMaxBackedgeTakenCount(loop)))
        headers.insert(loop->getHeader());

  for (BasicBlock *header : headers) {
    IRBuilder<> builder(header, header->getFirstInsertionPt());
    emitBuiltin(builder, "yield", builder.getVoidTy());
    yielding.push_back(header);
  }
  return yielding;
}

/// Whether every lane of the warp has to run this very call.
bool needsWholeWarp(const CallInst &call) {
  return isBlockBarrier(call) ||
         (isWarpOperation(call) && !getMembers(call) && calleeName(call) != "__weft_ballot");
}

void makeBarrierWait(CallInst &barrier) {
  IRBuilder<> builder(&barrier);
  bool counts = !barrier.getType()->isVoidTy();
  SmallVector<Value *> operands = {builder.getInt32(UINT32_MAX)};
  if (counts)
    operands.insert(operands.begin(), barrier.getArgOperand(0));
  Value *waiting = emitBuiltin(builder, counts ? "barrier_count_among" : "barrier_among",
                               barrier.getType(), operands);
  cast<CallInst>(waiting)->setConvergent();
  replaceInstruction(barrier, waiting);
}

void addWaits(BasicBlock &block, bool barriersDiffer) {
  bool isWhole = false;
  for (Instruction &instruction : make_early_inc_range(block)) {
    auto *call = dyn_cast<CallInst>(&instruction);
    if (!call)
      continue;
    if (barriersDiffer && isBlockBarrier(*call)) {
      makeBarrierWait(*call);
      isWhole = false;
    } else if (needsWholeWarp(*call)) {
      IRBuilder<> builder(call);
      if (!std::exchange(isWhole, true))
        cast<CallInst>(emitBuiltin(builder, "join_warp", builder.getVoidTy()))->setConvergent();
    } else if (isCallOfFunction(*call)) {
      isWhole = false;
    } else if (isWhole || !waitsForLanes(call)) {
      dropMembers(*call);
    }
  }
}

} // namespace

void awaitLanes(Function &function, const Assumptions &assumptions, Simplifier &simplifier) {
  SmallVector<BasicBlock *> partings = addYields(function, simplifier);
  if (none_of(instructions(function), [](const Instruction &instruction) {
        return isWarpOperation(instruction) || isBlockBarrier(instruction);
      }))
    return;

  SmallVector<BasicBlock *> beforeBarriers;
  PartingFinder(function, assumptions, simplifier.freshAnalyses()).find(partings, beforeBarriers);
  auto anywhere = [](BasicBlock *) { return true; };
  BlockSet apart = reachableFrom(partings, anywhere),
           atDifferentBarriers = reachableFrom(beforeBarriers, anywhere);
  for (BasicBlock &block : function)
    if (apart.contains(&block))
      addWaits(block, atDifferentBarriers.contains(&block));
  for (CallInst *call : instructionsOf<CallInst>(function))
    if (!apart.contains(call->getParent()))
      dropMembers(*call);
}

} // namespace weft::prepare
