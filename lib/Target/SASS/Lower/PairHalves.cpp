//===- PairHalves.cpp - Compute on two 16-bit floats at once --------------===//
//
// Preparation splits a `half2` into scalars. This starts wherever two of them are packed into a
// word, or are computed alike from the halves of one, and follows their operands back for as long
// as those correspond, around loops too. Each value then has a word that holds it and its partner.
//
//===----------------------------------------------------------------------===//

#include "Lower/Expansion.h"
#include "Lower/Lower.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace weft::sass {
namespace {

using Op = llvm::Instruction;

/// Bounds the recursion, and the search for an instruction's partner.
constexpr unsigned maxDepth = 200, maxDistance = 200;
constexpr uint32_t signBits = 0x80008000, bfloatOnes = 0x3f803f80;

Value *stripBitCasts(Value *value) {
  while (isa<BitCastInst>(value) && !cast<Op>(value)->getOperand(0)->getType()->isVectorTy())
    value = cast<Op>(value)->getOperand(0);
  return value;
}

/// One of the 16-bit pieces of a word or a vector, counted from the lowest.
struct Piece {
  Value *whole;
  uint64_t index;
};

std::optional<Piece> asPiece(Value *value) {
  Piece piece = {nullptr, 0};
  value = stripBitCasts(value);
  if (match(value, m_ExtractElt(m_Value(piece.whole), m_ConstantInt(piece.index))))
    return piece;
  if (!match(value, m_Trunc(m_Value(piece.whole))) || !piece.whole->getType()->isIntegerTy(32))
    return std::nullopt;
  if (Value *word = nullptr; match(piece.whole, m_LShr(m_Value(word), m_SpecificInt(16))))
    return Piece{word, 1};
  return piece;
}

bool shareWord(Value *low, Value *high) {
  std::optional<Piece> first = asPiece(low), second = asPiece(high);
  return first && second && first->whole == second->whole && first->index % 2 == 0 &&
         second->index == first->index + 1;
}

Intrinsic::ID intrinsicOf(const Op &instruction) {
  const auto *call = dyn_cast<IntrinsicInst>(&instruction);
  return call ? call->getIntrinsicID() : Intrinsic::not_intrinsic;
}

class Pairer {
public:
  Pairer(Function &function, const InstructionSet &set)
      : builder(function.getContext()), set(set) {}

  void visit(Op &instruction) {
    Value *low = nullptr, *high = nullptr, *rest = nullptr;
    uint64_t index = 0;
    if (instruction.getType()->isIntegerTy(32) &&
        match(&instruction,
              m_c_Or(m_Shl(m_ZExt(m_Value(high)), m_SpecificInt(16)), m_ZExt(m_Value(low)))) &&
        low->getType()->isIntegerTy(16) && high->getType()->isIntegerTy(16)) {
      instruction.replaceAllUsesWith(pair(low, high, instruction));
    } else if (match(&instruction,
                     m_InsertElt(m_Value(rest), m_Value(high), m_ConstantInt(index))) &&
               high->getType()->getPrimitiveSizeInBits() == 16 && index % 2 == 1 &&
               match(rest, m_InsertElt(m_Value(rest), m_Value(low), m_SpecificInt(index - 1)))) {
      Value *word = pair(low, high, instruction);
      builder.SetInsertPoint(&instruction);
      instruction.replaceAllUsesWith(builder.CreateBitCast(
          builder.CreateInsertElement(asWords(rest), word, index / 2), instruction.getType()));
    } else if (Op *partner = findPartner(instruction)) {
      pair(&instruction, partner, *partner);
    }
  }

private:
  bool hasPairedForm(const Op &instruction) const {
    Type *type = instruction.getType();
    if (!type->isHalfTy() && !(type->isBFloatTy() && set.has("HFMA2.BF16_V2")))
      return false;
    if (isa<FPTruncInst>(instruction))
      return instruction.getOperand(0)->getType()->isFloatTy() &&
             !packingMnemonic(set, type->isHalfTy()).empty();
    Intrinsic::ID id = intrinsicOf(instruction);
    return is_contained({Op::FAdd, Op::FSub, Op::FMul}, instruction.getOpcode()) ||
           isa<UnaryOperator>(instruction) || id == Intrinsic::fma || id == Intrinsic::fabs ||
           ((id == Intrinsic::minnum || id == Intrinsic::maxnum) && set.has("HMNMX2"));
  }

