//===- PointerRoots.cpp - What each LLVM pointer is an offset from --------===//
//
// A fixed point over phis and selects. Two shared arrays meet at the whole of shared memory, and
// roots in different spaces meet at the generic root, whose offsets are plain addresses.
//
//===----------------------------------------------------------------------===//

#include "PointerRoots.h"

#include "weft/Prepare/Prepare.h"

#include "llvm/IR/InstIterator.h"

namespace weft::simt {

static std::optional<Root> join(std::optional<Root> a, std::optional<Root> b) {
  if (!a || !b || a == b)
    return a ? a : b;
  return Root{a->space == b->space ? a->space : Space::Generic};
}

PointerRoots::PointerRoots(const llvm::Function &function) {
  layOut(function);
  for (bool changed = true; changed;) {
    changed = false;
    for (const llvm::Instruction &instruction : llvm::instructions(function)) {
      if (!instruction.getType()->isPointerTy())
        continue;
      std::optional<Root> known = find(&instruction);
      if (std::optional<Root> root = join(known, derive(instruction)); root && root != known) {
        derived[&instruction] = *root;
        changed = true;
      }
    }
  }
}

Root PointerRoots::getRootOfBits(const llvm::Type *pointerType) {
  return {pointerType->getPointerAddressSpace() == sharedAddressSpace ? Space::Shared
                                                                      : Space::Generic};
}

std::optional<Root> PointerRoots::find(const llvm::Value *pointer) const {
  if (llvm::isa<llvm::Argument>(pointer))
    return Root{Space::Generic, pointer};
  if (const auto *variable = llvm::dyn_cast<llvm::GlobalVariable>(pointer))
    return Root{variable->getAddressSpace() == sharedAddressSpace ? Space::Shared : Space::Data,
                pointer};
  if (llvm::isa<llvm::UndefValue>(pointer))
    return std::nullopt;
  if (llvm::isa<llvm::Constant>(pointer))
    return getRootOfBits(pointer->getType());
  auto known = derived.find(pointer);
  return known == derived.end() ? std::nullopt : std::optional(known->second);
}

std::optional<Root> PointerRoots::derive(const llvm::Instruction &instruction) const {
  switch (instruction.getOpcode()) {
  case llvm::Instruction::Alloca:
    return Root{Space::Local, &instruction};
  case llvm::Instruction::GetElementPtr:
    return find(instruction.getOperand(0));
  case llvm::Instruction::AddrSpaceCast: {
    std::optional<Root> source = find(instruction.getOperand(0));
    Root bits = getRootOfBits(instruction.getType());
    return source && bits.space == Space::Shared && source->space != Space::Shared ? bits : source;
  }
  case llvm::Instruction::Select:
    return join(find(instruction.getOperand(1)), find(instruction.getOperand(2)));
  case llvm::Instruction::PHI: {
    std::optional<Root> root;
    for (const llvm::Value *incoming : instruction.operands())
      root = join(root, find(incoming));
    return root;
  }
  default:
    return getRootOfBits(instruction.getType());
  }
}

void PointerRoots::layOut(const llvm::Function &function) {
  const llvm::DataLayout &layout = function.getDataLayout();
  auto place = [&](const llvm::Value *object, uint64_t &end, uint64_t size, llvm::Align align) {
    // Sixteen-byte alignment lets any array be read four floats at a time.
    uint64_t start = llvm::alignTo(end, size >= 16 ? std::max(align, llvm::Align(16)) : align);
    extents[object] = {start, size};
    end = start + size;
  };

  llvm::Align dynamicAlign(16);
  llvm::SmallVector<const llvm::GlobalVariable *> dynamicArrays;
  for (const llvm::GlobalVariable &variable : function.getParent()->globals()) {
    uint64_t size = layout.getTypeAllocSize(variable.getValueType());
    if (const llvm::MDNode *offset = variable.getMetadata(dataOffsetMetadata)) {
      extents[&variable] = {
          llvm::mdconst::extract<llvm::ConstantInt>(offset->getOperand(0))->getZExtValue(), size};
    } else if (variable.getAddressSpace() != sharedAddressSpace || variable.use_empty()) {
      continue;
    } else if (variable.isDeclaration()) {
      dynamicArrays.push_back(&variable);
      dynamicAlign = std::max(dynamicAlign, variable.getAlign().valueOrOne());
    } else {
      place(&variable, sharedBytes, size, layout.getPreferredAlign(&variable));
    }
  }
  sharedBytes = llvm::alignTo(sharedBytes, dynamicAlign);
  for (const llvm::GlobalVariable *array : dynamicArrays)
    extents[array] = {sharedBytes, std::nullopt};

  llvm::Align frameAlign(16);
  for (const llvm::Instruction &instruction : function.getEntryBlock())
    if (const auto *array = llvm::dyn_cast<llvm::AllocaInst>(&instruction)) {
      auto size = array->getAllocationSize(layout).value_or(llvm::TypeSize::getZero());
      place(array, localBytes, size, array->getAlign());
      frameAlign = std::max(frameAlign, array->getAlign());
    }
  localBytes = llvm::alignTo(localBytes, frameAlign);
}

} // namespace weft::simt
