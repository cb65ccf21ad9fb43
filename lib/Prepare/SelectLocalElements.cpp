//===- SelectLocalElements.cpp - Keep small indexed arrays in registers ---===//
//
// A dynamic access to a small local array becomes an access to every element that it may mean:
//
//   load a[i]      ->  i == 2 ? a[2] : i == 1 ? a[1] : a[0]
//   store v, a[i]  ->  a[k] = i == k ? v : a[k], for each k
//
// An array is rewritten only if that leaves all of its offsets constant.
//
//===----------------------------------------------------------------------===//

#include "Passes.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/Local.h"

#include <numeric>

using namespace llvm;

namespace weft::prepare {
namespace {

constexpr uint64_t maxStoredElements = 16;
/// Reading is cheaper, and in memory each thread would first have to write the whole array.
constexpr uint64_t maxLoadedElements = 64;
constexpr uint64_t maxSelectsPerArray = 1024;

/// An offset in bytes: a constant plus multiples of values.
struct Offset {
  SmallMapVector<Value *, APInt, 4> terms;
  APInt constant = APInt(64, 0);

  uint64_t strideBytes() const {
    uint64_t stride = 0;
    for (const auto &[index, scale] : terms)
      stride = std::gcd(stride, scale.abs().getZExtValue());
    return stride;
  }
};

struct DynamicAccess {
  Instruction *access;
  Offset offset;
};

uint64_t sizeBytes(const AllocaInst &local) {
  return *local.getAllocationSize(local.getDataLayout());
}

/// Returns false if the address is used for anything but plain accesses.
bool collectAccesses(Instruction &address, const Offset &offset,
                     SmallVectorImpl<DynamicAccess> &accesses) {
  return all_of(address.uses(), [&](Use &use) {
    auto *user = cast<Instruction>(use.getUser());
    if (auto *step = dyn_cast<GetElementPtrInst>(user)) {
      Offset next = offset;
      return step->collectOffset(step->getDataLayout(), 64, next.terms, next.constant) &&
             collectAccesses(*step, next, accesses);
    }
    if (auto *bulk = dyn_cast<MemIntrinsic>(user))
      return offset.terms.empty() && bulk->getLengthInBytes() && !bulk->isVolatile();
    bool isAddress = isa<LoadInst>(user) || (isa<StoreInst>(user) && use.getOperandNo() == 1);
    if (!isAddress || user->isVolatile() || user->isAtomic())
      return false;
    if (!offset.terms.empty())
      accesses.push_back({user, offset});
    return true;
  });
}

void selectElement(AllocaInst &local, Instruction &access, const Offset &offset) {
  IRBuilder<> builder(&access);
  auto stride = static_cast<int64_t>(offset.strideBytes());
  int64_t firstBytes = mod(offset.constant.getSExtValue(), stride);
  Value *index = builder.getInt32((offset.constant.getSExtValue() - firstBytes) / stride);
  for (const auto &[value, scale] : offset.terms)
    index = builder.CreateAdd(
        index, builder.CreateMul(builder.CreateSExtOrTrunc(value, builder.getInt32Ty()),
                                 builder.getInt32(scale.getSExtValue() / stride)));

  Type *type = getLoadStoreType(&access);
  uint64_t accessBytes = access.getDataLayout().getTypeStoreSize(type);
  Value *selected = Constant::getNullValue(type);
  for (uint64_t k = 0, at = firstBytes; at + accessBytes <= sizeBytes(local); ++k, at += stride) {
    Value *address = builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), &local, at);
    Align alignment = commonAlignment(local.getAlign(), at);
    Value *element = builder.CreateAlignedLoad(type, address, alignment);
    Value *isMeant = builder.CreateICmpEQ(index, builder.getInt32(k));
    if (auto *store = dyn_cast<StoreInst>(&access))
      builder.CreateAlignedStore(builder.CreateSelect(isMeant, store->getValueOperand(), element),
                                 address, alignment);
    else
      selected = k == 0 ? element : builder.CreateSelect(isMeant, element, selected);
  }
  if (isa<LoadInst>(access))
    replaceInstruction(access, selected);
  else
    access.eraseFromParent();
}

bool selectElements(AllocaInst &local) {
  SmallVector<DynamicAccess> accesses;
  if (!local.isStaticAlloca() || !collectAccesses(local, Offset(), accesses) || accesses.empty())
    return false;
  uint64_t selects = 0;
  for (const auto &[access, offset] : accesses) {
    uint64_t accessBytes = local.getDataLayout().getTypeStoreSize(getLoadStoreType(access));
    if (!isSelectable(local, *access) || offset.strideBytes() == 0)
      return false;
    selects += sizeBytes(local) / std::min(accessBytes, offset.strideBytes());
  }
  if (selects > maxSelectsPerArray)
    return false;
  // Rewriting one access can replace a value in the offset of another, so each is found afresh.
  do {
    selectElement(local, *accesses.back().access, accesses.back().offset);
    accesses.clear();
  } while (collectAccesses(local, Offset(), accesses) && !accesses.empty());
  return true;
}

} // namespace

bool isSelectable(const AllocaInst &local, const Instruction &access) {
  if (!isa<LoadInst, StoreInst>(access))
    return false;
  uint64_t accessBytes = local.getDataLayout().getTypeStoreSize(getLoadStoreType(&access));
  return sizeBytes(local) <=
         accessBytes * (isa<LoadInst>(access) ? maxLoadedElements : maxStoredElements);
}

bool selectLocalElements(Function &kernel) {
  bool changed = false;
  for (AllocaInst *local : instructionsOf<AllocaInst>(kernel))
    changed |= selectElements(*local);
  return changed;
}

} // namespace weft::prepare
