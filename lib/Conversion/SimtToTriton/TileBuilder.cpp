//===- TileBuilder.cpp - Tensors whose dimensions are a tile's axes -------===//

#include "TileBuilder.h"

using namespace mlir;

namespace weft::simt {

SmallVector<int64_t> TileBuilder::getShape(AxisSet axes) const {
  SmallVector<int64_t> shape;
  for (unsigned axis : llvm::reverse(llvm::seq(axisCount)))
    if (axes & axisBit(axis))
      shape.push_back(tile[axis]);
  return shape;
}

Type TileBuilder::getTileType(AxisSet axes, Type element) const {
  return tt::getTileType(getShape(axes), element);
}

unsigned TileBuilder::getDimension(AxisSet axes, unsigned axis) {
  return llvm::popcount(axes >> (axis + 1));
}

Value TileBuilder::broadcast(TileValue source, AxisSet axes) {
  assert((source.axes & ~axes) == 0 && "a value varies where its user may not");
  if (source.axes == axes)
    return source.value;
  Type type = getTileType(axes, getElementTypeOrSelf(source.value));
  if (!source.axes)
    return createOrFold<tt::SplatOp>(type, source.value);
  Value value = source.value;
  for (unsigned axis : llvm::reverse(llvm::seq(axisCount)))
    if (axes & ~source.axes & axisBit(axis))
      value = createOrFold<tt::ExpandDimsOp>(value, getDimension(axes, axis));
  return createOrFold<tt::BroadcastOp>(type, value);
}

TileValue TileBuilder::lane(unsigned axis) {
  if (tile[axis] == 1)
    return {i32(0)};
  return {tt::MakeRangeOp::create(*this, tile[axis]), axisBit(axis)};
}

TileValue TileBuilder::resize(TileValue source, Type element) {
  unsigned from = getElementTypeOrSelf(source.value).getIntOrFloatBitWidth();
  Type type = getTileType(source.axes, element);
  if (from < element.getIntOrFloatBitWidth())
    source.value = createOrFold<arith::ExtSIOp>(type, source.value);
  else if (from > element.getIntOrFloatBitWidth())
    source.value = createOrFold<arith::TruncIOp>(type, source.value);
  return source;
}

TileValue TileBuilder::advance(TileValue pointers, TileValue offsets) {
  return matchPattern(offsets.value, m_Zero()) ? pointers
                                               : combine<tt::AddPtrOp>(pointers, offsets);
}

template <typename Op>
static Value combineAlong(TileBuilder &builder, Value tensor, unsigned dimension,
                          Combiner combiner) {
  auto combinePair = [&](OpBuilder &inner, ValueRange left,
                         ValueRange right) -> SmallVector<Value> {
    return {ScalarBuilder(builder.getLoc(), inner).combine(combiner, left[0], right[0])};
  };
  return Op::create(builder, tensor, dimension, combinePair).getResult().front();
}

Value TileBuilder::reduceAlong(Value tensor, unsigned dimension, Combiner combiner) {
  return combineAlong<tt::ReduceOp>(*this, tensor, dimension, combiner);
}

Value TileBuilder::scanAlong(Value tensor, unsigned dimension, Combiner combiner) {
  return combineAlong<tt::ScanOp>(*this, tensor, dimension, combiner);
}

TileValue TileBuilder::reduce(TileValue source, Combiner combiner, AxisSet over) {
  if (llvm::popcount(source.axes) > 1 && (source.axes & ~over) == 0) {
    // One reduction, in whatever order the elements are held, instead of one for each axis.
    Type flat = RankedTensorType::get({cast<ShapedType>(source.value.getType()).getNumElements()},
                                      getElementTypeOrSelf(source.value));
    Value elements = tt::ReshapeOp::create(*this, flat, source.value, /*allow_reorder=*/true);
    return {reduceAlong(elements, 0, combiner)};
  }
  for (unsigned axis = 0; axis < axisCount; ++axis)
    if (source.axes & over & axisBit(axis))
      source = {reduceAlong(source.value, getDimension(source.axes, axis), combiner),
                source.axes & ~axisBit(axis)};
  return source;
}

Value TileBuilder::reshape(Value source, ArrayRef<int64_t> shape) {
  return createOrFold<tt::ReshapeOp>(RankedTensorType::get(shape, getElementTypeOrSelf(source)),
                                     source);
}

Value TileBuilder::repeatInner(Value source, int64_t count) {
  SmallVector<int64_t> shape(tt::getShape(source.getType()));
  Value expanded = createOrFold<tt::ExpandDimsOp>(source, shape.size());
  shape.push_back(count);
  return createOrFold<tt::BroadcastOp>(RankedTensorType::get(shape, getElementTypeOrSelf(source)),
                                       expanded);
}

SmallVector<Value> TileBuilder::splitInner(Value source) {
  SmallVector<int64_t> shape(tt::getShape(source.getType()));
  if (shape.back() == 2)
    return tt::SplitOp::create(*this, source).getResults();
  shape.back() /= 2;
  shape.push_back(2);
  auto halves = tt::SplitOp::create(*this, reshape(source, shape));
  SmallVector<Value> evens = splitInner(halves.getOutLHS());
  SmallVector<Value> odds = splitInner(halves.getOutRHS());
  SmallVector<Value> slices;
  for (auto [even, odd] : llvm::zip(evens, odds))
    slices.append({even, odd});
  return slices;
}

Value TileBuilder::joinInner(ArrayRef<Value> slices) {
  if (slices.size() == 2)
    return tt::JoinOp::create(*this, slices[0], slices[1]);
  std::array<SmallVector<Value>, 2> halves;
  for (auto [i, slice] : llvm::enumerate(slices))
    halves[i % 2].push_back(slice);
  Value evens = joinInner(halves[0]);
  Value joined = tt::JoinOp::create(*this, evens, joinInner(halves[1]));
  SmallVector<int64_t> shape(tt::getShape(slices[0].getType()));
  shape.push_back(static_cast<int64_t>(slices.size()));
  return reshape(joined, shape);
}

} // namespace weft::simt
