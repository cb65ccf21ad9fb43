//===- ConvertMemory.cpp - Addresses, accesses and fences in Triton IR ----===//
//
// Triton sees contiguity only in elements, and only in addresses built the way its front end builds
// them. So each address is rebuilt from its linear form: the uniform terms advance the scalar base,
// and each group of terms with one shape advances its splat.
//
//===----------------------------------------------------------------------===//

#include "Converter.h"
#include "PortableAccess.h"

#include "weft/Analysis/AxisAnalysis.h"
#include "weft/Analysis/Spaces.h"
#include "weft/Analysis/Stride.h"
#include "weft/Dialect/Triton/Deferrable.h"
#include "weft/Transforms/Portable.h"

using namespace mlir;

namespace weft::simt {
namespace {

/// In the order of Combiner.
constexpr std::array atomicKinds = {
    tt::AtomicKind::Add,  tt::AtomicKind::FAdd,    tt::AtomicKind::Min, tt::AtomicKind::Max,
    tt::AtomicKind::UMin, tt::AtomicKind::UMax,    tt::AtomicKind::And, tt::AtomicKind::Or,
    tt::AtomicKind::Xor,  tt::AtomicKind::Exchange};

/// A thread block may be split among programs, so its atomics on global memory span the device.
tt::MemoryScope getScope(Scope scope, Value root = {}) {
  if (root ? !isGlobalMemory(root) : scope == Scope::Block)
    return tt::MemoryScope::Cta;
  return scope == Scope::System ? tt::MemoryScope::System : tt::MemoryScope::Gpu;
}

Value castPointers(TileBuilder &builder, Value pointers, Type pointee) {
  Type type = tt::withElementType(pointers.getType(), tt::PointerType::get(pointee));
  return builder.createOrFold<tt::BitcastOp>(type, pointers);
}

/// The form's terms, from the uniform ones up.
std::map<AxisSet, LinearForm> groupByShape(const LinearForm &form, const AxisAnalysis &axes) {
  std::map<AxisSet, LinearForm> groups;
  for (const LinearForm::Term &term : form.terms)
    groups[axes.getAxes(term.atom)].terms.push_back(term);
  return groups;
}

} // namespace

TileValue Converter::buildSum(const LinearForm &form, Type type, int64_t unit) {
  TileValue sum = {builder.constant(type, 0)};
  for (const auto &[shape, part] : groupByShape(form, axes))
    for (const LinearForm::Term &term : part.terms) {
      // A pointer that walks is counted in bytes, so its atom may hold the unit.
      int64_t common = std::gcd(term.coefficient, unit);
      TileValue atom = builder.combine<arith::ShRSIOp>(
          lookup(term.atom), {builder.constant(term.atom.getType(), llvm::Log2_64(unit / common))});
      TileValue product = builder.combine<arith::MulIOp>(
          builder.resize(atom, type), {builder.constant(type, term.coefficient / common)});
      sum = builder.combine<arith::AddIOp>(product, sum);
    }
  return builder.combine<arith::AddIOp>(sum, {builder.constant(type, form.constant / unit)});
}

Value Converter::getRootPointer(Value root) {
  auto buffer = root.getDefiningOp<BufferOp>();
  if (!buffer)
    return lookup(root).value;
  Value start = builder.i64(static_cast<int64_t>(buffer.getStart()));
  return builder.advance({program.getBase(buffer.getSpace())}, {start}).value;
}

void Converter::convertAddressOf(AddressOfOp op) {
  if (isNativeShared(kernel, op.getRoot())) {
    // No generic access is made, so any address serves that is aligned and is not null.
    constexpr int64_t window = int64_t(1) << 56;
    auto start = static_cast<int64_t>(op.getRoot().getDefiningOp<BufferOp>().getStart());
    return define(op, {builder.i64(window + start)});
  }
  define(op, {tt::PtrToIntOp::create(builder, builder.getI64Type(), getRootPointer(op.getRoot()))});
}

TileValue Converter::buildPointers(Access access) {
  Type element = access.getElementType();
  if (isIn(access.getRoot(), Space::Generic)) {
    TileValue address = lookup(access.getOffset());
    // Triton 3.6's assembly for a load clears the result before it reads the address, and in
    // `node = node->next` LLVM gives both one register. Clearing a bit that no address has makes
    // the address a value of its own.
    if (element.isInteger(64) && !kernel.isForCpu() &&
        !address.value.getDefiningOp<arith::AddIOp>())
      address = builder.combine<arith::AndIOp>(address, {builder.i64(INT64_MAX)});
    Type type = builder.getTileType(address.axes, tt::PointerType::get(element));
    return {tt::IntToPtrOp::create(builder, type, address.value), address.axes};
  }

  IndexAnalysis &indices = axes.getIndices();
  LinearForm form = indices.getModularForm(access.getOffset());
  int64_t unit = access.getElementBytes();
  if (indices.getDivisor(form) % unit)
    unit = 1;
  TileValue pointers = {castPointers(builder, getRootPointer(access.getRoot()),
                                     unit > 1 ? element : builder.getI8Type())};
  auto advance = [&](const LinearForm &part) {
    bool isNarrow = indices.isWithin(part, unit * INT32_MIN, unit * INT32_MAX);
    pointers =
        builder.advance(pointers, buildSum(part, builder.getIntegerType(isNarrow ? 32 : 64), unit));
  };
  for (const auto &[shape, part] : groupByShape(form, axes))
    advance(part);
  // The constant comes last, so that neighbouring accesses share all the rest.
  advance({{}, form.constant});
  return {castPointers(builder, pointers.value, element), pointers.axes};
}

/// Triton spreads hardware threads along the dimension in which it finds an access contiguous. If
/// there is none, version 3.6 takes the outermost, which scatters neighbours and needs a layout
/// conversion. A flat tensor leaves it no choice but CUDA's order.
bool Converter::isFlattened(Access access, AxisSet shape) {
  if (llvm::popcount(shape) < 2 || kernel.isForCpu() || kernel.getTile()[AxisDepth] > 1)
    return false;
  if (access.getElements().size() > 1)
    return true;
  auto isContiguous = [&](Axis axis) {
    return estimateStride(axes, access.getOffset(), axis) == access.getElementBytes();
  };
  bool hasSeveralLanes = kernel.countLanes(shape) > kernel.getHardwareThreads();
  if (hasSeveralLanes)
    return !isContiguous(AxisX) && !isContiguous(AxisY);
  // With one lane for each thread, the plainest addresses are all that Triton is trusted with.
  LinearForm form = axes.getIndices().getModularForm(access.getOffset());
  return !isContiguous(AxisX) || llvm::any_of(form.terms, [&](const LinearForm::Term &term) {
    return (axes.getAxes(term.atom) & axisBit(AxisX)) && !term.atom.getDefiningOp<LaneOp>();
  });
}

Value Converter::layOut(Access access, AxisSet shape, Value tensor) {
  if (!isFlattened(access, shape))
    return tensor;
  return builder.reshape(tensor, {kernel.countLanes(shape)});
}

Value Converter::buildElementPointers(Access access, AxisSet shape) {
  Value pointers = layOut(access, shape, builder.broadcast(buildPointers(access), shape));
  auto count = static_cast<int64_t>(access.getElements().size());
  if (count == 1)
    return pointers;
  pointers = builder.repeatInner(pointers, count);
  auto type = cast<RankedTensorType>(pointers.getType());
  Value steps = tt::MakeRangeOp::create(builder, count);
  for (int64_t rank = 1; rank < type.getRank(); ++rank)
    steps = tt::ExpandDimsOp::create(builder, steps, 0);
  steps = tt::BroadcastOp::create(builder, type.clone(builder.getI32Type()), steps);
  auto wide = tt::AddPtrOp::create(builder, pointers, steps);

  // The source's types may promise an alignment that the launch's assumptions do not.
  SmallVector<int32_t> divisors(type.getRank(), static_cast<int32_t>(access.getElementBytes()));
  divisors.back() = static_cast<int32_t>(std::min<int64_t>(access.getSizeBytes(), 16));
  wide->setAttr(tt::divisibilityHint, builder.getI32TensorAttr(divisors));
  SmallVector<int32_t> runs(type.getRank(), 1);
  runs.back() = static_cast<int32_t>(count);
  wide->setAttr(tt::contiguityHint, builder.getI32TensorAttr(runs));
  return wide;
}

Value Converter::buildElementMask(Access access, AxisSet shape) {
  if (!access.getMask() || getConstant(access.getMask()) == -1)
    return {};
  Value mask = layOut(access, shape, lookup(access.getMask(), shape));
  auto count = static_cast<int64_t>(access.getElements().size());
  return count == 1 ? mask : builder.repeatInner(mask, count);
}

void Converter::defineElements(Access access, AxisSet shape, ValueRange tensors) {
  for (auto [element, tensor] : llvm::zip_equal(access.getElements(), tensors))
    define(element, {shape ? builder.reshape(tensor, builder.getShape(shape)) : tensor, shape});
}

/// Returns false for an access that has no form in the profile, which its checker will then report.
bool Converter::convertForPortable(Access access) {
  IndexAnalysis &indices = axes.getIndices();
  Value source = access.getRoot();
  if (isSynchronizing(access) || isIn(source, Space::Generic) || access.getElements().size() > 1 ||
      indices.getDivisor(indices.getModularForm(access.getOffset())) % access.getElementBytes())
    return false;
  // Memory has one type, that of its first access. Others of that size convert their values.
  Value root = getRootPointer(source);
  Type element = tt::getPointeeType(root.getType());
  SmallVector<Access> all =
      source.getDefiningOp<BufferOp>() ? collect<Access>(kernel) : SmallVector<Access>();
  for (Access other : llvm::reverse(all))
    if (other.getRoot().getDefiningOp<BufferOp>() &&
        isIn(other.getRoot(), Space::Data) == isIn(source, Space::Data))
      element = other.getElementType();
  if (element.getIntOrFloatBitWidth() != access.getElementType().getIntOrFloatBitWidth())
    element = access.getElementType();

  auto find = [&](Value value) { return lookup(value); };
  auto sum = [&](const LinearForm &form, Type type, int64_t unit) {
    return buildSum(form, type, unit);
  };
  if (Value loaded = convertPortableAccess({kernel, axes, builder, find, sum}, access,
                                           castPointers(builder, root, element)))
    define(access.getElements().front(), {loaded, axes.getAxes(access)});
  return true;
}

void Converter::convertAccess(Access access) {
  if (isPortable(kernel) && convertForPortable(access))
    return;
  AxisSet shape = axes.getAxes(access);
  if (isNativeShared(kernel, access.getRoot()))
    return convertNativeAccess(access, shape);
  if (auto swap = dyn_cast<CompareSwapOp>(*access))
    return convertCompareSwap(swap, shape);

  Value pointers = buildElementPointers(access, shape);
  Value mask = buildElementMask(access, shape);
  if (auto load = dyn_cast<LoadOp>(*access)) {
    Value other;
    if (mask) {
      TypedAttr fill = load.getOtherwise().value_or(builder.getZeroAttr(access.getElementType()));
      other = arith::ConstantOp::create(builder, fill);
      if (shape)
        other = builder.createOrFold<tt::SplatOp>(tt::getPointeeType(pointers.getType()), other);
    }
    Value loaded = tt::LoadOp::create(builder, pointers, mask, other, load.getIsVolatile());
    defineElements(access, shape,
                   load.getNumResults() == 1 ? SmallVector<Value>{loaded}
                                             : builder.splitInner(loaded));
  } else if (auto store = dyn_cast<StoreOp>(*access)) {
    SmallVector<Value> slices = llvm::map_to_vector(store.getValues(), [&](Value value) {
      return layOut(access, shape, lookup(value, shape));
    });
    tt::StoreOp::create(builder, pointers,
                        slices.size() == 1 ? slices[0] : builder.joinInner(slices), mask);
  } else {
    auto atomic = cast<AtomicOp>(*access);
    Value value = layOut(access, shape, lookup(atomic.getValue(), shape));
    Value old = tt::AtomicRMWOp::create(
        builder, value.getType(), atomicKinds[llvm::to_underlying(atomic.getCombiner())], pointers,
        value, mask, tt::MemoryOrder::Relaxed, getScope(atomic.getScope(), atomic.getRoot()));
    if (unobservedRoots.contains(atomic.getRoot()))
      old.getDefiningOp()->setAttr(tt::deferrableHint, builder.getUnitAttr());
    defineElements(access, shape, old);
  }
}

/// Words of the sink, far enough apart that updates of different ones do not queue.
TileValue Converter::getSinkWords(TileValue slots, Type type) {
  constexpr int64_t spacingBytes = 32;
  slots = builder.combine<arith::AndIOp>(slots, {builder.i32((sinkBytes / spacingBytes) - 1)});
  slots = builder.combine<arith::MulIOp>(slots, {builder.i32(spacingBytes)});
  TileValue bytes = builder.advance({program.getArgument(Argument::Kind::Sink)}, slots);
  return {castPointers(builder, bytes.value, type), bytes.axes};
}

void Converter::convertCompareSwap(CompareSwapOp op, AxisSet shape) {
  Value pointers = buildElementPointers(op, shape);
  // `tt.atomic_cas` has no mask, so inactive lanes swap a word that does not matter.
  if (Value mask = buildElementMask(op, shape)) {
    TileValue slots = builder.combine<arith::AddIOp>(
        builder.lane(AxisX), {builder.mul(program.getProgramId(0), warpSize)});
    pointers = builder.select(
        mask, pointers,
        layOut(op, shape, builder.broadcast(getSinkWords(slots, op.getType()), shape)));
  }
  Value expected = layOut(op, shape, lookup(op.getExpected(), shape));
  Value value = layOut(op, shape, lookup(op.getValue(), shape));
  Value old =
      tt::AtomicCASOp::create(builder, expected.getType(), pointers, expected, value,
                              tt::MemoryOrder::Relaxed, getScope(op.getScope(), op.getRoot()));
  defineElements(op, shape, old);
}

/// Triton has no fence. One thread's ordered atomic between two barriers serves the whole program,
/// since release and acquire are cumulative.
void Converter::convertFence(FenceOp op) {
  Type type = builder.getI32Type();
  Value word = getSinkWords({program.getProgramId(0)}, type).value;
  tt::BarrierOp::create(builder);
  tt::AtomicRMWOp::create(builder, type, tt::AtomicKind::Exchange, word, builder.i32(0), Value(),
                          tt::MemoryOrder::AcquireRelease, getScope(op.getScope()));
  tt::BarrierOp::create(builder);
}

} // namespace weft::simt