  static bool correspond(const Op &low, const Op &high) {
    return &low != &high && low.getParent() == high.getParent() &&
           low.getOpcode() == high.getOpcode() && low.getType() == high.getType() &&
           intrinsicOf(low) == intrinsicOf(high);
  }

  /// A later instruction that does to the high half of a word what `low` does to the low half.
  Op *findPartner(Op &low) const {
    if (!hasPairedForm(low) || low.use_empty() || paired.contains(&low))
      return nullptr;
    unsigned distance = 0;
    for (Op *high = low.getNextNode(); high && distance++ < maxDistance;
         high = high->getNextNode()) {
      if (!correspond(low, *high) || paired.contains(high))
        continue;
      auto operands = zip_equal(low.operand_values(), high->operand_values());
      if (any_of(operands, [](auto both) { return std::apply(shareWord, both); }) &&
          none_of(high->operand_values(), [&](Value *each) { return stripBitCasts(each) == &low; }))
        return high;
    }
    return nullptr;
  }

  Value *asWords(Value *vector) {
    return builder.CreateBitCast(
        vector, FixedVectorType::get(builder.getInt32Ty(),
                                     vector->getType()->getPrimitiveSizeInBits() / 32));
  }

  /// A word that is available at `user`.
  Value *pair(Value *low, Value *high, Op &user, unsigned depth = 0) {
    low = stripBitCasts(low);
    high = stripBitCasts(high);
    if (Value *known = words.lookup({low, high}))
      return known;
    builder.SetInsertPoint(&user);
    if (shareWord(low, high)) {
      auto [whole, index] = *asPiece(low);
      return whole->getType()->isVectorTy()
                 ? builder.CreateExtractElement(asWords(whole), index / 2)
                 : whole;
    }
    auto *first = dyn_cast<Op>(low), *second = dyn_cast<Op>(high);
    if (first && second && depth < maxDepth && correspond(*first, *second) &&
        !paired.contains(first) && !paired.contains(second)) {
      if (isa<PHINode>(first))
        return pairPhis(*cast<PHINode>(first), *cast<PHINode>(second), depth);
      if (hasPairedForm(*first) && hasPairedForm(*second))
        return pairOperations(*first, *second, depth);
    }
    auto widen = [&](Value *half) {
      return builder.CreateZExt(builder.CreateBitCast(half, builder.getInt16Ty()),
                                builder.getInt32Ty());
    };
    if (isa<Constant>(low) && isa<Constant>(high))
      return builder.CreateOr(widen(low), builder.CreateShl(widen(high), 16));
    Type *type = FixedVectorType::get(builder.getInt16Ty(), 2);
    Value *packed = Constant::getNullValue(type);
    for (auto [index, half] : enumerate(std::array{low, high}))
      packed = builder.CreateInsertElement(
          packed, builder.CreateBitCast(half, builder.getInt16Ty()), index);
    return builder.CreateBitCast(packed, builder.getInt32Ty());
  }

  /// The builder is where `word` is available, and earlier users keep the scalar.
  void takeHalvesFrom(Value *word, Op &low, Op &high) {
    words[{&low, &high}] = word;
    for (Op *half : {&low, &high}) {
      Value *bits = builder.CreateTrunc(half == &low ? word : builder.CreateLShr(word, 16),
                                        builder.getInt16Ty());
      auto *piece = cast<Op>(builder.CreateBitCast(bits, half->getType()));
      half->replaceUsesWithIf(piece, [&](Use &use) {
        auto *user = cast<Op>(use.getUser());
        return isa<PHINode>(user) || user->getParent() != piece->getParent() ||
               piece->comesBefore(user);
      });
    }
  }

