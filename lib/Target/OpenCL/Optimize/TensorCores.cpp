//===- TensorCores.cpp - Products of 16-bit factors on NVIDIA's GPUs ------===//
//
// `mma.m16n8k16` fixes which sums a lane holds, and a work-item simply stands for those threads. It
// also fixes which trips a lane supplies, but a sum does not care which trip is which, so each lane
// supplies eight in a row from one wide load.
//
//===----------------------------------------------------------------------===//

#include "TensorCores.h"

namespace weft::opencl {
namespace {

/// Where the warp's part of the tile starts.
Value getWarpOffset(ScalarBuilder &builder, Value rank, unsigned dim) {
  Value warp = builder.udiv(rank, warpSize);
  return dim ? builder.mul(builder.udiv(warp, 4), 64) : builder.mul(builder.urem(warp, 4), 32);
}

Value getQuad(ScalarBuilder &builder, Value rank) {
  return builder.udiv(builder.urem(rank, warpSize), 4);
}

} // namespace

Value getTensorOffset(ScalarBuilder &builder, Value rank, unsigned dim, uint32_t copy) {
  Value inWarp =
      dim ? builder.add(getQuad(builder, rank), 8 * copy)
          : builder.add(builder.mul(builder.urem(rank, 4), 2), (copy / 2 * 8) + (copy % 2));
  return builder.add(getWarpOffset(builder, rank, dim), inWarp);
}

SmallVector<Value> multiplyOnTensorCores(ScalarBuilder &builder, Value rank, Type factorType,
                                         SmallVector<Value> sums,
                                         function_ref<ValueRange(unsigned, Value, Value)> read) {
  Value trip = builder.mul(builder.urem(rank, 4), 8);
  auto readEighth = [&](unsigned dim, unsigned eighth) {
    Value first = builder.add(getWarpOffset(builder, rank, dim), getQuad(builder, rank));
    return read(dim, builder.add(first, 8 * eighth), trip);
  };
  SmallVector<ValueRange> columns;
  for (unsigned eighth = 0; eighth < 4; ++eighth)
    columns.push_back(readEighth(0, eighth));
  for (unsigned row = 0; row < 8; row += 2) {
    ValueRange upper = readEighth(1, row), lower = readEighth(1, row + 1);
    for (unsigned word = 0; word < 4; word += 2)
      for (auto [pair, column] : llvm::enumerate(columns)) {
        Value *top = &sums[(8 * row) + (2 * pair)], *bottom = top + 8;
        std::array<Value, 4> a = {upper[word], lower[word], upper[word + 1], lower[word + 1]};
        std::array<Value, 4> old = {top[0], top[1], bottom[0], bottom[1]};
        ValueRange next = WarpProductOp::create(builder, ValueRange(old).getTypes(), factorType, a,
                                                column.slice(word, 2), old)
                              .getResults();
        llvm::copy(next.take_front(2), top);
        llvm::copy(next.drop_front(2), bottom);
      }
  }
  return sums;
}

} // namespace weft::opencl
