//===- IntegerOperations.cpp - Bring integer intrinsics to the 32 bits that the GPU has -===//

#include "Lower/Expansion.h"
#include "Lower/Lower.h"

#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace weft::sass {
namespace {

/// The intrinsic on one word, defined for zero as well.
Lanes onWord(Intrinsic::ID id, Lanes x) {
  if (id == Intrinsic::ctlz || id == Intrinsic::cttz)
    return math::intrinsic(id, {x, x.with(x.builder->getFalse())});
  return math::intrinsic(id, x);
}

Lanes onTwoWords(Intrinsic::ID id, Lanes x) {
  Lanes low = onWord(id, resize(x, 32)), high = onWord(id, resize(x >> 32, 32));
  auto continued = [](Lanes first, Lanes second) {
    return resize(select(compare(CmpInst::ICMP_EQ, first, 32), second + 32, first), 64);
  };
  switch (id) {
  case Intrinsic::ctpop:
    return resize(low + high, 64);
  case Intrinsic::ctlz:
    return continued(high, low);
  case Intrinsic::cttz:
    return continued(low, high);
  default:
    return resize(low, 64) << 32 | resize(high, 64);
  }
}

Lanes onPartOfWord(Intrinsic::ID id, Lanes x, unsigned bits) {
  Lanes word = resize(x, 32);
  switch (id) {
  case Intrinsic::ctpop:
    return onWord(id, word);
  case Intrinsic::ctlz:
    return onWord(id, word) - (32 - bits);
  case Intrinsic::cttz:
    return onWord(id, word | (1 << bits));
  default:
    return shiftRight(onWord(id, word), 32 - bits);
  }
}

Lanes funnelShift(bool isLeft, Lanes high, Lanes low, Lanes amount, unsigned bits) {
  IRBuilderBase &builder = *high.builder;
  // Shifting by one first keeps the other shift below the width.
  amount = amount & (bits - 1);
  Lanes rest = amount ^ (bits - 1);
  return high.with(builder.CreateOr(
      builder.CreateShl((isLeft ? high : high << 1).value, (isLeft ? amount : rest).value),
      builder.CreateLShr((isLeft ? shiftRight(low, 1) : low).value,
                         (isLeft ? rest : amount).value)));
}

Value *expand(IRBuilder<> &builder, llvm::Instruction &instruction) {
  auto *call = dyn_cast<IntrinsicInst>(&instruction);
  if (!call || !call->getType()->isIntegerTy() || call->getType()->isIntegerTy(32))
    return nullptr;
  unsigned bits = call->getType()->getIntegerBitWidth();
  auto operand = [&](unsigned index) { return Lanes{&builder, call->getArgOperand(index)}; };
  Lanes x = operand(0);
  if (auto *extreme = dyn_cast<MinMaxIntrinsic>(call))
    return select(compare(extreme->getPredicate(), x, operand(1)), x, operand(1)).value;
  switch (Intrinsic::ID id = call->getIntrinsicID()) {
  case Intrinsic::abs:
    return select(signBit(x), 0 - x, x).value;
  case Intrinsic::fshl:
  case Intrinsic::fshr:
    return funnelShift(id == Intrinsic::fshl, x, operand(1), operand(2), bits).value;
  case Intrinsic::ctpop:
  case Intrinsic::ctlz:
  case Intrinsic::cttz:
  case Intrinsic::bswap:
  case Intrinsic::bitreverse:
    return (bits == 64 ? onTwoWords(id, x) : resize(onPartOfWord(id, x, bits), bits)).value;
  default:
    return nullptr;
  }
}

} // namespace

void expandIntegerOperations(Function &kernel) { expandEach(kernel, expand); }

} // namespace weft::sass
