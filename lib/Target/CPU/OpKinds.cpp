//===- OpKinds.cpp - The classes of ops that the back end tells apart -----===//

#include "OpKinds.h"

#include "Place.h"

#include "weft/Dialect/Triton/TritonDialect.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace weft::cpu {

bool isShapeOp(Operation *op) {
  return isa<tt::SplatOp, tt::BroadcastOp, tt::ExpandDimsOp, tt::ReshapeOp, tt::TransOp,
             tt::SplitOp, tt::JoinOp>(op);
}

bool isCheap(Operation *op) {
  if (op->getNumResults() != 1 || !isTensor(op->getResult(0)) ||
      isa<FloatType>(getElementTypeOrSelf(op->getResult(0))))
    return false;
  if (isDivision(op)) {
    APInt divisor;
    return matchPattern(op->getOperand(1), m_ConstantInt(&divisor)) && divisor.isPowerOf2();
  }
  return isa<arith::AddIOp, arith::SubIOp, arith::MulIOp, arith::ShLIOp, arith::ShRSIOp,
             arith::ShRUIOp, arith::AndIOp, arith::OrIOp, arith::XOrIOp, arith::CmpIOp,
             arith::SelectOp, arith::MinSIOp, arith::MaxSIOp, arith::MinUIOp, arith::MaxUIOp,
             arith::ExtSIOp, arith::ExtUIOp, arith::TruncIOp, tt::AddPtrOp, tt::BitcastOp,
             tt::IntToPtrOp, tt::PtrToIntOp>(op);
}

bool isLaneWise(Operation *op) {
  if (auto load = dyn_cast<tt::LoadOp>(op))
    return !load.getIsVolatile();
  return op->hasTrait<OpTrait::Elementwise>() && isMemoryEffectFree(op) &&
         op->getNumResults() == 1 && !isShapeOp(op);
}

bool isDivision(Operation *op) {
  return isa<arith::DivSIOp, arith::DivUIOp, arith::RemSIOp, arith::RemUIOp, arith::DivFOp,
             tt::PreciseDivFOp, math::SqrtOp, tt::PreciseSqrtOp>(op);
}

bool isMathFunction(Operation *op) {
  return isa<tt::ExternElementwiseOp>(op) ||
         (isa<math::MathDialect>(op->getDialect()) &&
          !isa<math::AbsFOp, math::AbsIOp, math::CopySignOp, math::FmaOp, math::SqrtOp>(op));
}

Value maskOf(Operation *op) {
  return TypeSwitch<Operation *, Value>(op)
      .Case<tt::LoadOp, tt::StoreOp, tt::AtomicRMWOp>([](auto access) { return access.getMask(); })
      .Default(Value());
}

} // namespace weft::cpu
