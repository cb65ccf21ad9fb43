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
      return checkDivisibility(value, 0);
    for (unsigned axis = 0; axis < shape.size(); ++axis) {
      checkDivisibility(checkRuns(tt::contiguityHint, axis, step), axis);
      checkRuns(tt::constancyHint, axis, 0);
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

  void faultIfDifferent(Value actual, Value expected, StringRef name, unsigned axis) {
    b.faultIf(arith::CmpIOp::create(b, arith::CmpIPredicate::ne, actual, expected),
              llvm::formatv("the hint '{0} = {1}' is false", name, hintAlong(name, axis)));
  }

  void checkDivisibility(Value firsts, unsigned axis) {
    int64_t divisor = hintAlong(tt::divisibilityHint, axis);
    if (divisor <= 1)
      return;
    Type type = firsts.getType();
    Value lowBits = b.constant(type, static_cast<int64_t>(llvm::bit_floor<uint64_t>(divisor)) - 1);
    faultIfDifferent(arith::AndIOp::create(b, firsts, lowBits), b.constant(type, 0),
                     tt::divisibilityHint, axis);
  }

  /// Returns the first element of each element's run.
  Value checkRuns(StringRef name, unsigned axis, int64_t step) {
    int64_t size = tt::getShape(value.getType())[axis];
    int64_t length = std::min(hintAlong(name, axis), size);
    if (length <= 1)
      return value;
    auto number = [&](int64_t constant) { return b.constant(shaped(b.getI32Type()), constant); };
    Value position = arith::AndIOp::create(
        b, arith::ShRUIOp::create(b, b.indices(value), number(AxisBits(value, axis).inner)),
        number(size - 1));
    Value inRun = arith::RemUIOp::create(b, position, number(length));
    Value firsts = tt::GatherOp::create(b, value, arith::SubIOp::create(b, position, inRun), axis);
    Value distance = b.resize(arith::MulIOp::create(b, inRun, number(step)), value.getType());
    faultIfDifferent(value, arith::AddIOp::create(b, firsts, distance), name, axis);
    return firsts;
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
