//===- Dot.cpp - A register-blocked matrix product ------------------------===//
//
// A block of the result fills half of the vector registers while `k` runs, so each element adds
// its products in order. Both operands are in buffers, and have the type of the result.
//
//===----------------------------------------------------------------------===//

#include "Dot.h"

#include "Emit.h"

using namespace mlir;

namespace weft::cpu {

RegisterBlock chooseRegisterBlock(tt::DotOp dot, const Processor &processor) {
  constexpr unsigned mostRowBits = 3;
  AxisBits rows(dot, dot.getType().getRank() - 2);
  unsigned registerLaneBits =
      llvm::Log2_32(processor.vectorBits / dot.getType().getElementTypeBitWidth());
  unsigned accumulatorBits = llvm::Log2_32(processor.vectorRegisters / 2);
  unsigned columnBits = std::min(rows.inner, registerLaneBits + accumulatorBits / 2);
  unsigned registersInRowBits = columnBits - std::min(columnBits, registerLaneBits);
  return {std::min({rows.axis, accumulatorBits - registersInRowBits, mostRowBits}), columnBits};
}

/// Row `row` of the block that the counter numbers. Blocks that share columns of B come one after
/// another, so that those stay in the cache.
static Place placeOfRow(tt::DotOp dot, unsigned columnBits, unsigned rowBits, unsigned row) {
  using Source = IndexBit::Source;
  AxisBits rows(dot, dot.getType().getRank() - 2);
  Place place{{}, columnBits};
  auto append = [&](Source source, unsigned first, unsigned count) {
    for (unsigned bit = first; bit < first + count; ++bit)
      place.bits.push_back(
          {source, static_cast<uint8_t>(source == Source::Constant ? (row >> bit) & 1 : bit)});
  };
  unsigned rowCounterBits = rows.axis - rowBits, columnCounterBits = rows.inner - columnBits;
  append(Source::Lane, 0, columnBits);
  append(Source::Counter, rowCounterBits, columnCounterBits);
  append(Source::Constant, 0, rowBits);
  append(Source::Counter, 0, rowCounterBits);
  append(Source::Counter, rowCounterBits + columnCounterBits, rows.outer);
  return place;
}

void emitDot(Evaluator &evaluator, tt::DotOp dot) {
  VectorBuilder &b = evaluator.builder;
  llvm::Type *element = evaluator.elementType(dot);
  AxisBits rows(dot, dot.getType().getRank() - 2);
  unsigned depthBits = llvm::Log2_64(dot.getA().getType().getShape().back());

  auto [rowBits, columnBits] = chooseRegisterBlock(dot, b.processor);
  unsigned lanes = 1U << columnBits;
  llvm::Type *type = vectorOf(element, lanes);

  auto at = [&](Value matrix, llvm::Value *index) {
    return b.elementAddress(element, evaluator.bufferOf(matrix), index);
  };
  auto multiplyAdd = [&](llvm::Value *x, llvm::Value *y, llvm::Value *sum) -> llvm::Value * {
    if (element->isIntegerTy())
      return b.CreateAdd(b.CreateMul(x, y), sum);
    return b.CreateIntrinsic(llvm::Intrinsic::fmuladd, {type}, {x, y, sum});
  };

  evaluator.forEachStrip(indexBits(dot) - columnBits - rowBits, [&] {
    SmallVector<llvm::Value *> sums;
    for (unsigned row = 0; row < 1U << rowBits; ++row) {
      llvm::Value *start =
          evaluator.evaluate(dot.getC(), placeOfRow(dot, columnBits, rowBits, row));
      sums.push_back(b.variable(b.widen(start, lanes)));
    }
    llvm::Value *corner = evaluator.firstIndex(placeOfRow(dot, columnBits, rowBits, 0));
    llvm::Value *aCorner = at(dot.getA(), b.CreateShl(b.CreateLShr(corner, rows.inner), depthBits));
    llvm::Value *batch = b.CreateLShr(corner, rows.inner + rows.axis);
    llvm::Value *bCorner = at(
        dot.getB(), b.CreateAdd(b.CreateShl(batch, depthBits + rows.inner),
                                b.CreateAnd(corner, llvm::maskTrailingOnes<uint64_t>(rows.inner))));

    b.repeat(int64_t{1} << depthBits, [&](llvm::Value *k) {
      llvm::Value *aColumn = b.elementAddress(element, aCorner, k);
      llvm::Value *bRow = b.readArray(
          element, b.elementAddress(element, bCorner, b.CreateShl(k, rows.inner)), lanes);
      for (auto [row, sum] : llvm::enumerate(sums)) {
        llvm::Value *factor = b.gatherArray(element, aColumn, b.getInt64(row << depthBits));
        b.CreateStore(multiplyAdd(b.widen(factor, lanes), bRow, b.CreateLoad(type, sum)), sum);
      }
    });
    for (auto [row, sum] : llvm::enumerate(sums))
      b.writeArray(b.CreateLoad(type, sum),
                   at(dot, b.CreateAdd(corner, b.getInt64(row << rows.inner))));
  });
}

} // namespace weft::cpu
