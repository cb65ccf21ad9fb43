//===- Structure.cpp - The addresses and masks that describe a box --------===//
//
// These follow the ops that triton-shared's PtrAnalysis and MaskAnalysis walk through, which are
// the fewest of any back end. They leave out what those analyses get wrong: a test `>= 0`, which is
// taken to be true, `ult` on a range that may start below zero, and a remainder.
//
//===----------------------------------------------------------------------===//

#include "Structure.h"

#include "weft/Dialect/Triton/TritonDialect.h"

using namespace mlir;

namespace weft::portable {
namespace {

/// Definitions that go deeper than this count as unstructured, which bounds the time.
constexpr unsigned maxDepth = 16;

bool isScalar(Value value) {
  SplatElementsAttr constant;
  return value.getDefiningOp<tt::SplatOp>() || matchPattern(value, m_Constant(&constant));
}

bool isStrided(Value value, unsigned depth) {
  Operation *op = value.getDefiningOp();
  if (!op || depth > maxDepth)
    return false;
  if (isScalar(value) || isa<tt::MakeRangeOp>(op))
    return true;
  bool isLinear =
      isa<tt::AddPtrOp, tt::BroadcastOp, tt::ExpandDimsOp, arith::AddIOp, arith::ExtSIOp>(op) ||
      (isa<arith::MulIOp>(op) && llvm::any_of(op->getOperands(), isScalar));
  return isLinear &&
         llvm::all_of(op->getOperands(), [&](Value part) { return isStrided(part, depth + 1); });
}

/// `range + scalar`, along one dimension.
bool isPosition(Value value, unsigned depth) {
  Operation *op = value.getDefiningOp();
  if (!op || depth > maxDepth)
    return false;
  if (isa<tt::ExpandDimsOp, arith::ExtSIOp>(op))
    return isPosition(op->getOperand(0), depth + 1);
  if (auto sum = dyn_cast<arith::AddIOp>(op))
    return isScalar(sum.getLhs()) ? isPosition(sum.getRhs(), depth + 1)
                                  : isScalar(sum.getRhs()) && isPosition(sum.getLhs(), depth + 1);
  return isa<tt::MakeRangeOp>(op);
}

bool isPrefixMask(Value mask, unsigned depth) {
  Operation *op = mask.getDefiningOp();
  if (!op || depth > maxDepth)
    return false;
  if (auto test = dyn_cast<arith::CmpIOp>(op))
    return test.getPredicate() == arith::CmpIPredicate::slt && isScalar(test.getRhs()) &&
           isPosition(test.getLhs(), 0);
  return isa<tt::BroadcastOp, tt::ExpandDimsOp, arith::AndIOp>(op) &&
         llvm::all_of(op->getOperands(), [&](Value part) { return isPrefixMask(part, depth + 1); });
}

} // namespace

bool isStrided(Value pointers) { return isStrided(pointers, 0); }
bool isPrefixMask(Value mask) { return isPrefixMask(mask, 0); }

bool accessesLaneByLane(Operation *op) {
  return isa<tt::LoadOp, tt::StoreOp>(op) &&
         (!isa<TensorType>(op->getOperand(0).getType()) || !isStrided(op->getOperand(0)));
}

} // namespace weft::portable
