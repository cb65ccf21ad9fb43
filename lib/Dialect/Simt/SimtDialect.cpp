//===- SimtDialect.cpp - Registration and effects of the `simt` ops -------===//

#include "weft/Dialect/Simt/SimtDialect.h"

#include "mlir/IR/DialectImplementation.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

#include "weft/Dialect/Simt/SimtDialect.cpp.inc"
#include "weft/Dialect/Simt/SimtEnums.cpp.inc"
#include "weft/Dialect/Simt/SimtInterfaces.cpp.inc"
#define GET_TYPEDEF_CLASSES
#include "weft/Dialect/Simt/SimtTypes.cpp.inc"
#define GET_OP_CLASSES
#include "weft/Dialect/Simt/SimtOps.cpp.inc"

namespace weft::simt {

void SimtDialect::initialize() {
  addTypes<RootType>();
  addOperations<
#define GET_OP_LIST
#include "weft/Dialect/Simt/SimtOps.cpp.inc"
      >();
}

void LoadOp::getEffects(SmallVectorImpl<MemoryEffects::EffectInstance> &effects) {
  effects.emplace_back(MemoryEffects::Read::get());
  if (getIsVolatile())
    effects.emplace_back(MemoryEffects::Write::get());
}

bool isIn(Value root, Space space) {
  auto buffer = root.getDefiningOp<BufferOp>();
  return buffer && buffer.getSpace() == space;
}

bool isSynchronizing(Access access) {
  return TypeSwitch<Operation *, bool>(access)
      .Case<LoadOp, StoreOp>([](auto op) { return op.getIsVolatile(); })
      .Default([](Operation *) { return true; });
}

} // namespace weft::simt
