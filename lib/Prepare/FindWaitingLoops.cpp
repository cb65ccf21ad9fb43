//===- FindWaitingLoops.cpp - Find the loops in which a thread may wait for another -===//
//
// Such a loop ends only when a location that it reads again and again changes. Reporting too many
// loops costs speed and never changes a result, so only well-known patterns are ruled out.
//
//===----------------------------------------------------------------------===//

#include "Builtins.h"
#include "Passes.h"
#include "Simplifier.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/MemoryLocation.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;

namespace weft::prepare {
namespace {

/// The address of a volatile or atomic read, or null.
Value *watchedAddress(Instruction &instruction) {
  if (auto *update = dyn_cast<AtomicRMWInst>(&instruction))
    return update->getPointerOperand();
  if (auto *swap = dyn_cast<AtomicCmpXchgInst>(&instruction))
    return swap->getPointerOperand();
  auto *load = dyn_cast<LoadInst>(&instruction);
  return load && !load->isSimple() ? load->getPointerOperand() : nullptr;
}

bool isCopy(const Value *value) {
  return isa<PHINode, SelectInst, BitCastInst, ExtractValueInst>(value);
}

/// Everything that `value` may be a copy of. Given a loop, that is after its first trip.
SetVector<Value *> originsOf(Value *value, const Loop *loop = nullptr) {
  SetVector<Value *> origins;
  origins.insert(value);
  for (size_t i = 0; i < origins.size(); ++i) {
    auto *phi = dyn_cast<PHINode>(origins[i]);
    if (phi && loop && phi->getParent() == loop->getHeader())
      origins.insert(phi->getIncomingValueForBlock(loop->getLoopLatch()));
    else if (isCopy(origins[i]))
      origins.insert_range(
          drop_begin(cast<User>(origins[i])->operand_values(), isa<SelectInst>(origins[i])));
  }
  return origins;
}

/// Whether a write may be meant to bring its location back to `value`.
bool mayGive(Instruction &write, Value *value) {
  using namespace PatternMatch;
  if (auto *swap = dyn_cast<AtomicCmpXchgInst>(&write))
    return swap->getNewValOperand() == value;
  auto *update = dyn_cast<AtomicRMWInst>(&write);
  if (!update)
    return write.getOperand(0) == value;
  if (update->getOperation() == AtomicRMWInst::Xchg)
    return update->getValOperand() == value;
  if (update->getOperation() == AtomicRMWInst::Add)
    return match(update->getValOperand(), m_Negative());
  return is_contained({AtomicRMWInst::Sub, AtomicRMWInst::And, AtomicRMWInst::Xor},
                      update->getOperation());
}

class WaitDetector {
public:
  WaitDetector(const LoopInfo &loops, const DominatorTree &dominators)
      : loops(loops), dominators(dominators) {}

  bool waits(const Loop &loop) const {
    // A fence makes a plain load see other threads' stores too.
    bool hasFence =
        any_of(loop.blocks(), [](BasicBlock *block) { return any_of(*block, IsaPred<FenceInst>); });
    return any_of(exitInputs(loop), [&](Instruction *input) {
      Value *address = hasFence && isa<LoadInst>(input) ? getLoadStorePointerOperand(input)
                                                        : watchedAddress(*input);
      return address && (mayRepeat(address, loop) || mayComeRound(*input, loop)) &&
             !isTicketDraw(*input, loop) && !isPartOfRetry(*input, loop);
    });
  }

private:
  /// The loop's instructions that decide whether it ends, through data, memory or branches.
  SetVector<Instruction *> exitInputs(const Loop &loop) const {
    SetVector<Instruction *> inputs;
    auto addBranchesAbove = [&](BasicBlock *block) {
      for (DomTreeNode *node = dominators[block]; loop.contains(node->getBlock());
           node = node->getIDom())
        inputs.insert(node->getBlock()->getTerminator());
    };
    DenseMap<const Value *, SmallVector<StoreInst *, 2>> stores;
    for (BasicBlock *block : loop.blocks()) {
      if (loop.isLoopExiting(block))
        addBranchesAbove(block);
      for (Instruction &instruction : *block)
        if (auto *store = dyn_cast<StoreInst>(&instruction))
          stores[getUnderlyingObject(store->getPointerOperand())].push_back(store);
    }
    for (size_t i = 0; i < inputs.size(); ++i) {
      // What a compare-and-swap would store, its last operand, has no say in whether it succeeds.
      for (Value *operand : drop_end(inputs[i]->operands(), isa<AtomicCmpXchgInst>(inputs[i])))
        if (!loop.isLoopInvariant(operand))
          inputs.insert(cast<Instruction>(operand));
      if (auto *phi = dyn_cast<PHINode>(inputs[i]); phi && phi->getParent() != loop.getHeader())
        for_each(phi->blocks(), addBranchesAbove);
      // One lane may read for its warp, and pass on what it saw through memory.
      if (auto *load = dyn_cast<LoadInst>(inputs[i]))
        for (StoreInst *store : stores.lookup(getUnderlyingObject(load->getPointerOperand())))
          if (inputs.insert(store))
            addBranchesAbove(store->getParent());
    }
    return inputs;
  }

