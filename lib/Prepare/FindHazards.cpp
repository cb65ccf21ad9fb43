//===- FindHazards.cpp - Find where lockstep would make threads miss each other -===//
//
// Lockstep runs one side of a branch after the other, and the code after a loop once all threads
// have left it. An exchange (a barrier, or a warp operation with members) can tell:
//
//   if (c) exchange; else exchange;                   // They must meet.
//   if (c) exchange; exchange;                        // So must these, if they name all lanes.
//   for (;;) { if (c) { *p = 1; return; }             // The store must come first.
//              exchange; use(*p); }
//
// Reporting too many costs speed and never changes a result. Sides whose exchanges plainly
// correspond are left to `pair-exchanges`, which joins them at no cost.
//
//===----------------------------------------------------------------------===//

#include "Builtins.h"
#include "Passes.h"
#include "ResumableRegion.h"
#include "Simplifier.h"
#include "Variance.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/PostDominators.h"
#include "llvm/Analysis/ValueTracking.h"

using namespace llvm;

namespace weft::prepare {
namespace {

/// The memory behind an access's address. A thread's local arrays are left out.
SmallVector<const Value *> objectsOf(const Instruction &access) {
  SmallVector<const Value *> objects;
  getUnderlyingObjects(access.getOperand(isa<StoreInst>(access) ? 1 : 0), objects, /*LI=*/nullptr,
                       /*MaxLookup=*/0);
  erase_if(objects, IsaPred<AllocaInst>);
  return objects;
}

bool isAccess(const Instruction &instruction) {
  return isa<LoadInst, StoreInst, AtomicRMWInst, AtomicCmpXchgInst>(instruction);
}

class HazardFinder {
public:
  HazardFinder(Function &kernel, Among among, const Assumptions &assumptions,
               FunctionAnalysisManager &analyses)
      : kernel(kernel), among(among), assumptions(assumptions),
        dominators(analyses.getResult<DominatorTreeAnalysis>(kernel)),
        postDominators(analyses.getResult<PostDominatorTreeAnalysis>(kernel)),
        loops(analyses.getResult<LoopAnalysis>(kernel)) {
    for (BasicBlock *block : ReversePostOrderTraversal<Function *>(&kernel))
      for (Instruction &instruction : *block) {
        if (isExchange(instruction, among))
          exchanges.push_back(&instruction);
        if (isBlockBarrier(instruction) || isWarpOperation(instruction) || instruction.isAtomic())
          synchronisations.push_back(&instruction);
      }
  }

  Hazards run() {
    SmallVector<Side> sides;
    for (BasicBlock &block : kernel)
      for (BasicBlock *first : successors(&block))
        if (Side side = {&block, first};
            succ_size(&block) == 2 && firstExchangeOf(side) && splits(&block))
          sides.push_back(side);
    for (Side side : sides) {
      findAcrossBranch(side);
      for (Side other : sides)
        findAcrossOppositeBranches(side, other);
    }
    for (Loop *loop : loops.getLoopsInPreorder())
      findLateStore(*loop);
    return {hazards, pairs};
  }

private:
  /// The code that is reached only from `branch` through its successor `first`.
  struct Side {
    BasicBlock *branch, *first;

    BranchInst *jump() const { return cast<BranchInst>(branch->getTerminator()); }
    bool isTaken() const { return jump()->getSuccessor(0) == first; }
    Side opposite() const { return {branch, jump()->getSuccessor(isTaken() ? 1 : 0)}; }
  };

  bool splits(const BasicBlock *block) {
    if (!variance)
      variance.emplace(kernel, among, assumptions, dominators, loops);
    return variance->splits(block);
  }

  bool contains(Side side, const Instruction *instruction) const {
    return dominators.dominates(BasicBlockEdge(side.branch, side.first), instruction->getParent());
  }

  /// Whether the lanes are a subset of `__activemask()` as it is on this side.
  bool staysWithin(Side side, Value *members) const {
    auto *computed = dyn_cast_if_present<Instruction>(members);
    if (!computed || !contains(side, computed))
      return false;
    if (computed->getOpcode() == Instruction::And)
      return any_of(computed->operands(), [&](Value *part) { return staysWithin(side, part); });
    return isWarpOperation(*computed) && !waitsForLanes(computed);
  }

  SmallVector<Instruction *> exchangesOf(Side side) const {
    return filter_to_vector(exchanges, [&](Instruction *exchange) {
      return contains(side, exchange) && !staysWithin(side, getMembers(*exchange));
    });
  }

