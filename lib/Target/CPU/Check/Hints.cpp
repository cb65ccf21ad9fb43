//===- Hints.cpp - Test the hints that Triton would trust -----------------===//
//
// Along an axis, contiguity `c` says that each aligned run of `c` elements counts up by one,
// constancy says the same of equal elements, and divisibility is that of the first element of each
// contiguous run. Pointers count in elements and divide in bytes.
//
//===----------------------------------------------------------------------===//

#include "../Place.h"
#include "CheckBuilder.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;

namespace weft::cpu {
namespace {

class HintChecker {
public:
  HintChecker(CheckBuilder &builder, Value value, DictionaryAttr hints)
      : b(builder), value(value), hints(hints) {}

  void check() {
    Type element = getElementTypeOrSelf(value);
    if (!hints || !(hints.contains(tt::divisibilityHint) || hints.contains(tt::contiguityHint) ||
                    hints.contains(tt::constancyHint)))
      return;
    int64_t step = 1;
    if (isa<tt::PointerType>(element)) {
      step = pointeeBytes(value);
      value = tt::PtrToIntOp::create(b, shaped(b.getI64Type()), value);
    } else if (isa<FloatType>(element)) {
      value = tt::BitcastOp::create(b, shaped(b.getIntegerType(element.getIntOrFloatBitWidth())),
                                    value);
    }
    ArrayRef<int64_t> shape = tt::getShape(value.getType());
    if (shape.empty())
      return checkDivisibility(0, {});
    for (unsigned axis = 0; axis < shape.size(); ++axis) {
      checkRuns(tt::contiguityHint, axis, step);
      checkRuns(tt::constancyHint, axis, 0);
      checkDivisibility(axis, findRunStarts(axis, step));
    }
  }

private:
  Type shaped(Type element) { return tt::withElementType(value.getType(), element); }

  int64_t hintAlong(StringRef name, unsigned axis) {
    if (auto integer = hints.getAs<IntegerAttr>(name))
      return integer.getValue().getSExtValue();
    auto dense = hints.getAs<DenseIntElementsAttr>(name);
    return dense && axis < dense.size() ? (*(dense.begin() + axis)).getSExtValue() : 1;
  }

  Value number(int64_t constant) { return b.integer(shaped(b.getI32Type()), constant); }

  Value differ(Value x, Value y) {
    return arith::CmpIOp::create(b, arith::CmpIPredicate::ne, x, y);
  }

  /// Each element's coordinate along the axis.
  Value positions(unsigned axis) {
    Value shifted =
        arith::ShRUIOp::create(b, b.indices(value), number(AxisBits(value, axis).inner));
    return arith::AndIOp::create(b, shifted, number(tt::getShape(value.getType())[axis] - 1));
  }

  /// Where an element is not `step` times `distances` more than the one that far before it.
  Value findBreaks(unsigned axis, Value distances, int64_t step) {
    Value earlier =
        tt::GatherOp::create(b, value, arith::SubIOp::create(b, positions(axis), distances), axis);
    Value growth =
        b.resizeInteger(b.with<arith::MulIOp>(distances, step),
                        getElementTypeOrSelf(value).getIntOrFloatBitWidth(), /*isSigned=*/false);
    return differ(value, arith::AddIOp::create(b, earlier, growth));
  }

  void faultIf(Value condition, StringRef name, unsigned axis) {
    b.faultIf(condition,
              llvm::formatv("the hint '{0} = {1}' is false", name, hintAlong(name, axis)));
  }

  void checkRuns(StringRef name, unsigned axis, int64_t step) {
    int64_t length = std::min(hintAlong(name, axis), tt::getShape(value.getType())[axis]);
    if (length > 1)
      faultIf(findBreaks(axis, arith::RemUIOp::create(b, positions(axis), number(length)), step),
              name, axis);
  }

  /// With no hint Triton infers the runs, and those are at most as long as the real ones.
  Value findRunStarts(unsigned axis, int64_t step) {
    int64_t length = tt::getShape(value.getType())[axis];
    bool isHinted = hints.contains(tt::contiguityHint);
    if (isHinted)
      length = std::clamp<int64_t>(hintAlong(tt::contiguityHint, axis), 1, length);
    Value starts = arith::CmpIOp::create(b, arith::CmpIPredicate::eq,
                                         arith::RemUIOp::create(b, positions(axis), number(length)),
                                         number(0));
    return isHinted ? starts : arith::OrIOp::create(b, starts, findBreaks(axis, number(1), step));
  }

  void checkDivisibility(unsigned axis, Value runStarts) {
    int64_t divisor = hintAlong(tt::divisibilityHint, axis);
    if (divisor <= 1)
      return;
    Type type = value.getType();
    Value lowBits = b.integer(type, static_cast<int64_t>(llvm::bit_floor<uint64_t>(divisor)) - 1);
    Value remains = differ(arith::AndIOp::create(b, value, lowBits), b.integer(type, 0));
    faultIf(b.both(remains, runStarts), tt::divisibilityHint, axis);
  }

  CheckBuilder &b;
  Value value;
  DictionaryAttr hints;
};

} // namespace

void checkHints(CheckBuilder &builder, tt::FuncOp function) {
  SmallVector<Value> results;
  function.walk([&](Operation *op) { llvm::append_range(results, op->getResults()); });
  for (Value result : results) {
    builder.setInsertionPointAfterValue(result);
    builder.setLoc(result.getLoc());
    HintChecker(builder, result, result.getDefiningOp()->getDiscardableAttrDictionary()).check();
  }
  builder.setInsertionPointToStart(&function.getBody().front());
  for (BlockArgument argument : function.getArguments()) {
    builder.setLoc(argument.getLoc());
    HintChecker(builder, argument, function.getArgAttrDict(argument.getArgNumber())).check();
  }
  // The back end would believe them, and fold the checks away.
  function.removeArgAttrsAttr();
}

} // namespace weft::cpu
