//===- Transpose.cpp - Transpose an array, one square of registers at a time //
//
// Round `r` exchanges bit `r` of the row number with bit `r` of the column number, which takes one
// shuffle of two registers for each row.
//
//===----------------------------------------------------------------------===//

#include "Arithmetic.h"
#include "Emit.h"
#include "Strided.h"

using namespace mlir;

namespace weft::cpu {

static void transposeSquare(VectorBuilder &b, MutableArrayRef<llvm::Value *> rows) {
  int side = static_cast<int>(rows.size());
  for (int bit = 1; bit < side; bit *= 2) {
    SmallVector<int> low, high;
    for (int column = 0; column < side; ++column) {
      low.push_back((column & ~bit) + (column & bit ? side : 0));
      high.push_back(low.back() | bit);
    }
    for (int row = 0; row < side; ++row)
      if (!(row & bit)) {
        llvm::Value *upper = rows[row], *lower = rows[row | bit];
        rows[row] = b.CreateShuffleVector(upper, lower, low);
        rows[row | bit] = b.CreateShuffleVector(upper, lower, high);
      }
  }
}

void emitTranspose(Evaluator &evaluator, TransposeOp op) {
  VectorBuilder &b = evaluator.builder;
  llvm::Type *element = b.storedType(
      convertElementType(b.getContext(), tt::getPointeeType(op.getSource().getType())));
  int64_t rows = op.getRowsAttr().getInt(), columns = op.getColumnsAttr().getInt();
  if (b.processor.hasRvv)
    return transposeByStrides(b, element, evaluator.evaluate(op.getSource()),
                              evaluator.evaluate(op.getDestination()), rows, columns);
  int64_t registerLanes = b.registerBits() / 8 / std::max<int64_t>(b.storedBytes(element), 4);
  int64_t side = std::min({rows, columns, registerLanes});

  auto corner = [&](Value array, llvm::Value *row, llvm::Value *column, int64_t width) {
    llvm::Value *index = b.CreateAdd(b.CreateMul(row, b.getInt64(side * width)),
                                     b.CreateMul(column, b.getInt64(side)));
    return b.elementAddress(element, evaluator.evaluate(array), index);
  };
  b.repeat(rows / side, [&](llvm::Value *down) {
    b.repeat(columns / side, [&](llvm::Value *across) {
      llvm::Value *from = corner(op.getSource(), down, across, columns);
      llvm::Value *to = corner(op.getDestination(), across, down, rows);
      SmallVector<llvm::Value *> square;
      for (int64_t row = 0; row < side; ++row)
        square.push_back(
            b.readArray(element, b.elementAddress(element, from, b.getInt64(row * columns)), side));
      transposeSquare(b, square);
      for (int64_t row = 0; row < side; ++row)
        b.writeArray(square[row], b.elementAddress(element, to, b.getInt64(row * rows)));
    });
  });
}

} // namespace weft::cpu
