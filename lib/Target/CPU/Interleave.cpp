//===- Interleave.cpp - Store a struct's fields together ------------------===//
//
//   Before:  store(p, r); store(p + 1, g); store(p + 2, b)
//   After:   store(p[:, None] + [0, 1, 2, 2], [r, g, b, b])
//
// Apart, each store is masked and touches every line. Together they write whole lines once. Sizes
// are powers of two, so the last of three fields is stored twice.
//
//===----------------------------------------------------------------------===//

#include "Interleave.h"

#include "Place.h"
#include "Stride.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;

namespace weft::cpu {
namespace {

constexpr int64_t mostFields = 4;

/// Splits off the constant number of elements that pointers were last advanced by.
std::pair<Value, int64_t> splitConstant(Value pointers) {
  auto advance = pointers.getDefiningOp<tt::AddPtrOp>();
  if (APInt offset; advance && matchPattern(advance.getOffset(), m_ConstantInt(&offset)))
    return {advance.getPtr(), offset.getSExtValue()};
  return {pointers, 0};
}

/// The stores from `first` on that fill in all fields, with nothing between them but arithmetic.
SmallVector<tt::StoreOp> findFields(tt::StoreOp first) {
  ArrayRef<int64_t> shape = tt::getShape(first.getPtr().getType());
  if (shape.empty())
    return {};
  int64_t stride = estimateStride(first.getPtr(), shape.size() - 1).value_or(0);
  int64_t count = stride / pointeeBytes(first.getPtr());
  if (count < 2 || count > mostFields)
    return {};
  Value base = splitConstant(first.getPtr()).first;
  SmallVector<tt::StoreOp> stores;
  for (Operation *op = first; op && std::ssize(stores) < count; op = op->getNextNode()) {
    auto store = dyn_cast<tt::StoreOp>(op);
    if (store && splitConstant(store.getPtr()).first == base && store.getMask() == first.getMask())
      stores.push_back(store);
    else if (!isMemoryEffectFree(op))
      break;
  }
  return std::ssize(stores) == count ? stores : SmallVector<tt::StoreOp>();
}

/// Returns whether the stores were of consecutive elements, and have been replaced.
bool merge(SmallVector<tt::StoreOp> stores) {
  ImplicitLocOpBuilder b(stores.back().getLoc(), stores.back());
  auto offsetOf = [](tt::StoreOp store) { return splitConstant(store.getPtr()).second; };
  llvm::sort(stores, [&](tt::StoreOp x, tt::StoreOp y) { return offsetOf(x) < offsetOf(y); });
  SmallVector<int32_t> fields;
  SmallVector<Value> values;
  for (size_t field = 0; field < llvm::bit_ceil(stores.size()); ++field) {
    fields.push_back(static_cast<int32_t>(std::min(field, stores.size() - 1)));
    values.push_back(stores[fields.back()].getValue());
    if (offsetOf(stores[fields.back()]) != offsetOf(stores.front()) + fields.back())
      return false;
  }

  SmallVector<int64_t> shape(tt::getShape(values.front().getType()));
  shape.push_back(std::ssize(fields));
  auto typeOf = [&](Value like) { return tt::getTileType(shape, getElementTypeOrSelf(like)); };
  auto repeat = [&](Value value) -> Value {
    return tt::BroadcastOp::create(b, typeOf(value),
                                   tt::ExpandDimsOp::create(b, value, shape.size() - 1));
  };
  SmallVector<int64_t> row(shape.size(), 1);
  row.back() = shape.back();
  Value offsets = arith::ConstantOp::create(
      b, DenseElementsAttr::get(RankedTensorType::get(row, b.getI32Type()), ArrayRef(fields)));
  Value pointers = tt::AddPtrOp::create(b, repeat(stores.front().getPtr()),
                                        tt::BroadcastOp::create(b, typeOf(offsets), offsets));
  if (values.size() == mostFields)
    values = {tt::JoinOp::create(b, values[0], values[2]),
              tt::JoinOp::create(b, values[1], values[3])};
  Value joined =
      tt::ReshapeOp::create(b, typeOf(values[0]), tt::JoinOp::create(b, values[0], values[1]));
  Value mask = stores.front().getMask();
  auto merged = tt::StoreOp::create(b, pointers, joined, mask ? repeat(mask) : mask);
  if (stores.size() < fields.size())
    merged->setAttr(storesTriplesAttr, b.getUnitAttr());
  for (tt::StoreOp store : stores)
    store.erase();
  return true;
}

} // namespace

void interleaveStores(tt::FuncOp function) {
  SmallVector<tt::StoreOp> stores;
  function.walk([&](tt::StoreOp store) { stores.push_back(store); });
  for (size_t next = 0; next < stores.size();) {
    SmallVector<tt::StoreOp> fields = findFields(stores[next]);
    next += !fields.empty() && merge(fields) ? fields.size() : 1;
  }
}

} // namespace weft::cpu
