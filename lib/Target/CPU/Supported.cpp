//===- Supported.cpp - Refuse what the back end cannot compile ------------===//
//
// This checks the forms that passes and the schedule rely on. An element-wise op that has no code
// is found only when it is emitted.
//
//===----------------------------------------------------------------------===//

#include "Supported.h"

#include "Arithmetic.h"
#include "CpuOps.h"
#include "Schedule.h"

#include "weft/Dialect/Triton/FrontEndOps.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;

namespace weft::cpu {

LogicalResult reportUnsupported(Operation *op) {
  auto call = dyn_cast<tt::ExternElementwiseOp>(op);
  return emitError(op->getLoc()) << "'" << (call ? call.getSymbol() : op->getName().getStringRef())
                                 << "' is not supported by the CPU back end";
}

static LogicalResult verifyType(Location loc, Type type) {
  constexpr uint64_t mostElements = 1 << 20; // Triton's own limit.
  llvm::LLVMContext context;
  auto tensor = dyn_cast<RankedTensorType>(type);
  if ((isa<ShapedType>(type) && !tensor) || !convertElementType(context, type))
    return emitError(loc) << "type " << type << " is not supported by the CPU back end";
  uint64_t elements = 1;
  for (int64_t size : tt::getShape(type)) {
    if (size <= 0 || !llvm::isPowerOf2_64(size))
      return emitError(loc) << "the sizes of " << type << " are not all powers of two";
    elements = llvm::SaturatingMultiply<uint64_t>(elements, size);
  }
  if (elements > mostElements)
    return emitError(loc) << type << " has more than " << mostElements << " elements";
  return success();
}

static bool hasSupportedForm(Operation *op) {
  if (isa<tt::ReduceOp, tt::ScanOp>(op))
    return llvm::all_of(op->getRegion(0).front().without_terminator(), [](Operation &inner) {
      return inner.getNumRegions() == 0 &&
             llvm::none_of(inner.getResultTypes(), llvm::IsaPred<TensorType>);
    });
  if (auto constant = dyn_cast<arith::ConstantOp>(op))
    return isa<IntegerAttr, FloatAttr, DenseElementsAttr>(constant.getValue());
  if (auto atomic = dyn_cast<tt::AtomicRMWOp>(op))
    return atomic.getAtomicRmwOp() != tt::AtomicKind::FAdd ||
           isa<FloatType>(getElementTypeOrSelf(atomic.getType()));
  if (auto dot = dyn_cast<tt::DotOp>(op)) {
    Type factor = getElementTypeOrSelf(dot.getA()), sum = getElementTypeOrSelf(dot.getC());
    return factor.isInteger() == sum.isInteger() && !sum.isInteger(1) &&
           factor.getIntOrFloatBitWidth() <= sum.getIntOrFloatBitWidth();
  }
  if (isa<tt::FuncOp, tt::StoreOp, tt::BarrierOp, tt::PrintOp, tt::AssertOp, scf::IfOp, scf::ForOp,
          scf::WhileOp>(op) ||
      op->hasTrait<OpTrait::IsTerminator>())
    return true;
  return op->getNumRegions() == 0 && op->getNumResults() > 0 && !isa<CopyOp, ArrayOp, CallOp>(op);
}

LogicalResult verifySupported(tt::FuncOp function) {
  for (BlockArgument argument : function.getArguments())
    if (isa<ShapedType>(argument.getType()))
      return emitError(argument.getLoc()) << "a kernel's argument must be a number or a pointer";
  DenseSet<Type> seen;
  auto isBad = [&](Value value) {
    return seen.insert(value.getType()).second &&
           failed(verifyType(value.getLoc(), value.getType()));
  };
  if (llvm::any_of(function.getArguments(), isBad))
    return failure();
  WalkResult outcome = function.walk<WalkOrder::PreOrder>([&](Operation *op) -> WalkResult {
    if (llvm::any_of(op->getResults(), isBad))
      return failure();
    return hasSupportedForm(op) ? success() : reportUnsupported(op);
  });
  return failure(outcome.wasInterrupted());
}

} // namespace weft::cpu
