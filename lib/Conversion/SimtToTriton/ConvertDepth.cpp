//===- ConvertDepth.cpp - Products and folds along the depth axis ---------===//

#include "Converter.h"

using namespace mlir;

namespace weft::simt {

void Converter::convertFold(FoldOp op) {
  AxisSet shape = axes.getAxes(op.getValue()) | axisBit(AxisDepth);
  Value tensor = lookup(op.getValue(), shape);
  if (!op.getPrefix())
    return define(op, builder.reduce({tensor, shape}, op.getCombiner(), axisBit(AxisDepth)));
  unsigned dimension = TileBuilder::getDimension(shape, AxisDepth);
  define(op, {builder.scanAlong(tensor, dimension, op.getCombiner()), shape});
}

void Converter::convertDot(DotOp op) {
  constexpr AxisSet x = axisBit(AxisX), depth = axisBit(AxisDepth), y = axisBit(AxisY);
  AxisSet shape = axes.getAxes(op.getResult());
  Value b = lookup(op.getB(), depth | x);
  Value sum = lookup(op.getSum(), shape);
  Value a;
  if (axes.getAxes(op.getA()) & x) {
    // A batch of one-by-one products.
    int64_t batch = kernel.getTile()[AxisX], length = kernel.getTile()[AxisDepth];
    auto byLane = [&](Value tensor) {
      return tt::TransOp::create(builder, tensor, ArrayRef<int32_t>{1, 0});
    };
    a = builder.reshape(byLane(lookup(op.getA(), depth | x)), {batch, 1, length});
    b = builder.reshape(byLane(b), {batch, length, 1});
    sum = builder.reshape(sum, {batch, 1, 1});
  } else {
    a = lookup(op.getA(), y | depth);
    sum = builder.reshape(sum, builder.getShape(y | x));
  }
  Value product = tt::DotOp::create(builder, sum.getType(), a, b, sum);
  define(op, {builder.reshape(product, builder.getShape(shape)), shape});
}

} // namespace weft::simt