  Value *pairPhis(PHINode &low, PHINode &high, unsigned depth) {
    paired.insert_range(std::array{&low, &high});
    BasicBlock *block = low.getParent();
    PHINode *word = PHINode::Create(builder.getInt32Ty(), 2, "", block->begin());
    builder.SetInsertPoint(block->getFirstInsertionPt());
    takeHalvesFrom(word, low, high);
    for (BasicBlock *from : low.blocks()) {
      int known = word->getBasicBlockIndex(from);
      word->addIncoming(known >= 0 ? word->getIncomingValue(known)
                                   : pair(low.getIncomingValueForBlock(from),
                                          high.getIncomingValueForBlock(from),
                                          *from->getTerminator(), depth + 1),
                        from);
    }
    return word;
  }

  Value *pairOperations(Op &low, Op &high, unsigned depth) {
    paired.insert_range(std::array{&low, &high});
    Op &later = low.comesBefore(&high) ? high : low;
    // A way around a loop may ask for the word before it is made.
    builder.SetInsertPoint(&later);
    auto *placeholder = builder.Insert(new FreezeInst(PoisonValue::get(builder.getInt32Ty())));
    words[{&low, &high}] = placeholder;
    SmallVector<Lanes> operands;
    if (isa<FPTruncInst>(low))
      operands = {{&builder, high.getOperand(0)}, {&builder, low.getOperand(0)}};
    else
      for (unsigned index = 0; index < low.getNumOperands() - isa<CallInst>(low); ++index)
        operands.push_back({&builder, pair(low.getOperand(index), high.getOperand(index),
                                           *placeholder, depth + 1)});
    builder.SetInsertPoint(placeholder);
    placeholder->setOperand(0, compute(low, operands).value);
    builder.SetInsertPoint(&later);
    takeHalvesFrom(placeholder, low, high);
    return placeholder;
  }

  Lanes compute(const Op &model, SmallVector<Lanes> x) {
    bool isHalf = model.getType()->isHalfTy();
    auto bits = [&](uint32_t value) { return x[0].with(builder.getInt32(value)); };
    Intrinsic::ID id = intrinsicOf(model);
    if (isa<FPTruncInst>(model))
      return machine(packingMnemonic(set, isHalf), x, builder.getInt32Ty());
    if (isa<UnaryOperator>(model))
      return x[0] ^ bits(signBits);
    if (id == Intrinsic::fabs)
      return x[0] & bits(~signBits);
    if (id == Intrinsic::minnum || id == Intrinsic::maxnum)
      return machine(isHalf ? "HMNMX2" : "HMNMX2.BF16_V2",
                     {x[0], x[1], x[0].with(builder.getInt1(id == Intrinsic::minnum))});
    if (model.getOpcode() == Op::FSub)
      x[1] = x[1] ^ bits(signBits);
    bool isProduct = model.getOpcode() == Op::FMul;
    if (isHalf)
      return machine(id == Intrinsic::fma ? "HFMA2" : isProduct ? "HMUL2" : "HADD2", x);
    if (id != Intrinsic::fma)
      x.insert(x.begin() + (isProduct ? 2 : 1), bits(isProduct ? signBits : bfloatOnes));
    return machine("HFMA2.BF16_V2", x);
  }

  IRBuilder<> builder;
  const InstructionSet &set;
  DenseMap<std::pair<Value *, Value *>, Value *> words;
  SmallPtrSet<Op *, 16> paired;
};

} // namespace

StringRef packingMnemonic(const InstructionSet &set, bool toHalf) {
  for (StringRef mnemonic : {toHalf ? "F2FP.F16.F32.PACK_AB" : "F2FP.BF16.F32.PACK_AB",
                             toHalf ? "F2FP.PACK_AB" : "F2FP.BF16.PACK_AB"})
    if (set.has(mnemonic))
      return mnemonic;
  return {};
}

void pairHalves(Function &function, const InstructionSet &set) {
  if (none_of(instructions(function), [](Op &each) { return each.getType()->is16bitFPTy(); }))
    return;
  SmallVector<Op *> order;
  for (BasicBlock *block : ReversePostOrderTraversal<Function *>(&function))
    append_range(order, make_pointer_range(*block));
  Pairer pairer(function, set);
  for (Op *instruction : order)
    pairer.visit(*instruction);
}

} // namespace weft::sass
