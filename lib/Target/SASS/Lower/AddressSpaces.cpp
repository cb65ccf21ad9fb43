//===- AddressSpaces.cpp - Give every access one of the three spaces ------===//
//
// LLVM infers the space of nearly all pointers. The rest carry it in their high word, and an access
// through one tests that. So nothing depends on the hardware's windows into shared and local
// memory, nor on which atomics work through them.
//
//===----------------------------------------------------------------------===//

#include "Lower/Lower.h"

#include "weft/Prepare/Reduce.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/LowerAtomic.h"

using namespace llvm;

namespace weft::sass {
namespace {

/// Programs cast arrays to `float4` without declaring them aligned.
Align widestAlignment(uint64_t sizeBytes) {
  return Align(std::clamp<uint64_t>(bit_floor(sizeBytes), 1, 16));
}

Use *findPointerOperand(llvm::Instruction &instruction) {
  if (isa<LoadInst, AtomicRMWInst, AtomicCmpXchgInst>(instruction))
    return &instruction.getOperandUse(0);
  return isa<StoreInst>(instruction) ? &instruction.getOperandUse(1) : nullptr;
}

/// Leaves `access` on the path for pointers that are not in `space`.
void branchOnSpace(llvm::Instruction &access, unsigned space) {
  IRBuilder<> builder(&access);
  Value *pointer = *findPointerOperand(access);
  Value *tag = builder.CreateTrunc(
      builder.CreateLShr(builder.CreatePtrToInt(pointer, builder.getInt64Ty()), 32),
      builder.getInt32Ty());
  Value *narrowed = builder.CreateAddrSpaceCast(pointer, builder.getPtrTy(space));
  llvm::Instruction *insideEnd = nullptr, *outsideEnd = nullptr;
  SplitBlockAndInsertIfThenElse(builder.CreateICmpEQ(tag, builder.getInt32(genericTag(space))),
                                access.getIterator(), &insideEnd, &outsideEnd);
  llvm::Instruction *inside = access.clone();
  inside->insertBefore(insideEnd->getIterator());
  findPointerOperand(*inside)->set(narrowed);
  if (!access.use_empty()) {
    PHINode *result = PHINode::Create(access.getType(), 2, "", access.getIterator());
    access.replaceAllUsesWith(result);
    result->addIncoming(inside, insideEnd->getParent());
    result->addIncoming(&access, outsideEnd->getParent());
  }
  access.moveBefore(outsideEnd->getIterator());
}

bool hasInstruction(const AtomicRMWInst &update) {
  if (update.getPointerAddressSpace() != sharedSpace)
    return !update.getType()->isHalfTy();
  return update.getType()->isIntegerTy(32) || update.getOperation() == AtomicRMWInst::Xchg;
}

} // namespace

void placeVariables(Function &kernel) {
  const DataLayout &layout = kernel.getDataLayout();
  for (GlobalVariable &variable : kernel.getParent()->globals())
    if (variable.getAddressSpace() == sharedSpace) {
      uint64_t sizeBytes =
          variable.isDeclaration() ? 16 : layout.getTypeAllocSize(variable.getValueType());
      variable.setAlignment(
          std::max(layout.getPreferredAlign(&variable), widestAlignment(sizeBytes)));
    }

  for (llvm::Instruction *instruction : snapshot(kernel))
    if (auto *local = dyn_cast<AllocaInst>(instruction)) {
      IRBuilder<> builder(local);
      AllocaInst *placed =
          builder.CreateAlloca(local->getAllocatedType(), localSpace, local->getArraySize());
      placed->setAlignment(
          std::max(local->getAlign(), widestAlignment(*local->getAllocationSize(layout))));
      local->replaceAllUsesWith(builder.CreateAddrSpaceCast(placed, local->getType()));
      local->eraseFromParent();
    }
}

void stateParameterSpaces(Function &callee, const Regions &regions) {
  IRBuilder<> builder(&*callee.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  for (Argument &argument : callee.args())
    for (unsigned space : {sharedSpace, localSpace}) {
      if (!argument.getType()->isPointerTy() || !regions.reachesOnly(&argument, space))
        continue;
      Value *narrow = builder.CreateAddrSpaceCast(&argument, builder.getPtrTy(space));
      argument.replaceUsesWithIf(builder.CreateAddrSpaceCast(narrow, argument.getType()),
                                 [&](Use &use) { return use.getUser() != narrow; });
    }
}

void expandGenericAccesses(Function &kernel, const Regions &regions) {
  SmallSetVector<unsigned, 2> escaping;
  for (Function &function : *kernel.getParent())
    for (llvm::Instruction &instruction : instructions(function))
      if (auto *cast = dyn_cast<AddrSpaceCastInst>(&instruction);
          cast && is_contained({sharedSpace, localSpace}, cast->getSrcAddressSpace()))
        escaping.insert(cast->getSrcAddressSpace());

  for (llvm::Instruction *instruction : snapshot(kernel))
    if (Use *pointer = findPointerOperand(*instruction);
        pointer && (*pointer)->getType()->getPointerAddressSpace() == 0)
      for (unsigned space : escaping)
        if (regions.mayReach(*pointer, space))
          branchOnSpace(*instruction, space);
}

void expandMissingAtomics(Function &kernel) {
  for (llvm::Instruction *instruction : snapshot(kernel)) {
    if (auto *update = dyn_cast<AtomicRMWInst>(instruction)) {
      if (update->getPointerAddressSpace() == localSpace)
        lowerAtomicRMWInst(update);
      else if (!hasInstruction(*update))
        expandToSwapLoop(*update);
    } else if (auto *swap = dyn_cast<AtomicCmpXchgInst>(instruction);
               swap && swap->getPointerAddressSpace() == localSpace) {
      lowerAtomicCmpXchgInst(swap);
    }
  }
}

} // namespace weft::sass
