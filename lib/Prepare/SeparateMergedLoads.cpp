//===- SeparateMergedLoads.cpp - Load from each array in its own branch ---===//
//
// Instcombine turns `c ? a[i] : b[i]` into one load through a merged pointer. A pointer with two
// roots has the slowest lowering, so the loads go back into the branches.
//
//===----------------------------------------------------------------------===//

#include "Passes.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace weft::prepare {
namespace {

bool mergesRoots(const PHINode &phi) {
  SmallVector<const Value *> roots;
  getUnderlyingObjects(&phi, roots);
  return roots.size() > 1;
}

/// Emits, at the end of `predecessor`, what `value` would be on entering `block` from there.
Value *computeInPredecessor(Value *value, BasicBlock &block, BasicBlock &predecessor) {
  auto *instruction = dyn_cast<Instruction>(value);
  if (!instruction || instruction->getParent() != &block)
    return value;
  if (auto *phi = dyn_cast<PHINode>(instruction))
    return phi->getIncomingValueForBlock(&predecessor);
  Instruction *copy = instruction->clone();
  for (Use &operand : copy->operands())
    operand = computeInPredecessor(operand, block, predecessor);
  copy->insertBefore(predecessor.getTerminator()->getIterator());
  return copy;
}

bool isAddressArithmetic(const Value *value, const BasicBlock &block, unsigned depth = 6) {
  const auto *instruction = dyn_cast<Instruction>(value);
  if (!instruction || instruction->getParent() != &block || isa<PHINode>(instruction))
    return true;
  return depth != 0 && isa<GetElementPtrInst, CastInst, BinaryOperator>(instruction) &&
         all_of(instruction->operand_values(), [&](const Value *operand) {
           return isAddressArithmetic(operand, block, depth - 1);
         });
}

void separate(LoadInst &load) {
  BasicBlock &block = *load.getParent();
  auto *root = dyn_cast<PHINode>(getUnderlyingObject(load.getPointerOperand()));
  if (!root || root->getParent() != &block || !root->hasOneUse() || !mergesRoots(*root) ||
      !isAddressArithmetic(load.getPointerOperand(), block))
    return;
  if (!all_of(predecessors(&block), [](BasicBlock *from) { return from->getSingleSuccessor(); }))
    return;
  PHINode *merged = PHINode::Create(load.getType(), 2, "", block.begin());
  for (BasicBlock *predecessor : root->blocks())
    merged->addIncoming(computeInPredecessor(&load, block, *predecessor), predecessor);
  replaceInstruction(load, merged);
}

} // namespace

void separateMergedLoads(Function &kernel) {
  // Backwards, since a load that moves up may meet another merge.
  for (BasicBlock &block : reverse(kernel))
    for (Instruction &instruction : make_early_inc_range(block)) {
      if (instruction.mayHaveSideEffects())
        break;
      if (auto *load = dyn_cast<LoadInst>(&instruction))
        separate(*load);
    }
}

} // namespace weft::prepare
