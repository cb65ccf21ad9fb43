//===- MoveAroundBranches.cpp - Free code from the short branches that hem it in -===//
//
// Blocks bound what LLVM's passes share and merge, and what the scheduler overlaps. But many
// branches are soon to become guards, or only skip the rare path of a division.
//
//===----------------------------------------------------------------------===//

#include "Lower/Lower.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/ProfDataUtils.h"

using namespace llvm;

namespace weft::sass {
namespace {

using Op = llvm::Instruction;

constexpr size_t maxArmInstructions = 32;
/// Each costs a register for longer.
constexpr unsigned maxMovedAccesses = 16;

/// The block after `block`, if only a rare detour that touches no memory lies between them.
BasicBlock *pastDetour(BasicBlock &block) {
  if (succ_size(&block) != 2)
    return nullptr;
  for (BasicBlock *detour : successors(&block))
    if (BasicBlock *join = detour->getSingleSuccessor();
        join && isRarelyEntered(*detour) && join->hasNPredecessors(2) &&
        is_contained(successors(&block), join) &&
        none_of(*detour, std::mem_fn(&Op::mayReadOrWriteMemory)))
      return join;
  return nullptr;
}

bool conflictsWithAny(Op &access, ArrayRef<Op *> others, AAResults &aliasing) {
  return any_of(others, [&](Op *other) {
    if (!isa<LoadInst, StoreInst>(other) || other->isAtomic() || other->isVolatile())
      return true;
    return (isa<StoreInst>(access) || isa<StoreInst>(other)) &&
           !aliasing.isNoAlias(MemoryLocation::get(&access), MemoryLocation::get(other));
  });
}

/// Moves `value` and the arithmetic behind it out of the chain's later blocks, if it is no more.
bool hoistAddress(Value *value, ArrayRef<BasicBlock *> chain, unsigned depth = 4) {
  auto *instruction = dyn_cast<Op>(value);
  if (!instruction || !is_contained(chain.drop_front(), instruction->getParent()))
    return true;
  if (depth == 0 || !isa<GetElementPtrInst, BinaryOperator, CastInst>(instruction) ||
      !all_of(instruction->operands(),
              [&](Value *operand) { return hoistAddress(operand, chain, depth - 1); }))
    return false;
  instruction->moveBefore(chain.front()->getTerminator()->getIterator());
  return true;
}

void gather(ArrayRef<BasicBlock *> chain, AAResults &aliasing) {
  SmallVector<Op *> accesses, passed;
  for (BasicBlock *block : chain)
    for (Op &instruction : *block)
      if (instruction.mayReadOrWriteMemory())
        accesses.push_back(&instruction);

  unsigned moved = 0;
  for (Op *access : accesses) {
    if (access->getParent() == chain.front())
      continue;
    if (auto *load = dyn_cast<LoadInst>(access); load && load->isSimple() &&
                                                 moved < maxMovedAccesses &&
                                                 !conflictsWithAny(*load, passed, aliasing) &&
                                                 hoistAddress(load->getPointerOperand(), chain)) {
      load->moveBefore(chain.front()->getTerminator()->getIterator());
      ++moved;
    } else {
      passed.push_back(access);
    }
  }

  passed.clear();
  for (BasicBlock *block : reverse(chain.drop_back()))
    for (Op &access : make_early_inc_range(reverse(*block))) {
      if (auto *store = dyn_cast<StoreInst>(&access); store && store->isSimple() &&
                                                      moved < 2 * maxMovedAccesses &&
                                                      !conflictsWithAny(access, passed, aliasing)) {
        store->moveBefore(chain.back()->getFirstInsertionPt());
        ++moved;
      } else if (access.mayReadOrWriteMemory()) {
        passed.push_back(&access);
      }
    }
}

} // namespace

bool isRarelyEntered(const BasicBlock &block) {
  constexpr uint64_t rarity = 100;
  const BasicBlock *before = block.getSinglePredecessor();
  uint64_t taken = 0, skipped = 0;
  if (!before || !extractBranchWeights(*before->getTerminator(), taken, skipped))
    return false;
  return before->getTerminator()->getSuccessor(0) == &block ? taken * rarity < skipped
                                                            : skipped * rarity < taken;
}

void hoistIndicesFromArms(Function &function) {
  for (BasicBlock *arm : post_order(&function)) {
    BasicBlock *head = arm->getSinglePredecessor(), *join = arm->getSingleSuccessor();
    if (!head || !join || !is_contained(successors(head), join) ||
        arm->size() > maxArmInstructions || isRarelyEntered(*arm) || isa<ReturnInst>(join->front()))
      continue;
    for (Op &instruction : make_early_inc_range(*arm))
      if (isa<GetElementPtrInst, BinaryOperator, CastInst>(instruction) &&
          instruction.getType()->isIntOrPtrTy() && isSafeToSpeculativelyExecute(&instruction) &&
          none_of(instruction.operands(), [&](Value *operand) {
            return isa<Op>(operand) && cast<Op>(operand)->getParent() == arm;
          }))
        instruction.moveBefore(head->getTerminator()->getIterator());
  }
}

void gatherAccesses(Function &function, AAResults &aliasing) {
  // Longer chains would take time that grows with their square.
  constexpr size_t maxChain = 17;
  SmallPtrSet<BasicBlock *, 16> continued;
  for (BasicBlock *first : ReversePostOrderTraversal<Function *>(&function)) {
    if (continued.contains(first))
      continue;
    SmallVector<BasicBlock *> chain = {first};
    for (BasicBlock *next = pastDetour(*first); next && chain.size() < maxChain;
         next = pastDetour(*next)) {
      continued.insert(chain.back());
      chain.push_back(next);
    }
    if (chain.size() > 1)
      gather(chain, aliasing);
  }
}

} // namespace weft::sass
