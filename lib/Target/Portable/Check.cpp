//===- Check.cpp - Refuse Triton IR that is outside the portable profile --===//
//
// Some back ends compile such IR without a word and give wrong results, so anything that is not
// known to work in all of them is an error. This trusts nothing about where the IR came from.
//
//===----------------------------------------------------------------------===//

#include "Structure.h"

#include "weft/Dialect/Triton/TritonDialect.h"
#include "weft/Target/Portable/Profile.h"

using namespace mlir;

namespace weft::portable {
namespace {

/// What is wrong with an op, as the subject of a sentence.
using Problem = std::optional<std::string>;

/// Ascend's buffer for the operands of vector instructions.
constexpr int64_t onChipBytes = 192 << 10;

bool holdsPointers(Type type) { return isa<tt::PointerType>(getElementTypeOrSelf(type)); }

Problem checkType(Type type) {
  Type element = getElementTypeOrSelf(type);
  if (element.isF64())
    return "arithmetic on 'double'";
  auto tensor = dyn_cast<RankedTensorType>(type);
  if (tensor && element.isIntOrFloat() &&
      tensor.getNumElements() * element.getIntOrFloatBitWidth() > 8 * onChipBytes)
    return "a tensor of over 192 KiB";
  return std::nullopt;
}

Problem checkAccess(Operation *op, Value mask) {
  bool isBox = !accessesLaneByLane(op);
  if (mask && !isBox)
    return "a mask on a gather, a scatter or a scalar access";
  if (mask && !isPrefixMask(mask))
    return "a mask that is not an upper bound along each dimension";
  if (!isBox && op->getParentOfType<scf::IfOp>())
    return "a gather, a scatter or a scalar access under a branch";
  return std::nullopt;
}

Problem checkLoad(tt::LoadOp load) {
  if (load.getIsVolatile())
    return "a volatile access";
  SplatElementsAttr constant;
  Value other = load.getOther();
  if (other && isa<TensorType>(other.getType()) && !other.getDefiningOp<tt::SplatOp>() &&
      !matchPattern(other, m_Constant(&constant)))
    return "a load whose inactive lanes get different values";
  return checkAccess(load, load.getMask());
}

/// The one op that combines the two arguments of a reduction or a scan, or null.
Operation *getCombiner(Operation *op) {
  Block &body = op->getRegion(0).front();
  Operation *first = &body.front();
  bool isPlain = op->getNumOperands() == 1 && first->getNextNode() == body.getTerminator() &&
                 llvm::equal(first->getOperands(), body.getArguments()) &&
                 llvm::equal(first->getResults(), body.getTerminator()->getOperands());
  return isPlain ? first : nullptr;
}

Problem checkReduction(tt::ReduceOp reduce) {
  if (isa_and_present<arith::AddFOp, arith::AddIOp, arith::AndIOp, arith::OrIOp, arith::XOrIOp,
                      arith::MaxNumFOp, arith::MinNumFOp, arith::MaximumFOp, arith::MinimumFOp,
                      arith::MaxSIOp, arith::MinSIOp, arith::MaxUIOp, arith::MinUIOp>(
          getCombiner(reduce)))
    return std::nullopt;
  return "a reduction with an operation of its own";
}

Problem checkScan(tt::ScanOp scan) {
  size_t rank = tt::getShape(scan->getOperand(0).getType()).size();
  if (isa_and_present<arith::AddFOp, arith::AddIOp>(getCombiner(scan)) && !scan.getReverse() &&
      rank <= 2 && scan.getAxis() + 1 == rank)
    return std::nullopt;
  return "a scan other than a running sum along rows";
}

Problem checkPointerResult(Operation *op) {
  if (isa<tt::IntToPtrOp>(op))
    return "a pointer that does not come from one parameter of the kernel";
  if (isa<tt::BitcastOp>(op))
    return "access to one array through types of different sizes";
  if (!isa<tt::AddPtrOp, tt::SplatOp, tt::BroadcastOp, tt::ExpandDimsOp>(op))
    return "a pointer that passes through a branch, a loop or a choice";
  return std::nullopt;
}

Problem checkOp(Operation *op, bool allowsBarriers) {
  for (Type type : op->getResultTypes())
    if (Problem problem = holdsPointers(type) ? checkPointerResult(op) : checkType(type))
      return problem;
  for (Type type : op->getOperandTypes())
    if (Problem problem = checkType(type))
      return problem;
  if (isa<arith::ArithDialect>(op->getDialect()))
    return std::nullopt;
  return TypeSwitch<Operation *, Problem>(op)
      .Case(checkLoad)
      .Case([](tt::StoreOp store) { return checkAccess(store, store.getMask()); })
      .Case(checkReduction)
      .Case(checkScan)
      .Case([](tt::DotOp dot) {
        return tt::getShape(dot.getType()).size() == 2 ? Problem() : "a batch of matrix products";
      })
      .Case([&](tt::BarrierOp) { return allowsBarriers ? Problem() : "a barrier"; })
      .Case<tt::AtomicRMWOp, tt::AtomicCASOp>([](auto) { return "an atomic operation or a fence"; })
      .Case<tt::PreciseDivFOp, tt::PreciseSqrtOp>([](auto exact) {
        return isa<TensorType>(exact.getType()) ? Problem() : "exact arithmetic on a scalar";
      })
      .Case([](tt::GatherOp) { return "a shuffle that is not part of a reduction"; })
      .Case([](tt::ElementwiseInlineAsmOp) { return "an operation that needs assembly"; })
      .Case([](tt::PtrToIntOp) { return "the address of an array as a number"; })
      .Case([](tt::ExternElementwiseOp call) {
        StringRef name = call.getSymbol();
        name.consume_front("__nv_");
        return ("the math function '" + name + "'").str();
      })
      .Case<ModuleOp, tt::FuncOp, tt::ReturnOp, tt::GetProgramIdOp, tt::GetNumProgramsOp,
            tt::MakeRangeOp, tt::SplatOp, tt::BroadcastOp, tt::ExpandDimsOp, tt::ReshapeOp,
            tt::TransOp, tt::JoinOp, tt::SplitOp, tt::AddPtrOp, tt::BitcastOp, tt::MulhiUIOp,
            tt::ReduceReturnOp, tt::ScanReturnOp, scf::IfOp, scf::ForOp, scf::WhileOp, scf::YieldOp,
            scf::ConditionOp, math::AbsFOp, math::AbsIOp, math::CeilOp, math::FloorOp, math::FmaOp,
            math::SqrtOp, math::RsqrtOp, math::ExpOp, math::Exp2Op, math::LogOp, math::Log2Op,
            math::SinOp, math::CosOp, math::ErfOp>([](auto) { return std::nullopt; })
      .Default([](Operation *other) {
        return ("the operation '" + other->getName().getStringRef() + "'").str();
      });
}

} // namespace

LogicalResult check(ModuleOp module, bool allowsBarriers) {
  // A fault usually runs through many ops, and its first is the one to mend.
  llvm::StringMap<unsigned> seen;
  module.walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (Problem problem = checkOp(op, allowsBarriers); problem && seen[*problem]++ == 0)
      op->emitError() << *problem << " is not supported by the portable target";
  });
  return success(seen.empty());
}

} // namespace weft::portable
