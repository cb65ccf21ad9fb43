//===- SelectElements.cpp - The parts of vectors and structs --------------===//
//
// Vectors arise only from merged accesses, and have their layout in memory. A struct's fields
// follow each other as whole words or predicates.
//
//===----------------------------------------------------------------------===//

#include "Select/Selector.h"

using namespace llvm;

namespace weft::sass {

Words Selector::extractValue(const ExtractValueInst &instruction) {
  auto countWords = [&](Type *type) { return divideCeil(layout.getTypeSizeInBits(type), 32); };
  const Value *whole = instruction.getAggregateOperand();
  unsigned first = 0;
  for (Type *field : whole->getType()->subtypes().take_front(instruction.getIndices().front()))
    first += countWords(field);
  return Words(ArrayRef(words(whole)).slice(first, countWords(instruction.getType())));
}

Words Selector::extractElement(const ExtractElementInst &instruction) {
  unsigned bits = bitsOf(&instruction);
  unsigned firstBit = bits * cast<ConstantInt>(instruction.getIndexOperand())->getZExtValue();
  Words element(
      ArrayRef(words(instruction.getVectorOperand())).slice(firstBit / 32, divideCeil(bits, 32)));
  return shift(llvm::Instruction::LShr, element, number(firstBit % 32));
}

Words Selector::insertElement(Words vector, const Words &element, unsigned elementBits,
                              unsigned index) {
  unsigned firstBit = elementBits * index;
  Operand &place = vector[firstBit / 32];
  if (elementBits >= 32) {
    std::ranges::copy(element, &place);
    return vector;
  }
  std::optional<uint32_t> oldBits = asNumber(place), newBits = asNumber(element[0]);
  if (oldBits && newBits) {
    APInt bits(32, *oldBits);
    bits.insertBits(*newBits, firstBit % 32, elementBits);
    place = number(bits.getZExtValue());
    return vector;
  }
  // One hexadecimal digit for each byte: 0 to 3 name the old word's, and 4 on the element's.
  APInt selector(32, 0x3210);
  selector.insertBits(0x54, firstBit % 32 / 2, elementBits / 2);
  place = builder.compute("PRMT", {place, number(selector.getZExtValue()), element[0]});
  return vector;
}

} // namespace weft::sass
