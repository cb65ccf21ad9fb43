//===- Offsets.cpp - Take a sum of addresses apart ------------------------===//
//
// Only sums of 64 bits are opened: a narrower one may wrap before it is extended.
//
//===----------------------------------------------------------------------===//

#include "Offsets.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;

namespace weft::cpu {
namespace {

class Splitter {
public:
  Splitter(Evaluator &evaluator, llvm::Type *element)
      : evaluator(evaluator), b(evaluator.builder), element(element), common(b.getInt64(0)) {}

  std::optional<Offsets> split(Value pointers, const Place &place) {
    if (!add(pointers, place))
      return std::nullopt;
    llvm::Type *word = terms.size() == 1 && terms.front()->getType()->getScalarSizeInBits() <= 32
                           ? b.getInt32Ty()
                           : b.getInt64Ty();
    llvm::Value *indices = llvm::Constant::getNullValue(vectorOf(word, place.lanes()));
    for (llvm::Value *term : terms)
      indices = b.CreateAdd(indices, b.CreateSExt(term, indices->getType()));
    return Offsets{b.elementAddress(element, base, common), indices};
  }

private:
  /// Adds pointers, or a count of elements.
  bool add(Value value, const Place &place) {
    value = skipForwarding(value);
    bool isPointer = isa<tt::PointerType>(getElementTypeOrSelf(value));
    Operation *op = evaluator.schedule.isLazy(value) ? value.getDefiningOp() : nullptr;
    if (op && isShapeOp(op) && !isa<tt::JoinOp>(op))
      return add(op->getOperand(0), place.inOperandOf(value));
    if (isa_and_present<tt::AddPtrOp, arith::ExtSIOp>(op) ||
        (isa_and_present<arith::AddIOp>(op) && getElementTypeOrSelf(value).isInteger(64)))
      return llvm::all_of(op->getOperands(), [&](Value operand) { return add(operand, place); });

    llvm::Value *lanes = evaluator.evaluate(value, place);
    if (isPointer) {
      base = lanes;
      return laneCount(lanes) == 1;
    }
    if (laneCount(lanes) == 1)
      common = b.CreateAdd(common, b.CreateSExt(lanes, b.getInt64Ty()));
    else
      terms.push_back(lanes);
    return true;
  }

  Evaluator &evaluator;
  VectorBuilder &b;
  llvm::Type *element;
  llvm::Value *base = nullptr, *common;
  SmallVector<llvm::Value *> terms;
};

} // namespace

std::optional<Offsets> splitAddresses(Evaluator &evaluator, Value pointers, const Place &place) {
  return Splitter(evaluator, evaluator.builder.getIntNTy(8 * pointeeBytes(pointers)))
      .split(pointers, place);
}

} // namespace weft::cpu
