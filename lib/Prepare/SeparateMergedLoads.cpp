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

/// How many nested choices are undone for one load.
constexpr unsigned maxDepth = 4;

bool mergesRoots(const Value &pointer) {
  SmallVector<const Value *> roots;
  getUnderlyingObjects(&pointer, roots);
  return roots.size() > 1;
}

/// Whether `value` can be computed again from values that `block` starts with, or that it selects.
bool isAddressArithmetic(const Value *value, const BasicBlock &block, unsigned depth = 6) {
  const auto *instruction = dyn_cast<Instruction>(value);
  if (!instruction || instruction->getParent() != &block || isa<PHINode>(instruction))
    return true;
  return depth != 0 && isa<GetElementPtrInst, CastInst, BinaryOperator>(instruction) &&
         all_of(instruction->operand_values(), [&](const Value *operand) {
           return isAddressArithmetic(operand, block, depth - 1);
         });
}

/// Copies `original` to the end of `block`. `known` gives an operand's value there, or null if
/// that must be copied too.
Instruction *copyTo(BasicBlock &block, Instruction &original,
                    function_ref<Value *(Value *)> known) {
  Instruction *copy = original.clone();
  for (Use &operand : copy->operands()) {
    Value *value = known(operand);
    operand = value ? value : copyTo(block, *cast<Instruction>(operand), known);
  }
  copy->insertBefore(block.getTerminator()->getIterator());
  return copy;
}

SmallVector<LoadInst *> separateAtPhi(LoadInst &load, PHINode &root) {
  BasicBlock &block = *load.getParent();
  if (!isAddressArithmetic(load.getPointerOperand(), block) ||
      any_of(make_range(block.begin(), load.getIterator()),
             std::mem_fn(&Instruction::mayHaveSideEffects)) ||
      !all_of(predecessors(&block), [](BasicBlock *from) { return from->getSingleSuccessor(); }))
    return {};
  SmallVector<LoadInst *> copies;
  for (BasicBlock *predecessor : root.blocks())
    copies.push_back(cast<LoadInst>(copyTo(*predecessor, load, [&](Value *value) -> Value * {
      auto *instruction = dyn_cast<Instruction>(value);
      bool isComputedHere =
          instruction && instruction->getParent() == &block && !isa<PHINode>(value);
      return isComputedHere ? nullptr : value->DoPHITranslation(&block, predecessor);
    })));
  return copies;
}

SmallVector<LoadInst *> separateAtSelect(LoadInst &load, SelectInst &root) {
  Instruction *ifTrue = nullptr;
  Instruction *ifFalse = nullptr;
  SplitBlockAndInsertIfThenElse(root.getCondition(), &load, &ifTrue, &ifFalse);
  auto copyWith = [&](Instruction *end, Value *pointer) {
    return cast<LoadInst>(copyTo(*end->getParent(), load, [&](Value *value) -> Value * {
      if (value == &root)
        return pointer;
      return value->getType()->isPointerTy() ? nullptr : value;
    }));
  };
  return {copyWith(ifTrue, root.getTrueValue()), copyWith(ifFalse, root.getFalseValue())};
}

Value *stripAddressArithmetic(Value *pointer) {
  while (isa<GetElementPtrInst, AddrSpaceCastInst>(pointer))
    pointer = cast<Instruction>(pointer)->getOperand(0);
  return pointer;
}

} // namespace

void separateMergedLoads(Function &kernel) {
  // Last first, so that splitting a block leaves the earlier loads beside their selects.
  SmallVector<std::pair<LoadInst *, unsigned>> pending;
  for (LoadInst *load : instructionsOf<LoadInst>(kernel))
    pending.emplace_back(load, 0);
  while (!pending.empty()) {
    auto [load, depth] = pending.pop_back_val();
    auto *root = dyn_cast<Instruction>(stripAddressArithmetic(load->getPointerOperand()));
    if (!root || depth == maxDepth || !load->isSimple() || !mergesRoots(*root))
      continue;
    // A choice that was made far away serves many loads, and is best made once.
    bool isNear = root->getParent() == load->getParent();
    SmallVector<LoadInst *> copies;
    if (isa<SelectInst>(root) && (isNear || depth != 0))
      copies = separateAtSelect(*load, *cast<SelectInst>(root));
    else if (isa<PHINode>(root) && isNear)
      copies = separateAtPhi(*load, *cast<PHINode>(root));
    if (copies.empty())
      continue;
    PHINode *merged = PHINode::Create(load->getType(), 2, "", load->getParent()->begin());
    for (LoadInst *copy : copies) {
      merged->addIncoming(copy, copy->getParent());
      pending.emplace_back(copy, depth + 1);
    }
    replaceInstruction(*load, merged);
  }
}

} // namespace weft::prepare
