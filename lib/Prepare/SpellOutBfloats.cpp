//===- SpellOutBfloats.cpp - Keep LLVM from computing with bfloat16 in half -===//
//
// LLVM 22's instcombine turns `half(float(b) * float(h))` into a product of halves if the operands
// have no more digits than a half. It overlooks that a bfloat16 has a wider range. So where a
// kernel also rounds to half, a bfloat16 is widened by shifting its bits.
//
//===----------------------------------------------------------------------===//

#include "Passes.h"

#include "llvm/IR/IRBuilder.h"

using namespace llvm;

namespace weft::prepare {

void spellOutBfloats(Function &kernel) {
  if (none_of(instructionsOf<FPTruncInst>(kernel),
              [](FPTruncInst *cast) { return cast->getType()->getScalarType()->isHalfTy(); }))
    return;
  for (FPExtInst *cast : instructionsOf<FPExtInst>(kernel)) {
    Type *narrow = cast->getSrcTy();
    if (!narrow->getScalarType()->isBFloatTy())
      continue;
    IRBuilder<> builder(cast);
    Value *bits =
        builder.CreateBitCast(cast->getOperand(0), narrow->getWithNewType(builder.getInt16Ty()));
    bits = builder.CreateShl(builder.CreateZExt(bits, bits->getType()->getExtendedType()), 16);
    Value *single = builder.CreateBitCast(bits, narrow->getWithNewType(builder.getFloatTy()));
    replaceInstruction(*cast, builder.CreateFPExt(single, cast->getType()));
  }
}

} // namespace weft::prepare
