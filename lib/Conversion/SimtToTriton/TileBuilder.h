//===- TileBuilder.h - Tensors whose dimensions are a tile's axes ---------===//
#pragma once

#include "weft/Dialect/Simt/Kernel.h"
#include "weft/Dialect/Simt/ScalarBuilder.h"
#include "weft/Dialect/Triton/TritonDialect.h"

namespace weft::simt {

/// A tensor with one dimension for each of `axes`, from z inwards; a scalar if there is none.
struct TileValue {
  mlir::Value value;
  AxisSet axes = 0;
};

class TileBuilder : public ScalarBuilder {
public:
  TileBuilder(Kernel kernel, mlir::Block *block)
      : ScalarBuilder(kernel.getLoc(), block, block->end()), tile(kernel.getTile()) {}

  llvm::SmallVector<int64_t> getShape(AxisSet axes) const;
  mlir::Type getTileType(AxisSet axes, mlir::Type element) const;
  /// Where `axis` is among the dimensions of a tensor over `axes`.
  static unsigned getDimension(AxisSet axes, unsigned axis);

  /// Repeats a value along the axes that it lacks.
  Value broadcast(TileValue source, AxisSet axes);
  Value splat(Value scalar, AxisSet axes) { return broadcast({scalar}, axes); }
  TileValue lane(unsigned axis);
  /// Extends or truncates signed integers.
  TileValue resize(TileValue source, mlir::Type element);
  /// Applies a binary op to the common shape of its operands.
  template <typename Op>
  TileValue combine(TileValue a, TileValue b) {
    AxisSet axes = a.axes | b.axes;
    Value left = broadcast(a, axes);
    Value right = broadcast(b, axes);
    return {createOrFold<Op>(left, right), axes};
  }
  TileValue advance(TileValue pointers, TileValue offsets);
  /// Along one dimension of any tensor.
  Value reduceAlong(Value tensor, unsigned dimension, Combiner combiner);
  Value scanAlong(Value tensor, unsigned dimension, Combiner combiner);
  /// Combines along the axes of `over` that the source has.
  TileValue reduce(TileValue source, Combiner combiner, AxisSet over);

  Value reshape(Value source, llvm::ArrayRef<int64_t> shape);
  /// Repeats a tensor along a new last dimension.
  Value repeatInner(Value source, int64_t count);
  /// The slices along the last dimension, and the inverse.
  llvm::SmallVector<Value> splitInner(Value source);
  Value joinInner(llvm::ArrayRef<Value> slices);

private:
  TileShape tile;
};

} // namespace weft::simt
