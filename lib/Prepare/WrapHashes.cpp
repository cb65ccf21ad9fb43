//===- WrapHashes.cpp - Let hashes overflow a signed integer --------------===//
//
//   int h = (i * 1103515245 + 12345) & 0x7fffffff;
//
// This works under nvcc, which does not know that a thread's index `i` is positive. Weft does, and
// would conclude from the absence of overflow that the mask does nothing. But addresses are linear
// only by that same absence. So it is given up just for a product with an odd constant, as hashes
// and generators have, and only if no address is a sum of that product.
//
//===----------------------------------------------------------------------===//

#include "WrapHashes.h"

#include "Passes.h"

#include "llvm/IR/PatternMatch.h"

using namespace llvm;

namespace weft::prepare {

static bool mayBeHash(Instruction &instruction) {
  using namespace PatternMatch;
  constexpr uint64_t leastFactor = 31;
  const APInt *factor = nullptr;
  return match(&instruction, m_c_Mul(m_Value(), m_APInt(factor))) && (*factor)[0] &&
         factor->abs().uge(leastFactor);
}

static bool isLinear(const Value *value) {
  const auto *instruction = dyn_cast<Instruction>(value);
  return isa<PHINode, SelectInst, SExtInst>(value) ||
         (instruction && is_contained({Instruction::Add, Instruction::Sub, Instruction::Mul},
                                      instruction->getOpcode()));
}

void wrapHashes(Function &function) {
  SetVector<Value *> indices;
  for (GetElementPtrInst *address : instructionsOf<GetElementPtrInst>(function))
    indices.insert_range(address->indices());
  for (size_t i = 0; i < indices.size(); ++i)
    if (isLinear(indices[i]))
      indices.insert_range(cast<User>(indices[i])->operand_values());

  SetVector<Instruction *> hashes;
  for (Instruction &instruction : instructions(function))
    if (mayBeHash(instruction) && !indices.contains(&instruction))
      hashes.insert(&instruction);
  for (size_t i = 0; i < hashes.size(); ++i) {
    if (isa<OverflowingBinaryOperator>(hashes[i]))
      hashes[i]->setHasNoSignedWrap(false);
    for (User *user : hashes[i]->users())
      if (isLinear(user))
        hashes.insert(cast<Instruction>(user));
  }
}

} // namespace weft::prepare
