//===- ConvertWarpProducts.cpp - A warp's matrix product as `tt.dot` ------===//
//
// The warps are the batch, and reshapes take each lane's registers to their rows and columns:
//
//   warps x 32 lanes x registers   ->   warps x 16 x depth
//
// That is right in any layout. But these are the positions that tensor cores want, so with a
// hardware thread for each lane, Triton finds that the reshapes move nothing.
//
//===----------------------------------------------------------------------===//

#include "Converter.h"

using namespace mlir;

namespace weft::simt {

void Converter::convertWarpProduct(WarpProductOp op) {
  AxisSet shape = kernel.getThreadAxes();
  int64_t warps = kernel.countLanes(shape) / warpSize;
  Type factor = op.getFactor();
  int64_t width = factor.getIntOrFloatBitWidth();
  int64_t perWord = 32 / width;
  int64_t depth = 8 * perWord;

  auto unpack = [&](ValueRange words) {
    SmallVector<Value> elements;
    for (Value word : words)
      for (int64_t at = 0; at < 32; at += width) {
        TileValue bits =
            builder.combine<arith::ShRUIOp>({lookup(word, shape), shape}, {builder.i32(at)});
        bits = builder.resize(bits, builder.getIntegerType(width));
        elements.push_back(
            tt::BitcastOp::create(builder, builder.getTileType(shape, factor), bits.value));
      }
    return builder.joinInner(elements);
  };
  auto arrange = [&](Value tensor, ArrayRef<int64_t> parts, ArrayRef<int32_t> order,
                     ArrayRef<int64_t> result) {
    return builder.reshape(tt::TransOp::create(builder, builder.reshape(tensor, parts), order),
                           result);
  };
  // A lane is a group and a member. Any order along the depth serves if both operands have it, and
  // Triton wants a lane's elements of joined tensors to be neighbours.
  Value a = arrange(unpack(op.getA()), {warps, 8, 4, 2, 2, perWord}, {0, 4, 1, 2, 3, 5},
                    {warps, 16, depth});
  Value b = arrange(unpack(op.getB()), {warps, 8, depth}, {0, 2, 1}, {warps, depth, 8});
  SmallVector<Value> sums =
      llvm::map_to_vector(op.getSums(), [&](Value sum) { return lookup(sum, shape); });
  Value c = arrange(builder.joinInner(sums), {warps, 8, 4, 2, 2}, {0, 3, 1, 2, 4}, {warps, 16, 8});

  Value d = tt::DotOp::create(builder, c.getType(), a, b, c,
                              factor.isF32() ? tt::InputPrecision::TF32 : tt::InputPrecision::IEEE);
  SmallVector<int64_t> perLane = builder.getShape(shape);
  perLane.push_back(4);
  define(op.getResults(),
         builder.splitInner(arrange(d, {warps, 2, 8, 4, 2}, {0, 2, 3, 1, 4}, perLane)));
}

} // namespace weft::simt
