//===- LowerTileBarriers.cpp - Let a few warps meet while others do not ---===//
//
// A block has one barrier, which opens once every thread has reached any call of it or has ended.
// The barrier of a cooperative group of several warps becomes one of these:
//
// - If threads wait on memory, or tiles of several sizes go separate ways: a wait on a counter in
//   shared memory, which is slow where threads run in lockstep.
// - If some threads may be at the block's barriers meanwhile: `barrier_count(1)`. Those barriers
//   become `while (barrier_count(0) != 0) {}`.
// - Otherwise, the block's barrier.
//
//===----------------------------------------------------------------------===//

#include "Builtins.h"
#include "Passes.h"
#include "Simplifier.h"
#include "Variance.h"

#include "weft/Format/LaunchLimits.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/PostDominators.h"

using namespace llvm;

namespace weft::prepare {
namespace {

constexpr unsigned leastTileThreads = 64;

/// Puts a loop before `next`, which runs until `isOver` gives true.
void waitBefore(Instruction &next, function_ref<Value *(IRBuilder<> &)> isOver) {
  BasicBlock *wait = next.getParent()->splitBasicBlock(&next, "wait");
  BasicBlock *after = wait->splitBasicBlock(&next);
  wait->getTerminator()->eraseFromParent();
  IRBuilder<> builder(wait);
  builder.SetCurrentDebugLocation(next.getDebugLoc());
  builder.CreateCondBr(isOver(builder), after, wait);
}

Value *emitCount(IRBuilder<> &builder, bool isOfTile) {
  return emitBuiltin(builder, "barrier_count", builder.getInt32Ty(), builder.getInt1(isOfTile));
}

void outwaitTiles(CallInst &barrier) {
  waitBefore(barrier,
             [](IRBuilder<> &builder) { return builder.CreateIsNull(emitCount(builder, false)); });
  if (barrier.use_empty())
    barrier.eraseFromParent();
}

/// For each tile of any size, how many times its warps have arrived.
class Counters {
public:
  explicit Counters(Function &kernel) {
    IRBuilder<> builder(&*kernel.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
    auto *type = ArrayType::get(builder.getInt32Ty(), 2 * maxBlockThreads / leastTileThreads);
    words = new GlobalVariable(*kernel.getParent(), type, /*isConstant=*/false,
                               GlobalValue::InternalLinkage, UndefValue::get(type), "arrivals",
                               nullptr, GlobalValue::NotThreadLocal, sharedAddressSpace);
    words->setAlignment(Align(4));
    rank = builder.getInt32(0);
    threads = builder.getInt32(1);
    for (const ThreadAxis &axis : threadAxes) {
      Value *index = builder.CreateIntrinsic(axis.threadIdx, {});
      rank = builder.CreateAdd(builder.CreateMul(index, threads), rank);
      threads = builder.CreateMul(builder.CreateIntrinsic(axis.blockDim, {}), threads);
    }
    for (unsigned size = leastTileThreads; size <= maxBlockThreads; size *= 2)
      builder.CreateStore(builder.getInt32(0), counterOf(builder, builder.getInt32(size)));
    emitBlockBarrier(builder);
  }

  void meetBefore(CallInst &barrier) const {
    IRBuilder<> builder(&barrier);
    Value *size = barrier.getArgOperand(0), *counter = counterOf(builder, size);
    auto read = [&](IRBuilder<> &at) {
      return at.CreateLoad(at.getInt32Ty(), counter, /*isVolatile=*/true);
    };
    SyncScope::ID scope = barrier.getContext().getOrInsertSyncScopeID("block");
    Value *rest = builder.CreateSub(threads, builder.CreateAnd(rank, builder.CreateNeg(size)));
    Value *members = builder.CreateBinaryIntrinsic(Intrinsic::umin, size, rest);
    Value *warps = builder.CreateLShr(builder.CreateAdd(members, builder.getInt32(31)), 5);
    // The round cannot end before this warp has arrived.
    Value *round = builder.CreateUDiv(read(builder), warps);
    builder.CreateFence(AtomicOrdering::SequentiallyConsistent, scope);
    Value *lanes = emitBallot(builder, builder.getTrue(), builder.getInt32(UINT32_MAX));
    Value *leader = builder.CreateBinaryIntrinsic(Intrinsic::cttz, lanes, builder.getFalse());
    Value *isLeader = builder.CreateICmpEQ(emitLaneId(builder), leader);
    builder.CreateAtomicRMW(AtomicRMWInst::Add, counter,
                            builder.CreateZExt(isLeader, builder.getInt32Ty()), Align(4),
                            AtomicOrdering::Monotonic, scope);
    waitBefore(barrier, [&](IRBuilder<> &at) {
      return at.CreateICmpNE(at.CreateUDiv(read(at), warps), round);
    });
    IRBuilder<>(&barrier).CreateFence(AtomicOrdering::SequentiallyConsistent, scope);
  }

private:
  /// Tiles are numbered as the nodes of a binary heap.
  Value *counterOf(IRBuilder<> &builder, Value *size) const {
    Value *leaf = builder.CreateAdd(rank, builder.getInt32(maxBlockThreads));
    return builder.CreateGEP(builder.getInt32Ty(), words, builder.CreateUDiv(leaf, size));
  }

  GlobalVariable *words;
  Value *rank, *threads;
};

bool areReachedAlike(ArrayRef<CallInst *> barriers, const Assumptions &assumptions) {
  Function &kernel = *barriers.front()->getFunction();
  DominatorTree dominators(kernel);
  PostDominatorTree postDominators(kernel);
  LoopInfo loops(dominators);
  Variance variance(kernel, Among::Block, assumptions, dominators, loops);
  return none_of(barriers, [&](CallInst *barrier) {
    return variance.mayBeSkipped(*barrier->getParent(), postDominators);
  });
}

} // namespace

bool lowerTileBarriers(Function &kernel, const Assumptions &assumptions, Simplifier &simplifier) {
  SmallVector<CallInst *> ofTiles, ofBlock;
  for (CallInst *call : instructionsOf<CallInst>(kernel))
    if (isBlockBarrier(*call))
      (calleeName(*call) == tileBarrier ? ofTiles : ofBlock).push_back(call);
  if (ofTiles.empty())
    return false;

  bool areAlike = areReachedAlike(ofTiles, assumptions);
  std::optional<Counters> counters;
  auto sizes = map_range(ofTiles, [](CallInst *call) { return call->getArgOperand(0); });
  if ((!areAlike && !all_equal(sizes)) || !findWaitingLoops(kernel, simplifier).empty())
    counters.emplace(kernel);
  bool isOutwaited = !areAlike && !counters && !ofBlock.empty();
  for (CallInst *barrier : ofTiles) {
    IRBuilder<> builder(barrier);
    if (counters)
      counters->meetBefore(*barrier);
    else if (isOutwaited)
      emitCount(builder, true);
    else
      emitBlockBarrier(builder);
    barrier->eraseFromParent();
  }
  if (isOutwaited)
    for_each(make_pointee_range(ofBlock), outwaitTiles);
  if (counters)
    applyAssumptions(kernel, assumptions);
  return counters || isOutwaited;
}

} // namespace weft::prepare