  Instruction *firstExchangeOf(Side side) const {
    SmallVector<Instruction *> found = exchangesOf(side);
    return found.empty() ? nullptr : found.front();
  }

  /// Whether a jump to `block` stays within this trip of `loop`, which may be null.
  static bool isInTrip(const BasicBlock *block, const Loop *loop) {
    return !loop || (block != loop->getHeader() && loop->contains(block));
  }

  static BlockSet restOfTrip(BasicBlock *block, const Loop *loop) {
    return reachableFrom(block, [&](BasicBlock *next) { return isInTrip(next, loop); });
  }

  void findAcrossBranch(Side side) {
    Loop *loop = loops.getLoopFor(side.branch);
    // What follows a loop's own test is no side of it, but the code before a `break` is.
    if (loop && loop->isLoopExiting(side.branch) &&
        (side.branch == loop->getHeader() || loop->isLoopLatch(side.branch) ||
         loop->getExitingBlock() || loop->contains(side.first)))
      return;
    BlockSet opposite = restOfTrip(side.opposite().first, loop);
    for (Instruction *exchange : exchangesOf(side)) {
      BlockSet later = restOfTrip(exchange->getParent(), loop);
      SmallVector<Instruction *> rivals = filter_to_vector(exchanges, [&](Instruction *other) {
        return opposite.contains(other->getParent()) && !later.contains(other->getParent()) &&
               !staysWithin(side.opposite(), getMembers(*other));
      });
      if (!rivals.empty() &&
          all_of(rivals, [&](Instruction *rival) { return contains(side.opposite(), rival); }) &&
          plainlyCorrespond(side)) {
        pairs.push_back({Hazard::Kind::SplitExchange, side.jump(), exchange, rivals.back()});
        continue;
      }
      if (Instruction *other =
              rivals.empty() ? findNextAlike(*exchange, side.opposite(), loop) : rivals.back()) {
        hazards.push_back({Hazard::Kind::SplitExchange, side.jump(), exchange, other});
        return;
      }
    }
  }

  /// Where the lanes that skip an operation of the whole warp may meet it, in this trip of `loop`.
  /// They cannot pass a barrier or another such operation without the lanes that wait.
  static Instruction *findNextAlike(const Instruction &exchange, Side skipping, const Loop *loop) {
    if (!namesWholeWarp(exchange))
      return nullptr;
    SetVector<BasicBlock *> reached;
    reached.insert(skipping.first);
    for (size_t i = 0; i < reached.size(); ++i) {
      if (!isInTrip(reached[i], loop))
        continue;
      auto stop = find_if(*reached[i],
                          [](Instruction &op) { return isBlockBarrier(op) || namesWholeWarp(op); });
      if (stop == reached[i]->end())
        reached.insert_range(successors(reached[i]));
      else if (calleeName(*stop) == calleeName(exchange))
        return &*stop;
    }
    return nullptr;
  }

  /// `if (c) exchange; if (!c) exchange;`
  void findAcrossOppositeBranches(Side side, Side later) {
    if (side.branch != later.branch && dominators.dominates(side.branch, later.branch) &&
        !contains(side, later.jump()) && !contains(side.opposite(), later.jump()) &&
        isImpliedCondition(side.jump()->getCondition(), later.jump()->getCondition(),
                           kernel.getDataLayout(), side.isTaken()) == !later.isTaken())
      hazards.push_back({Hazard::Kind::SplitExchange, side.jump(), firstExchangeOf(side),
                         firstExchangeOf(later)});
  }

  /// Whether both sides always make the same shuffles and barriers in the same order. Atomics and
  /// fences would disturb the pairing of warp operations, though not of barriers alone.
  bool plainlyCorrespond(Side side) const {
    auto listFor = [&](Side part) {
      return filter_to_vector(synchronisations,
                              [&](Instruction *op) { return contains(part, op); });
    };
    std::array<SmallVector<Instruction *>, 2> lists = {listFor(side), listFor(side.opposite())};
    if (among == Among::Block &&
        any_of(lists, [](auto &list) { return none_of(list, waitsForLanes); }))
      lists = {exchangesOf(side), exchangesOf(side.opposite())};
    auto isDirect = [&](Instruction *op, Side part) {
      bool isShuffle = calleeName(*op).starts_with("__weft_shuffle");
      return (isShuffle || op->getType()->isVoidTy()) && isa<CallInst>(op) &&
             postDominators.dominates(op->getParent(), part.first) &&
             loops.getLoopFor(op->getParent()) == loops.getLoopFor(part.branch);
    };
    return lists[0].size() == lists[1].size() &&
           all_of_zip(lists[0], lists[1], [&](Instruction *a, Instruction *b) {
             return isDirect(a, side) && isDirect(b, side.opposite()) &&
                    calleeName(*a) == calleeName(*b) && getMembers(*a) == getMembers(*b);
           });
  }

