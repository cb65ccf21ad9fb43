//===- Fields.cpp - The scalars that make up a type -----------------------===//
//
// Kernel parameters and copies are both taken apart by these fields.
//
//===----------------------------------------------------------------------===//

#include "Fields.h"

#include "llvm/IR/DerivedTypes.h"

using namespace llvm;

namespace weft::prepare {
namespace {

void appendFields(SmallVectorImpl<Field> &fields, Type *type, uint64_t begin,
                  const DataLayout &layout) {
  LLVMContext &context = type->getContext();
  uint64_t end = begin + layout.getTypeAllocSize(type);
  uint64_t covered = begin;
  auto appendElement = [&](Type *element, uint64_t offsetBytes) {
    appendIntegerFields(fields, context, covered, offsetBytes, 8, /*isPadding=*/true);
    appendFields(fields, element, offsetBytes, layout);
    covered = offsetBytes + layout.getTypeAllocSize(element);
  };

  auto *structType = dyn_cast<StructType>(type);
  if (structType && !(structType->hasName() && structType->getName().starts_with("union."))) {
    for (auto [element, offset] :
         zip(structType->elements(), layout.getStructLayout(structType)->getMemberOffsets()))
      appendElement(element, begin + offset);
  } else if (auto *array = dyn_cast<ArrayType>(type)) {
    while (covered < end)
      appendElement(array->getElementType(), covered);
  } else if (auto *vector = dyn_cast<FixedVectorType>(type)) {
    for (unsigned i = 0; i < vector->getNumElements() && covered < end; ++i)
      appendElement(vector->getElementType(), covered);
  } else if (type->isPointerTy() || type->isFloatingPointTy()) {
    fields.push_back({begin, type});
    return;
  } else {
    appendIntegerFields(fields, context, begin, end,
                        std::min<uint64_t>(8, layout.getABITypeAlign(type).value()));
    return;
  }
  appendIntegerFields(fields, context, covered, end, 8, /*isPadding=*/true);
}

} // namespace

SmallVector<Field> fieldsOf(Type *type, const DataLayout &layout) {
  SmallVector<Field> fields;
  appendFields(fields, type, 0, layout);
  return fields;
}

void appendIntegerFields(SmallVectorImpl<Field> &fields, LLVMContext &context, uint64_t begin,
                         uint64_t end, uint64_t maxBytes, bool isPadding) {
  while (begin < end) {
    uint64_t sizeBytes = MinAlign(bit_floor(std::min(end - begin, maxBytes)), begin);
    fields.push_back({begin, Type::getIntNTy(context, 8 * sizeBytes), isPadding});
    begin += sizeBytes;
  }
}

} // namespace weft::prepare
