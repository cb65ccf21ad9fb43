//===- ConvertDepth.cpp - Products and folds along the depth axis ---------===//

#include "Converter.h"

#include "weft/Analysis/KernelProfile.h"

using namespace mlir;

namespace weft::simt {

void Converter::convertFold(FoldOp op) {
  AxisSet shape = axes.getAxes(op.getValue()) | axisBit(AxisDepth);
  Value tensor = lookup(op.getValue(), shape);
  if (!op.getPrefix())
    return define(op, builder.reduce({tensor, shape}, op.getCombiner(), axisBit(AxisDepth)));
  auto combine = [&](OpBuilder &inner, ValueRange left, ValueRange right) -> SmallVector<Value> {
    return {ScalarBuilder(op.getLoc(), inner).combine(op.getCombiner(), left[0], right[0])};
  };
  auto scan =
      tt::ScanOp::create(builder, tensor, TileBuilder::getDimension(shape, AxisDepth), combine);
  define(op, {scan.getResult().front(), shape});
}

/// Without tensor cores, Triton 3.6 multiplies a loaded factor straight from an unswizzled copy in
/// shared memory. If the depth is contiguous there, neighbours along x all read one bank. Any op in
/// between brings a second copy that is free of conflicts, and LLVM removes this one.
Value Converter::avoidBankConflicts(Value source, Value factor) {
  auto load = source.getDefiningOp<LoadOp>();
  int64_t bytes = source.getType().getIntOrFloatBitWidth() / 8;
  if (!load || kernel.isForCpu() || bytes != 4 || kernel.get(Kernel::Property::Stages) == 1 ||
      estimateStride(axes, load.getOffset(), AxisDepth) != bytes)
    return factor;
  auto splat = [&](double number) {
    return builder.splat(
        arith::ConstantOp::create(builder, builder.getFloatAttr(source.getType(), number)),
        axisBit(AxisDepth) | axisBit(AxisX));
  };
  return math::FmaOp::create(builder, factor, splat(1), splat(-0.0));
}

void Converter::convertDot(DotOp op) {
  constexpr AxisSet x = axisBit(AxisX), depth = axisBit(AxisDepth), y = axisBit(AxisY);
  AxisSet shape = axes.getAxes(op.getResult());
  Value b = avoidBankConflicts(op.getB(), lookup(op.getB(), depth | x));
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
