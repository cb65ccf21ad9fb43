//===- AlignAccesses.cpp - Make every access a scalar aligned to its size -===//
//
// An access to a packed field, or of a width such as 1, 24 or 128 bits, becomes accesses of the
// widest integers that its alignment allows, in address order.
//
//===----------------------------------------------------------------------===//

#include "Fields.h"
#include "Passes.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace weft::prepare {
namespace {

void splitAccess(Instruction &access, Align alignment) {
  IRBuilder<> builder(&access);
  const DataLayout &layout = access.getDataLayout();
  Type *type = getLoadStoreType(&access);
  uint64_t sizeBytes = layout.getTypeStoreSize(type);
  IntegerType *valueBits = builder.getIntNTy(layout.getTypeSizeInBits(type));
  IntegerType *memoryBits = builder.getIntNTy(8 * sizeBytes);
  SmallVector<Field> pieces;
  appendIntegerFields(pieces, access.getContext(), 0, sizeBytes,
                      std::min<uint64_t>(8, alignment.value()));

  auto *store = dyn_cast<StoreInst>(&access);
  Value *whole =
      store ? builder.CreateZExt(
                  builder.CreateBitOrPointerCast(store->getValueOperand(), valueBits), memoryBits)
            : ConstantInt::get(memoryBits, 0);
  for (const Field &piece : pieces) {
    Value *address = builder.CreateInBoundsPtrAdd(getLoadStorePointerOperand(&access),
                                                  builder.getInt64(piece.offsetBytes));
    Align pieceAlignment = commonAlignment(alignment, piece.offsetBytes);
    uint64_t shift = 8 * piece.offsetBytes;
    if (store) {
      builder.CreateAlignedStore(builder.CreateTrunc(builder.CreateLShr(whole, shift), piece.type),
                                 address, pieceAlignment, access.isVolatile());
    } else {
      Value *loaded =
          builder.CreateAlignedLoad(piece.type, address, pieceAlignment, access.isVolatile());
      whole =
          builder.CreateOr(builder.CreateShl(builder.CreateZExt(loaded, memoryBits), shift), whole);
    }
  }
  if (store)
    store->eraseFromParent();
  else
    replaceInstruction(access,
                       builder.CreateBitOrPointerCast(builder.CreateTrunc(whole, valueBits), type));
}

} // namespace

void alignAccesses(Function &kernel) {
  const DataLayout &layout = kernel.getDataLayout();
  for (Instruction *access : instructionsOf(kernel)) {
    if (!isa<LoadInst, StoreInst>(access) || access->isAtomic() ||
        getLoadStoreType(access)->isVectorTy())
      continue;
    uint64_t bits = layout.getTypeSizeInBits(getLoadStoreType(access));
    Align alignment = getLoadStoreAlignment(access);
    if (8 * alignment.value() < bits)
      alignment =
          std::max(alignment, getKnownAlignment(getLoadStorePointerOperand(access), layout));
    if (is_contained({8U, 16U, 32U, 64U}, bits) && 8 * alignment.value() >= bits)
      setLoadStoreAlignment(access, alignment);
    else
      splitAccess(*access, alignment);
  }
}

} // namespace weft::prepare
