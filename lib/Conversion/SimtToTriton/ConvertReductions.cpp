//===- ConvertReductions.cpp - Reductions and scans over bits of the rank -===//
//
// Every side of a tile is a power of two, so a run of bits of the threads' rank is a run of bits of
// a tensor's flat index. A reshape makes it an axis:
//
//   over [4, 3] of tensor<8x32>   ->   reshape to 8x4x8, tt.reduce along axis 1
//
// `tt.reduce` adds in any order, but two numbers have only one. So an ordered sum takes one bit at
// a time, and gives exactly what the source's tree does.
//
//===----------------------------------------------------------------------===//

#include "Converter.h"

using namespace mlir;

namespace weft::simt {
namespace {

/// For each bit of a tensor's flat index, from the lowest, the bit of the rank or else -1.
using IndexBits = SmallVector<int32_t>;

IndexBits getIndexBits(const TileShape &tile, AxisSet axes) {
  IndexBits bits;
  for (unsigned axis = 0; axis < axisCount; ++axis) {
    if (!(axes & axisBit(axis)))
      continue;
    int32_t first = axis == AxisY ? llvm::countr_zero(tile[AxisX]) : 0;
    for (int32_t bit = 0; bit < llvm::countr_zero(tile[axis]); ++bit)
      bits.push_back(axis == AxisX || axis == AxisY ? first + bit : -1);
  }
  return bits;
}

/// Reshapes a tensor so that `count` bits of its index, from `low` up, are the returned axis.
unsigned isolate(TileBuilder &builder, Value &tensor, size_t total, size_t low, size_t count) {
  SmallVector<int64_t> shape;
  for (size_t bits : {total - low - count, count, low})
    if (bits)
      shape.push_back(int64_t{1} << bits);
  tensor = builder.reshape(tensor, shape);
  return total > low + count;
}

/// Repeats `reduced` along the bits of `all` that it has lost, and gives it `shape`.
Value restore(TileBuilder &builder, Value reduced, const IndexBits &all, ArrayRef<int32_t> lost,
              ArrayRef<int64_t> shape) {
  if (!isa<RankedTensorType>(reduced.getType()))
    return shape.empty() ? reduced
                         : builder.createOrFold<tt::SplatOp>(
                               tt::getTileType(shape, reduced.getType()), reduced);
  // One axis for each run of bits that are all kept or all lost.
  SmallVector<int64_t> narrow;
  SmallVector<int64_t> wide;
  std::optional<bool> wasLost;
  for (int32_t bit : llvm::reverse(all)) {
    bool isLost = llvm::is_contained(lost, bit);
    if (std::exchange(wasLost, isLost) != isLost) {
      narrow.push_back(1);
      wide.push_back(1);
    }
    narrow.back() *= isLost ? 1 : 2;
    wide.back() *= 2;
  }
  if (narrow != wide)
    reduced = tt::BroadcastOp::create(builder, tt::getTileType(wide, getElementTypeOrSelf(reduced)),
                                      builder.reshape(reduced, narrow));
  return builder.reshape(reduced, shape);
}

} // namespace

void Converter::convertRankReduction(ReduceOp op) {
  TileShape tile = kernel.getTile();
  ArrayRef<int32_t> combined = op.getBits();
  AxisSet shape = lookup(op.getValue()).axes;
  for (int32_t bit : combined)
    shape |= axisBit(1U << bit < tile[AxisX] ? AxisX : AxisY);
  Value tensor = lookup(op.getValue(), shape);
  IndexBits bits = getIndexBits(tile, shape);
  if (op.getPrefix()) {
    unsigned axis = isolate(builder, tensor, bits.size(), 0, combined.size());
    Value scanned = builder.scanAlong(tensor, axis, op.getCombiner());
    return define(op, {builder.reshape(scanned, builder.getShape(shape)), shape});
  }

  for (int32_t bit : combined) {
    auto *begin = llvm::find(bits, bit);
    if (begin == bits.end())
      continue;
    auto *end = begin + 1;
    if (!op.getOrdered()) {
      while (begin != bits.begin() && llvm::is_contained(combined, begin[-1]))
        --begin;
      while (end != bits.end() && llvm::is_contained(combined, *end))
        ++end;
    }
    unsigned axis = isolate(builder, tensor, bits.size(), begin - bits.begin(), end - begin);
    tensor = builder.reduceAlong(tensor, axis, op.getCombiner());
    bits.erase(begin, end);
  }
  AxisSet kept = shape & axes.getAxes(op.getResult());
  define(op, {restore(builder, tensor, getIndexBits(tile, kept), combined, builder.getShape(kept)),
              kept});
}

} // namespace weft::simt