  bool mayBeSame(const Value *a, const Value *b) const {
    if (a == b || !isa<Argument, GlobalVariable>(a) || !isa<Argument, GlobalVariable>(b))
      return true;
    auto classOf = [&](const Value *object) -> std::optional<int64_t> {
      const auto *argument = dyn_cast<Argument>(object);
      if (!argument)
        return -1;
      if (argument->getArgNo() < assumptions.slots.size())
        return assumptions.slots[argument->getArgNo()].aliasClass;
      return std::nullopt;
    };
    if (a->getType() != b->getType() || (isa<GlobalVariable>(a) && isa<GlobalVariable>(b)))
      return false;
    return !classOf(a) || !classOf(b) || classOf(a) == classOf(b);
  }

  /// The accesses of a thread that leaves `loop` by `exit`, up to its next exchange.
  SetVector<Instruction *> accessesAfter(const Loop &loop, BasicBlock *exit) const {
    SetVector<BasicBlock *> reached;
    reached.insert(exit);
    SetVector<Instruction *> accesses;
    for (size_t i = 0; i < reached.size(); ++i) {
      auto end = find_if(*reached[i], [&](Instruction &op) { return isExchange(op, among); });
      for (Instruction &instruction : make_range(reached[i]->begin(), end))
        if (isAccess(instruction))
          accesses.insert(&instruction);
      for (BasicBlock *next : successors(reached[i]))
        if (end == reached[i]->end() && !dominators.dominates(next, loop.getHeader()))
          reached.insert(next);
    }
    return accesses;
  }

  /// Whether a branch that decides if the loop ends may part the threads.
  bool isLeftApart(const Loop &loop) {
    return any_of(loop.blocks(), [&](BasicBlock *block) {
      if (succ_size(block) != 2)
        return false;
      BasicBlock *join = postDominators[block]->getIDom()->getBlock();
      BlockSet between = reachableFrom(block, [&](BasicBlock *next) { return next != join; });
      return any_of(between,
                    [&](BasicBlock *from) {
                      return loop.contains(from) && loop.isLoopExiting(from);
                    }) &&
             splits(block);
    });
  }

  void findLateStore(const Loop &loop) {
    const auto *exchange = find_if(exchanges, [&](Instruction *candidate) {
      return loop.contains(candidate) && ordersMemory(*candidate, among);
    });
    if (exchange == exchanges.end() || !isLeftApart(loop))
      return;
    SmallSetVector<const Value *, 8> inLoop;
    for (BasicBlock *block : loop.blocks())
      for (Instruction &instruction : *block)
        if (isAccess(instruction))
          inLoop.insert_range(objectsOf(instruction));
    SmallVector<BasicBlock *> exits;
    loop.getUniqueExitBlocks(exits);
    auto byExit = map_to_vector(exits, [&](BasicBlock *exit) { return accessesAfter(loop, exit); });
    for (const SetVector<Instruction *> &own : byExit) {
      // Threads that stay longer may also read it once they have left another way.
      SmallSetVector<const Value *, 8> accessed = inLoop;
      for (const SetVector<Instruction *> &others : byExit)
        for (Instruction *access : others)
          if (!isa<StoreInst>(access) && !own.contains(access))
            accessed.insert_range(objectsOf(*access));
      auto isSeen = [&](const Value *written) {
        return any_of(accessed, [&](const Value *other) { return mayBeSame(written, other); });
      };
      for (Instruction *write : own)
        if (!isa<LoadInst>(write) && any_of(objectsOf(*write), isSeen))
          hazards.push_back({Hazard::Kind::LateStore, loop.getLoopPreheader()->getTerminator(),
                             *exchange, write});
    }
  }

  Function &kernel;
  Among among;
  const Assumptions &assumptions;
  const DominatorTree &dominators;
  const PostDominatorTree &postDominators;
  const LoopInfo &loops;
  std::optional<Variance> variance;
  /// Both in the order of execution.
  SmallVector<Instruction *> exchanges, synchronisations;
  SmallVector<Hazard> hazards, pairs;
};

} // namespace

Hazards findHazards(Function &kernel, Among among, const Assumptions &assumptions,
                    Simplifier &simplifier) {
  return HazardFinder(kernel, among, assumptions, simplifier.freshAnalyses()).run();
}

} // namespace weft::prepare
