//===- Place.cpp - Shape ops as operations on the bits of an index --------===//

#include "Place.h"

#include "weft/Dialect/Triton/TritonDialect.h"

using namespace mlir;

namespace weft::cpu {

using Source = IndexBit::Source;

bool isTensor(Value value) { return isa<RankedTensorType>(value.getType()); }

int64_t countElements(Value value) {
  return ShapedType::getNumElements(tt::getShape(value.getType()));
}

unsigned indexBits(Value value) { return llvm::Log2_64(countElements(value)); }

unsigned pointeeBytes(Value pointers) {
  Type pointee = getElementTypeOrSelf(tt::getPointeeType(pointers.getType()));
  return pointee.isIntOrFloat() ? llvm::divideCeil(pointee.getIntOrFloatBitWidth(), 8) : 8;
}

AxisBits::AxisBits(Value tensor, unsigned number) {
  ArrayRef<int64_t> shape = tt::getShape(tensor.getType());
  inner = llvm::Log2_64(ShapedType::getNumElements(shape.drop_front(number + 1)));
  axis = llvm::Log2_64(shape[number]);
  outer = indexBits(tensor) - inner - axis;
}

Place Place::strip(Value value, unsigned counterBits) {
  Place place;
  place.laneBits = indexBits(value) - counterBits;
  for (unsigned bit = 0; bit < place.laneBits; ++bit)
    place.bits.push_back({Source::Lane, static_cast<uint8_t>(bit)});
  for (unsigned bit = 0; bit < counterBits; ++bit)
    place.bits.push_back({Source::Counter, static_cast<uint8_t>(bit)});
  return place;
}

Place Place::piece(unsigned pieceBits, unsigned number) const {
  Place piece{bits, pieceBits};
  for (IndexBit &bit : piece.bits)
    if (bit.source == Source::Lane && bit.which >= pieceBits)
      bit = {Source::Constant, static_cast<uint8_t>((number >> (bit.which - pieceBits)) & 1)};
  return piece;
}

Place Place::inOperandOf(Value result) const {
  Operation *op = result.getDefiningOp();
  Place operand{{}, laneBits};
  auto appendAxis = [&](unsigned axis) {
    AxisBits field(result, axis);
    llvm::append_range(operand.bits, ArrayRef(bits).slice(field.inner, field.axis));
  };

  if (auto broadcast = dyn_cast<tt::BroadcastOp>(op)) {
    ArrayRef<int64_t> shape = broadcast.getSrc().getType().getShape();
    for (unsigned axis : llvm::reverse(llvm::seq<unsigned>(shape.size())))
      if (shape[axis] > 1)
        appendAxis(axis);
  } else if (auto trans = dyn_cast<tt::TransOp>(op)) {
    ArrayRef<int32_t> order = trans.getOrder();
    for (int32_t axis : llvm::reverse(llvm::seq<int32_t>(order.size())))
      appendAxis(llvm::find(order, axis) - order.begin());
  } else if (auto split = dyn_cast<tt::SplitOp>(op)) {
    operand.bits.push_back({Source::Constant, result == split.getOutRHS()});
    operand.bits.append(bits);
  } else if (isa<tt::JoinOp>(op)) {
    llvm::append_range(operand.bits, llvm::drop_begin(bits));
  } else if (!isa<tt::SplatOp>(op)) {
    operand.bits = bits;
  }
  return operand;
}

unsigned Place::count(Source source) const {
  return llvm::count_if(bits, [&](IndexBit bit) { return bit.source == source; });
}

bool Place::includes(const Place &other) const {
  return llvm::all_of_zip(bits, other.bits, [](IndexBit own, IndexBit theirs) {
    return own.source == Source::Lane || own == theirs;
  });
}

int64_t Place::constantOffset() const {
  int64_t offset = 0;
  for (auto [position, bit] : llvm::enumerate(bits))
    if (bit.source == Source::Constant)
      offset |= int64_t{bit.which} << position;
  return offset;
}

SmallVector<int64_t> Place::laneOffsets() const {
  SmallVector<int64_t> offsets(lanes());
  for (auto [position, bit] : llvm::enumerate(bits))
    if (bit.source == Source::Lane)
      for (int64_t lane = 0; lane < lanes(); ++lane)
        offsets[lane] |= ((lane >> bit.which) & 1) << position;
  return offsets;
}

} // namespace weft::cpu
