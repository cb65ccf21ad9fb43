//===- ExpandWarpProducts.cpp - Multiply a warp's matrices with shuffles --===//
//
// For each sum, a lane fetches a row and a column from the lanes that hold them, and adds their
// products in order. Lane `4 * group + member` holds words `member` and `member + 4` of rows
// `group` and `group + 8`, and of column `group`.
//
//===----------------------------------------------------------------------===//

#include "weft/Prepare/ExpandWarpProducts.h"

#include "Builtins.h"
#include "Passes.h"

using namespace llvm;

namespace weft {
namespace {

/// The types and the arguments of `__weft_mma`, as docs/builtins.md gives them.
enum Factor : uint8_t { Half, BFloat, Tf32, SignedByte, UnsignedByte };
enum Position : uint8_t { TypeOfA, TypeOfB, Element, FirstOfA, FirstOfB = 7, FirstSum = 9 };

uint64_t constantAt(CallInst &call, Position position) {
  return cast<ConstantInt>(call.getArgOperand(position))->getZExtValue();
}

/// Works within one block, in which a product's sums share what they fetch.
class Expander {
public:
  explicit Expander(CallInst &first) : builder(&first), lane(prepare::emitLaneId(builder)) {}

  void expand(CallInst &call) {
    builder.SetInsertPoint(&call);
    uint64_t element = constantAt(call, Element);
    bool isFloat = constantAt(call, TypeOfA) <= Tf32;
    Value *sum = builder.CreateBitCast(call.getArgOperand(FirstSum + element),
                                       isFloat ? builder.getFloatTy() : builder.getInt32Ty());
    for (unsigned word = 0; word < 8; ++word) {
      unsigned tile = word / 4;
      Value *ofRow = fetch(call.getArgOperand(FirstOfA + (2 * tile) + (element / 2)), word % 4,
                           /*isColumn=*/false);
      Value *ofColumn = fetch(call.getArgOperand(FirstOfB + tile), (element % 2 * 4) + (word % 4),
                              /*isColumn=*/true);
      SmallVector<Value *> row = unpack(ofRow, constantAt(call, TypeOfA));
      for (auto [x, y] : zip(row, unpack(ofColumn, constantAt(call, TypeOfB))))
        sum = isFloat ? builder.CreateFMA(x, y, sum)
                      : builder.CreateAdd(sum, builder.CreateMul(x, y));
    }
    prepare::replaceInstruction(call, builder.CreateBitCast(sum, builder.getInt32Ty()));
  }

private:
  /// `word` in the lane that is `offset` after the first to hold this lane's rows or columns.
  Value *fetch(Value *word, unsigned offset, bool isColumn) {
    if (isa<Constant>(word))
      return word;
    Value *&known = fetched[{word, offset, isColumn}];
    if (!known) {
      Value *first =
          isColumn ? builder.CreateShl(builder.CreateAnd(lane, 3), 3) : builder.CreateAnd(lane, 28);
      known = prepare::emitShuffle(builder, word, builder.CreateOr(first, offset));
    }
    return known;
  }

  /// The elements of a word, as the type in which products are summed.
  SmallVector<Value *> unpack(Value *word, uint64_t factor) {
    if (factor == Tf32)
      return {builder.CreateBitCast(builder.CreateAnd(word, 0xffffe000), builder.getFloatTy())};
    unsigned width = factor < Tf32 ? 16 : 8;
    Type *narrow = factor == Half ? builder.getHalfTy() : builder.getBFloatTy();
    SmallVector<Value *> elements;
    for (unsigned at = 0; at < 32; at += width) {
      Value *bits = builder.CreateTrunc(builder.CreateLShr(word, at), builder.getIntNTy(width));
      elements.push_back(
          factor < Tf32
              ? builder.CreateFPExt(builder.CreateBitCast(bits, narrow), builder.getFloatTy())
              : builder.CreateIntCast(bits, builder.getInt32Ty(), factor == SignedByte));
    }
    return elements;
  }

  IRBuilder<> builder;
  Value *lane;
  DenseMap<std::tuple<Value *, unsigned, unsigned>, Value *> fetched;
};

} // namespace

void expandWarpProducts(Function &kernel, bool keepsFloats) {
  for (BasicBlock &block : kernel) {
    std::optional<Expander> expander;
    for (Instruction &instruction : make_early_inc_range(block)) {
      if (prepare::calleeName(instruction) != "__weft_mma")
        continue;
      // A call that does not name its types is left for the back end to refuse.
      auto &call = cast<CallInst>(instruction);
      if (!std::all_of(call.arg_begin(), call.arg_begin() + FirstOfA, IsaPred<ConstantInt>) ||
          constantAt(call, Element) > 3 || (keepsFloats && constantAt(call, TypeOfA) <= Tf32))
        continue;
      if (!expander)
        expander.emplace(call);
      expander->expand(call);
    }
  }
}

} // namespace weft