  /// False for a walk along a list or a hash table, which moves on in every trip.
  static bool mayRepeat(Value *address, const Loop &loop) {
    SetVector<Value *> inputs;
    inputs.insert(address);
    for (size_t i = 0; i < inputs.size(); ++i) {
      if (loop.isLoopInvariant(inputs[i]))
        continue;
      auto *phi = dyn_cast<PHINode>(inputs[i]);
      if (!phi || phi->getParent() != loop.getHeader())
        inputs.insert_range(cast<User>(inputs[i])->operand_values());
      else if (mayStandStill(*phi, loop))
        return true;
    }
    return none_of(inputs, [&](Value *input) {
      return isa<PHINode>(input) && cast<PHINode>(input)->getParent() == loop.getHeader();
    });
  }

  /// Whether a trip may leave a loop variable as it was, as `i += ready[i]` does.
  static bool mayStandStill(PHINode &variable, const Loop &loop) {
    using namespace PatternMatch;
    Value *next = variable.getIncomingValueForBlock(loop.getLoopLatch());
    Value *step = nullptr;
    if (match(next, m_c_Add(m_Specific(&variable), m_Value(step))) ||
        match(next, m_Sub(m_Specific(&variable), m_Value(step))) ||
        match(next, m_GEP(m_Specific(&variable), m_Value(step))))
      return !loop.isLoopInvariant(step);
    return originsOf(next).contains(&variable);
  }

  /// Whether the loop goes round places that the kernel changes elsewhere: a ring of flags, or a
  /// pool of locks that are given back. A hash table's slots stay taken.
  bool mayComeRound(Instruction &read, const Loop &loop) const {
    if (!watchedAddress(read))
      return false;
    const Value *object = getUnderlyingObject(watchedAddress(read));
    auto writes = make_filter_range(instructions(*read.getFunction()), [&](Instruction &each) {
      return isa<StoreInst, AtomicRMWInst, AtomicCmpXchgInst>(each) &&
             getUnderlyingObject(MemoryLocation::get(&each).Ptr) == object;
    });
    if (isa<LoadInst>(read))
      return !writes.empty() &&
             none_of(writes, [&](Instruction &each) { return loop.contains(&each); });
    auto *swap = dyn_cast<AtomicCmpXchgInst>(&read);
    Value *vacant = swap ? swap->getCompareOperand() : Constant::getNullValue(read.getType());
    return any_of(writes, [&](Instruction &later) {
      return mayGive(later, vacant) && dominators.dominates(loop.getHeader(), later.getParent());
    });
  }

  /// A counter that the loop only ever moves one way reaches its limit without help.
  static bool isTicketDraw(Instruction &read, const Loop &loop) {
    auto *update = dyn_cast<AtomicRMWInst>(&read);
    if (!update || !is_contained({AtomicRMWInst::Add, AtomicRMWInst::Sub}, update->getOperation()))
      return false;
    // A lock that waits to draw zero needs its holder to reset it.
    auto testsForZero = [](User *user) {
      using namespace PatternMatch;
      CmpPredicate predicate;
      return match(user, m_ICmp(predicate, m_Value(), m_Zero())) && ICmpInst::isEquality(predicate);
    };
    if (update->hasOneUse() && testsForZero(update->user_back()))
      return false;
    return none_of(update->getPointerOperand()->users(), [&](User *user) {
      auto *other = dyn_cast<Instruction>(user);
      return other && other != update && loop.contains(other) && other->mayWriteToMemory();
    });
  }

