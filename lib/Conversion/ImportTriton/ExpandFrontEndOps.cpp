//===- ExpandFrontEndOps.cpp - Spell rare ops with common ones ------------===//
//
// Hints that only a GPU can use are dropped here too.
//
//===----------------------------------------------------------------------===//

#include "Steps.h"

#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/IR/IRMapping.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace weft::tt {
namespace {

using Results = FailureOr<SmallVector<Value>>;

Results one(Value result) { return SmallVector<Value>{result}; }
Results none() { return SmallVector<Value>(); }

Value clamp(TensorBuilder &b, ClampOp op) {
  if (op.getKeepsNan())
    return b.make<arith::MinimumFOp>(b.make<arith::MaximumFOp>(op.getX(), op.getMin()),
                                     op.getMax());
  return b.make<arith::MinNumFOp>(b.make<arith::MaxNumFOp>(op.getX(), op.getMin()), op.getMax());
}

/// A reduction of one element combines nothing.
Value unsplat(TensorBuilder &b, UnsplatOp op) {
  Value single = b.make<ReshapeOp>(getTileType({1}, op.getType()), op.getSrc());
  auto left = [](OpBuilder &, ValueRange left, ValueRange) { return SmallVector<Value>(left); };
  return ReduceOp::create(b, single, 0, left)->getResult(0);
}

/// Any order would do, but users expect one operand after the other.
Value concatenate(TensorBuilder &b, CatOp op) {
  auto rank = static_cast<int32_t>(op.getLhs().getType().getRank());
  SmallVector<int32_t> order = {rank};
  llvm::append_range(order, llvm::seq(rank));
  Value sides = b.make<TransOp>(b.make<JoinOp>(op.getLhs(), op.getRhs()), ArrayRef(order));
  return b.make<ReshapeOp>(op.getType(), sides);
}

/// The region's ops, on whole tensors.
Results vectorize(TensorBuilder &b, MapOp op) {
  Block &body = op.getBody().front();
  auto elements = llvm::map_range(op.getSrcs(), [](Value x) { return getElementTypeOrSelf(x); });
  if (op.getPack() != 1)
    return emitError(op.getLoc(), "'tt.map_elementwise' is supported only with 'pack' of 1");
  if (op.getSrcs().empty() || !llvm::equal(body.getArgumentTypes(), elements))
    return op.emitOpError("needs a region that takes one element of each source");
  ArrayRef<int64_t> shape = getShape(op.getSrcs().front().getType());
  IRMapping tensors;
  tensors.map(body.getArguments(), op.getSrcs());
  auto spreadOperands = [&](Operation &inner) {
    return llvm::map_to_vector(inner.getOperands(), [&](Value operand) {
      return b.spread(tensors.lookupOrDefault(operand), shape);
    });
  };
  for (Operation &inner : body) {
    bool isScalar =
        llvm::none_of(inner.getOperandTypes(), llvm::IsaPred<ShapedType>) &&
        llvm::none_of(inner.getResultTypes(), llvm::IsaPred<ShapedType, DescriptorType>);
    if (isScalar && isa<MapReturnOp>(inner) && inner.getNumOperands() == op.getNumResults())
      return spreadOperands(inner);
    if (isScalar && inner.hasTrait<OpTrait::ConstantLike>()) {
      b.clone(inner, tensors);
      continue;
    }
    if (!isScalar || !(inner.hasTrait<OpTrait::Elementwise>() || isa<LoadOp>(inner)))
      return emitError(inner.getLoc())
             << "'" << inner.getName() << "' is not supported in 'tt.map_elementwise'";
    SmallVector<Value> operands = spreadOperands(inner);
    Operation *wide = b.clone(inner, tensors);
    wide->setOperands(operands);
    for (Value result : wide->getResults())
      result.setType(getTileType(shape, result.getType()));
  }
  return op.emitOpError("needs a region that gives one element of each result");
}

/// Exchanging the bits with themselves would write to memory, which may be read-only.
Value loadAtomically(TensorBuilder &b, AtomicLoadOp op) {
  if (op.getSem() != MemoryOrder::Relaxed)
    BarrierOp::create(b);
  Value loaded = b.make<LoadOp>(op.getPtr(), op.getMask(), Value(), /*isVolatile=*/true);
  if (op.getSem() != MemoryOrder::Relaxed)
    BarrierOp::create(b);
  return loaded;
}

/// A masked load or store of the tile that starts at `indices`. `stored` is null for a load.
Results accessTile(TensorBuilder &b, Operation *op, ValueRange indices, Value stored) {
  auto array = op->getOperand(0).getDefiningOp<MakeDescriptorOp>();
  if (!array)
    return emitError(op->getLoc(), "a descriptor that is an argument or comes from control flow is "
                                   "not supported; Triton's IR for 'cuda:80' has no descriptors");
  ArrayRef<int64_t> shape = array.getType().getTileType().getShape();
  if (shape.empty() || indices.size() != shape.size() || array.getShape().size() != shape.size() ||
      array.getStrides().size() != shape.size())
    return op->emitOpError("needs an index, a size and a stride for each axis");
  Value pointers = b.spread(array.getBase(), shape), mask;
  for (auto [axis, size] : llvm::enumerate(shape)) {
    auto repeat = [&](Value scalar) { return b.spread(scalar, {size}); };
    Value index = b.make<arith::AddIOp>(repeat(indices[axis]), b.make<MakeRangeOp>(size));
    Value offset = b.make<arith::MulIOp>(b.resizeInteger(index, 64, /*isSigned=*/true),
                                         repeat(array.getStrides()[axis]));
    pointers = b.make<AddPtrOp>(pointers.getType(), pointers, b.along(offset, shape, axis));
    Value inside = b.along(
        b.make<arith::CmpIOp>(arith::CmpIPredicate::ult, index, repeat(array.getShape()[axis])),
        shape, axis);
    mask = mask ? b.make<arith::AndIOp>(mask, inside) : inside;
  }
  if (stored) {
    StoreOp::create(b, pointers, stored, mask);
    return none();
  }
  constexpr uint32_t padsWithNan = 2;
  Type type = getPointeeType(pointers.getType());
  if (type != op->getResult(0).getType() || !getElementTypeOrSelf(type).isIntOrFloat())
    return op->emitOpError("must give its descriptor's tile of numbers");
  Value other = isa<FloatType>(getElementTypeOrSelf(type))
                    ? b.real(type, array.getPadding() == padsWithNan ? NAN : 0)
                    : b.integer(type, 0);
  return one(b.make<LoadOp>(pointers, mask, other, /*isVolatile=*/false));
}

/// Nothing if the op stays.
std::optional<Results> expand(Operation *op) {
  TensorBuilder b(op);
  return TypeSwitch<Operation *, std::optional<Results>>(op)
      .Case<AssumeOp, GridDependencyLaunchOp, GridDependencyWaitOp>([](auto) { return none(); })
      .Case([&](GpuIrBarrierOp) {
        BarrierOp::create(b);
        return none();
      })
      .Case(
          [&](ApproximateDivideOp op) { return one(b.make<arith::DivFOp>(op.getX(), op.getY())); })
      .Case([&](ClampOp op) { return one(clamp(b, op)); })
      .Case([&](UnsplatOp op) { return one(unsplat(b, op)); })
      .Case([&](CatOp op) { return one(concatenate(b, op)); })
      .Case([&](MapOp op) { return vectorize(b, op); })
      .Case([&](AtomicLoadOp op) { return one(loadAtomically(b, op)); })
      .Case([&](AtomicStoreOp op) {
        AtomicRMWOp::create(b, op.getValue().getType(), AtomicKind::Exchange, op.getPtr(),
                            op.getValue(), op.getMask(), op.getSem(), op.getScope());
        return none();
      })
      .Case([&](DescriptorLoadOp op) { return accessTile(b, op, op.getIndices(), Value()); })
      .Case([&](DescriptorStoreOp op) { return accessTile(b, op, op.getIndices(), op.getSrc()); })
      .Default(std::nullopt);
}

} // namespace

LogicalResult expandFrontEndOps(ModuleOp module) {
  for (Operation *op : listOps<Operation *>(module)) {
    op->removeAttr("cachePolicy");
    std::optional<Results> results = expand(op);
    if (results && failed(*results))
      return failure();
    if (results)
      replace(op, **results);
  }
  for (auto op : listOps<MakeDescriptorOp>(module))
    if (op->use_empty())
      op.erase();
  return success();
}

} // namespace weft::tt
