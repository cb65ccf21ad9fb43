//===- TensorBuilder.cpp - Short spellings for building Triton IR ---------===//

#include "weft/Dialect/Triton/TensorBuilder.h"

using namespace mlir;

namespace weft::tt {

static unsigned widthOf(Value x) { return getElementTypeOrSelf(x).getIntOrFloatBitWidth(); }

static Value fill(TensorBuilder &b, Type type, TypedAttr element) {
  if (auto tensor = dyn_cast<RankedTensorType>(type))
    element = DenseElementsAttr::get(tensor, ArrayRef<Attribute>(element));
  return b.make<arith::ConstantOp>(element);
}

Value TensorBuilder::integer(Type type, int64_t value) {
  Type element = getElementTypeOrSelf(type);
  APInt bits(element.getIntOrFloatBitWidth(), value, /*isSigned=*/true, /*implicitTrunc=*/true);
  return fill(*this, type, getIntegerAttr(element, bits));
}

Value TensorBuilder::real(Type type, double value) {
  return fill(*this, type, getFloatAttr(getElementTypeOrSelf(type), value));
}

Value TensorBuilder::compare(arith::CmpIPredicate predicate, Value x, int64_t y) {
  return make<arith::CmpIOp>(predicate, x, integer(x.getType(), y));
}

Value TensorBuilder::compare(arith::CmpFPredicate predicate, Value x, double y) {
  return make<arith::CmpFOp>(predicate, x, real(x.getType(), y));
}

Value TensorBuilder::resizeInteger(Value x, unsigned bits, bool isSigned) {
  Type element = getIntegerType(bits);
  if (widthOf(x) >= bits)
    return widthOf(x) == bits ? x : convert<arith::TruncIOp>(x, element);
  return isSigned ? convert<arith::ExtSIOp>(x, element) : convert<arith::ExtUIOp>(x, element);
}

Value TensorBuilder::resizeFloat(Value x, Type element) {
  if (getElementTypeOrSelf(x) == element)
    return x;
  if (widthOf(x) == element.getIntOrFloatBitWidth())
    x = convert<arith::ExtFOp>(x, getF32Type());
  return widthOf(x) < element.getIntOrFloatBitWidth() ? convert<arith::ExtFOp>(x, element)
                                                      : convert<arith::TruncFOp>(x, element);
}

Value TensorBuilder::toBits(Value x) { return convert<BitcastOp>(x, getIntegerType(widthOf(x))); }

Value TensorBuilder::spread(Value x, ArrayRef<int64_t> shape) {
  if (getShape(x.getType()) == shape)
    return x;
  return make<SplatOp>(getTileType(shape, x.getType()), x);
}

Value TensorBuilder::along(Value x, ArrayRef<int64_t> shape, unsigned axis) {
  for (unsigned other = 0; other < shape.size(); ++other)
    if (other != axis)
      x = make<ExpandDimsOp>(x, other);
  return createOrFold<BroadcastOp>(getTileType(shape, getElementTypeOrSelf(x)), x);
}

} // namespace weft::tt