  /// Whether the loop tests the swap's success, and may go on even so. A semaphore's swap succeeds
  /// when it changes nothing.
  static bool outlastsSuccess(AtomicCmpXchgInst &swap, const Loop &loop) {
    using namespace PatternMatch;
    auto mayRepeatIf = [&](Value *test, bool outcome) {
      SetVector<BasicBlock *> reached;
      reached.insert(swap.getParent());
      for (size_t i = 0; i < reached.size(); ++i) {
        auto *branch = cast<BranchInst>(reached[i]->getTerminator());
        std::optional<bool> taken;
        if (branch->isConditional())
          taken = isImpliedCondition(test, branch->getCondition(), swap.getDataLayout(), outcome);
        for (auto [index, next] : enumerate(successors(branch))) {
          if (taken == (index == 1) || !loop.contains(next))
            continue;
          if (next == loop.getHeader())
            return true;
          reached.insert(next);
        }
      }
      return false;
    };
    return any_of(swap.users(), [&](User *part) {
      if (match(part, m_ExtractValue<1>(m_Value())))
        return mayRepeatIf(part, true);
      return any_of(part->users(), [&](User *test) {
        CmpPredicate kind;
        return match(test,
                     m_c_ICmp(kind, m_Specific(part), m_Specific(swap.getCompareOperand()))) &&
               ICmpInst::isEquality(kind) && mayRepeatIf(test, kind == ICmpInst::ICMP_EQ);
      });
    });
  }

  /// A compare-and-swap that every trip attempts, expecting what it last saw, fails only when
  /// another thread has made progress.
  bool isRetry(AtomicCmpXchgInst &swap, const Loop &loop) const {
    auto isLastSeen = [&](Value *origin) {
      return !loop.isLoopInvariant(origin) &&
             (isCopy(origin) || origin == &swap ||
              getLoadStorePointerOperand(origin) == swap.getPointerOperand());
    };
    return loops.getLoopFor(swap.getParent()) == &loop &&
           dominators.dominates(swap.getParent(), loop.getLoopLatch()) &&
           all_of(originsOf(swap.getCompareOperand(), &loop), isLastSeen) &&
           !outlastsSuccess(swap, loop);
  }

  bool isPartOfRetry(Instruction &read, const Loop &loop) const {
    if (auto *swap = dyn_cast<AtomicCmpXchgInst>(&read))
      return isRetry(*swap, loop);
    return isa<LoadInst>(read) &&
           any_of(getLoadStorePointerOperand(&read)->users(), [&](User *user) {
             auto *swap = dyn_cast<AtomicCmpXchgInst>(user);
             return swap && isRetry(*swap, loop) &&
                    originsOf(swap->getCompareOperand()).contains(&read);
           });
  }

  const LoopInfo &loops;
  const DominatorTree &dominators;
};

bool hasBlockBarrier(const Loop &loop) {
  return any_of(loop.blocks(), [](BasicBlock *block) { return any_of(*block, isBlockBarrier); });
}

} // namespace

SmallVector<Loop *> findWaitingLoops(Function &kernel, Simplifier &simplifier) {
  FunctionAnalysisManager &analyses = simplifier.freshAnalyses();
  auto &loops = analyses.getResult<LoopAnalysis>(kernel);
  auto &evolution = analyses.getResult<ScalarEvolutionAnalysis>(kernel);
  WaitDetector detector(loops, analyses.getResult<DominatorTreeAnalysis>(kernel));
  // In a loop with a barrier, the other threads of the block already get their turn.
  return filter_to_vector(loops.getLoopsInPreorder(), [&](Loop *loop) {
    return !hasBlockBarrier(*loop) && detector.waits(*loop) &&
           isa<SCEVCouldNotCompute>(evolution.getSymbolicMaxBackedgeTakenCount(loop));
  });
}

} // namespace weft::prepare
