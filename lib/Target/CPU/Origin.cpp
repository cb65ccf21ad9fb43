//===- Origin.cpp - What a value is computed from -------------------------===//

#include "Origin.h"

#include "OpKinds.h"

#include "weft/Dialect/Triton/TritonDialect.h"

#include "llvm/ADT/SetVector.h"

using namespace mlir;

namespace weft::cpu {

bool dependsOnData(Value value) {
  SetVector<Value> parts;
  parts.insert(value);
  for (size_t next = 0; next < parts.size(); ++next) {
    if (!isa<TensorType>(parts[next].getType()))
      continue;
    Operation *op = parts[next].getDefiningOp();
    if (!op || !isPure(op) || op->getNumRegions() > 0)
      return true;
    parts.insert_range(op->getOperands());
  }
  return false;
}

Value findRoot(Value pointers) {
  while (Operation *op = pointers.getDefiningOp()) {
    if (!isa<tt::AddPtrOp, tt::BitcastOp>(op) && (!isShapeOp(op) || isa<tt::JoinOp>(op)))
      return {};
    pointers = op->getOperand(0);
  }
  return isa<tt::FuncOp>(pointers.getParentBlock()->getParentOp()) ? pointers : Value();
}

} // namespace weft::cpu
