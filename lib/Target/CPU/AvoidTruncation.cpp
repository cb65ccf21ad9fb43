//===- AvoidTruncation.cpp - Round magnitudes down instead ----------------===//
//
// qemu 7.2, which Debian 12 has, aborts on `vfcvt.rtz` and its kin unless other floating-point
// work comes just before. LLVM makes one conversion of a `floor` and its cast, with another
// instruction.
//
//   Before:  fptosi %x
//   After:   %m = fptoui (floor (fabs %x));  select (%x < 0), -%m, %m
//
//===----------------------------------------------------------------------===//

#include "AvoidTruncation.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace weft::cpu {

static Value *floorOfMagnitude(IRBuilder<> &builder, Value *x) {
  return builder.CreateUnaryIntrinsic(Intrinsic::floor,
                                      builder.CreateUnaryIntrinsic(Intrinsic::fabs, x));
}

static Value *convert(IRBuilder<> &builder, Instruction &cast) {
  Value *x = cast.getOperand(0);
  Type *type = cast.getType();
  // LLVM fuses the two only where the lanes keep their width.
  unsigned bits = std::max({x->getType()->getScalarSizeInBits(), type->getScalarSizeInBits(), 32U});
  x = builder.CreateFPExt(
      x, type->getWithNewType(bits == 32 ? builder.getFloatTy() : builder.getDoubleTy()));
  Value *magnitude = builder.CreateTrunc(
      builder.CreateFPToUI(floorOfMagnitude(builder, x), type->getWithNewBitWidth(bits)), type);
  if (isa<FPToUIInst>(cast))
    return magnitude;
  return builder.CreateSelect(builder.CreateFCmpOLT(x, Constant::getNullValue(x->getType())),
                              builder.CreateNeg(magnitude), magnitude);
}

void avoidTruncatingConversions(Module &module) {
  for (Function &function : module)
    for (Instruction &instruction : make_early_inc_range(instructions(function))) {
      auto *call = dyn_cast<IntrinsicInst>(&instruction);
      bool truncates = call && call->getIntrinsicID() == Intrinsic::trunc;
      if (!instruction.getType()->isVectorTy() ||
          !(truncates || isa<FPToSIInst, FPToUIInst>(instruction)))
        continue;
      IRBuilder<> builder(&instruction);
      Value *x = instruction.getOperand(0);
      instruction.replaceAllUsesWith(truncates
                                         ? builder.CreateCopySign(floorOfMagnitude(builder, x), x)
                                         : convert(builder, instruction));
      instruction.eraseFromParent();
    }
}

} // namespace weft::cpu
