//===- SplitVectors.cpp - Turn vector values into their elements ----------===//
//
// LLVM's scalarizer does the work, but leaves casts that change the number of elements. Those
// first become shifts of one wide integer.
//
//===----------------------------------------------------------------------===//

#include "Passes.h"
#include "Simplifier.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/Transforms/Scalar/InstSimplifyPass.h"
#include "llvm/Transforms/Scalar/Scalarizer.h"

using namespace llvm;

namespace weft::prepare {
namespace {

unsigned elementCount(const Type *type) {
  const auto *vector = dyn_cast<FixedVectorType>(type);
  return vector ? vector->getNumElements() : 1;
}

/// Builds each element of the result from the bits of the source elements that it overlaps.
void expandBitCast(BitCastInst &cast) {
  IRBuilder<> builder(&cast);
  Value *source = cast.getOperand(0);
  Type *type = cast.getType();
  unsigned fromBits = source->getType()->getScalarSizeInBits();
  unsigned toBits = type->getScalarSizeInBits();
  IntegerType *toInteger = builder.getIntNTy(toBits);

  Value *result = PoisonValue::get(type);
  for (unsigned to = 0; to < elementCount(type); ++to) {
    unsigned begin = to * toBits;
    Value *bits = nullptr;
    for (unsigned from = begin / fromBits; from * fromBits < begin + toBits; ++from) {
      Value *piece = builder.CreateBitCast(
          source->getType()->isVectorTy() ? builder.CreateExtractElement(source, from) : source,
          builder.getIntNTy(fromBits));
      if (from * fromBits < begin)
        piece = builder.CreateLShr(piece, begin - from * fromBits);
      piece = builder.CreateZExtOrTrunc(piece, toInteger);
      if (from * fromBits > begin)
        piece = builder.CreateShl(piece, from * fromBits - begin);
      bits = bits ? builder.CreateOr(bits, piece) : piece;
    }
    Value *element = builder.CreateBitCast(bits, type->getScalarType());
    result = type->isVectorTy() ? builder.CreateInsertElement(result, element, to) : element;
  }
  replaceInstruction(cast, result);
}

/// The scalarizer leaves volatile accesses whole.
void splitVolatileAccess(Instruction &access) {
  IRBuilder<> builder(&access);
  Type *type = getLoadStoreType(&access);
  Type *element = type->getScalarType();
  Value *loaded = PoisonValue::get(type);
  for (unsigned i = 0; i < elementCount(type); ++i) {
    Value *address =
        builder.CreateConstInBoundsGEP1_64(element, getLoadStorePointerOperand(&access), i);
    Align alignment = commonAlignment(getLoadStoreAlignment(&access),
                                      i * access.getDataLayout().getTypeAllocSize(element));
    if (isa<StoreInst>(access))
      builder.CreateAlignedStore(builder.CreateExtractElement(access.getOperand(0), i), address,
                                 alignment, /*isVolatile=*/true);
    else
      loaded = builder.CreateInsertElement(
          loaded, builder.CreateAlignedLoad(element, address, alignment, /*isVolatile=*/true), i);
  }
  if (isa<LoadInst>(access))
    access.replaceAllUsesWith(loaded);
  access.eraseFromParent();
}

bool touchesVector(const Instruction &instruction) {
  return instruction.getType()->isVectorTy() ||
         any_of(instruction.operand_values(),
                [](const Value *operand) { return operand->getType()->isVectorTy(); });
}

} // namespace

void splitVectors(Function &kernel, Simplifier &simplifier) {
  if (none_of(instructions(kernel), touchesVector))
    return;
  for (Instruction *instruction : instructionsOf(kernel)) {
    if (!touchesVector(*instruction))
      continue;
    if (auto *cast = dyn_cast<BitCastInst>(instruction))
      expandBitCast(*cast);
    else if (isa<LoadInst, StoreInst>(instruction) && instruction->isVolatile())
      splitVolatileAccess(*instruction);
  }
  ScalarizerPassOptions options;
  options.ScalarizeLoadStore = true;
  simplifier.run(kernel, ScalarizerPass(options), InstSimplifyPass());
}

} // namespace weft::prepare
