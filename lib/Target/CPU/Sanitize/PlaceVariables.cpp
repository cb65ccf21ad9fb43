//===- PlaceVariables.cpp - Give each variable an address and a name ------===//
//
// Local and shared variables get gaps between them, so that a pointer whose origin is not known is
// still caught when it runs off one. Those in the data segment have their places already.
//
//===----------------------------------------------------------------------===//

#include "Steps.h"

#include "weft/Prepare/Prepare.h"

#include "llvm/Demangle/Demangle.h"

using namespace llvm;

namespace weft::cpu::sanitize {
namespace {

using Space = SanitizedVariable::Space;

constexpr uint64_t localGapBytes = 256, sharedGapBytes = 4096;

/// `tile` for `kernel(float*)::tile`, and for the `tile.i` that inlining makes.
std::string sourceName(const Value &variable) {
  std::string name = demangle(variable.getName().split('.').first);
  size_t scope = name.rfind("::");
  return scope == std::string::npos ? name : name.substr(scope + 2);
}

class Placer {
public:
  Placer(Function &function, Tables &tables)
      : layout(function.getDataLayout()), tables(tables),
        b(function.getEntryBlock().getTerminator()),
        shared(b.read(b.getPtrTy(), offsetof(SanitizedThread, shared))),
        globals(b.read(b.getPtrTy(), offsetof(SanitizedThread, globals))) {}

  void placeLocal(AllocaInst &local) {
    uint64_t sizeBytes = *local.getAllocationSize(layout);
    uint64_t offset = reserve(tables.frameBytes, sizeBytes, localGapBytes);
    uint32_t index = add(local, Space::Local, offset, sizeBytes);
    tables.variableAt[moveToFrame(local, offset)] = index;
  }

  void placeGlobal(GlobalVariable &variable) {
    uint64_t sizeBytes = layout.getTypeAllocSize(variable.getValueType()), offset = 0;
    Space space = Space::Global;
    if (variable.getAddressSpace() != sharedAddressSpace) {
      offset =
          mdconst::extract<ConstantInt>(variable.getMetadata(dataOffsetMetadata)->getOperand(0))
              ->getZExtValue();
    } else {
      space = variable.isDeclaration() ? Space::DynamicShared : Space::Shared;
      offset = reserve(tables.staticSharedBytes, sizeBytes, sharedGapBytes);
    }
    // The runtime adds the dynamic part from here on.
    if (space == Space::DynamicShared)
      tables.staticSharedBytes = offset;
    Value *address = b.CreatePtrAdd(space == Space::Global ? globals : shared, b.getInt64(offset));
    tables.variableAt[address] = add(variable, space, offset, sizeBytes);
    variable.replaceAllUsesWith(b.CreateAddrSpaceCast(address, variable.getType()));
  }

  /// PTX holds a shared address in 32 bits, which are the low ones of the real address.
  void widenSharedAddress(IntToPtrInst &cast) {
    b.SetInsertPoint(&cast);
    Value *offset = b.CreateSub(b.CreateZExtOrTrunc(cast.getOperand(0), b.getInt32Ty()),
                                b.CreatePtrToInt(shared, b.getInt32Ty()));
    cast.replaceAllUsesWith(b.CreateAddrSpaceCast(b.CreatePtrAdd(shared, offset), cast.getType()));
    cast.eraseFromParent();
  }

private:
  static uint64_t reserve(uint64_t &usedBytes, uint64_t sizeBytes, uint64_t gapBytes) {
    uint64_t offset = alignTo(usedBytes + gapBytes, gapBytes);
    usedBytes = offset + sizeBytes + gapBytes;
    return offset;
  }

  uint32_t add(const Value &variable, Space space, uint64_t offset, uint64_t sizeBytes) {
    tables.variables.push_back({offset, sizeBytes, space, tables.addText(sourceName(variable))});
    return tables.variables.size() - 1;
  }

  const DataLayout &layout;
  Tables &tables;
  ThreadBuilder b;
  Value *shared, *globals;
};

} // namespace

Value *moveToFrame(AllocaInst &local, uint64_t offsetBytes) {
  ThreadBuilder b(local.getFunction()->getEntryBlock().getTerminator());
  Value *address = b.CreatePtrAdd(b.read(b.getPtrTy(), offsetof(SanitizedThread, frame)),
                                  b.getInt64(offsetBytes));
  local.replaceAllUsesWith(address);
  local.eraseFromParent();
  return address;
}

void placeVariables(Function &function, Tables &tables) {
  Placer placer(function, tables);
  for (bool isDynamic : {false, true})
    for (GlobalVariable &variable : make_early_inc_range(function.getParent()->globals())) {
      if (isDynamic !=
          (variable.isDeclaration() && variable.getAddressSpace() == sharedAddressSpace))
        continue;
      placer.placeGlobal(variable);
      variable.eraseFromParent();
    }
  for (Instruction &instruction : make_early_inc_range(instructions(function)))
    if (auto *local = dyn_cast<AllocaInst>(&instruction))
      placer.placeLocal(*local);
    else if (auto *cast = dyn_cast<IntToPtrInst>(&instruction);
             cast && cast->getAddressSpace() == sharedAddressSpace)
      placer.widenSharedAddress(*cast);
}

} // namespace weft::cpu::sanitize
