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

void ShuffleOp::getEffects(SmallVectorImpl<MemoryEffects::EffectInstance> &effects) {
  effects.emplace_back(MemoryEffects::Read::get());
  if (getPaired())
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

bool isWarpPoint(Operation *op) {
  if (auto fence = dyn_cast<FenceOp>(op))
    return fence.getScope() == Scope::Warp;
  auto reduce = dyn_cast<ReduceOp>(op);
  return reduce ? reduce.getScope() == Scope::Warp : isa<ShuffleOp, WarpProductOp>(op);
}

arith::AtomicRMWKind getArithKind(Combiner combiner, Type type) {
  using Kind = arith::AtomicRMWKind;
  if (isa<FloatType>(type) && (combiner == Combiner::Min || combiner == Combiner::Max))
    return combiner == Combiner::Min ? Kind::minnumf : Kind::maxnumf;
  // In the order of Combiner.
  constexpr std::array kinds = {Kind::addi, Kind::addf, Kind::mins, Kind::maxs, Kind::minu,
                                Kind::maxu, Kind::andi, Kind::ori,  Kind::xori, Kind::assign};
  return kinds[llvm::to_underlying(combiner)];
}

std::optional<Combiner> getCombiner(Operation *op) {
  return TypeSwitch<Operation *, std::optional<Combiner>>(op)
      .Case([](arith::AddIOp) { return Combiner::Add; })
      .Case([](arith::AddFOp) { return Combiner::FloatAdd; })
      .Case<arith::MinSIOp, arith::MinNumFOp>([](auto) { return Combiner::Min; })
      .Case<arith::MaxSIOp, arith::MaxNumFOp>([](auto) { return Combiner::Max; })
      .Case([](arith::MinUIOp) { return Combiner::UMin; })
      .Case([](arith::MaxUIOp) { return Combiner::UMax; })
      .Case([](arith::AndIOp) { return Combiner::And; })
      .Case([](arith::OrIOp) { return Combiner::Or; })
      .Case([](arith::XOrIOp) { return Combiner::Xor; })
      .Default([](Operation *) { return std::nullopt; });
}

TypedAttr getIdentity(Combiner combiner, Type type) {
  // MLIR gives +0, which would change a sum of negative zeros.
  if (combiner == Combiner::FloatAdd)
    return FloatAttr::get(type, -0.0);
  OpBuilder builder(type.getContext());
  return arith::getIdentityValueAttr(getArithKind(combiner, type), type, builder,
                                     builder.getUnknownLoc());
}

} // namespace weft::simt
