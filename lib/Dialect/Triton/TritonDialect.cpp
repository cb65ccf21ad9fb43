//===- TritonDialect.cpp - Builders, verifiers and folders of Triton IR ---===//
//
// The verifiers check shapes, so that a back end can index one tensor by another's coordinates
// with no further test.
//
//===----------------------------------------------------------------------===//

#include "weft/Dialect/Triton/TritonDialect.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/DialectImplementation.h"
#include "mlir/Interfaces/FunctionImplementation.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

/// A pointer may name an address space, as `!tt.ptr<f32, "constant">` does. All are one to Weft.
static ParseResult parseAddressSpace(AsmParser &parser, Type) {
  Attribute space;
  return failed(parser.parseOptionalComma()) ? success() : parser.parseAttribute(space);
}
static void printAddressSpace(AsmPrinter &, Type) {}

/// Triton 3.6 spells an access's hints for a GPU's caches so. They are dropped.
static ParseResult parseCacheHints(OpAsmParser &parser, OpAsmParser::UnresolvedOperand) {
  for (StringRef hint;
       succeeded(parser.parseOptionalKeyword(&hint, {"cacheModifier", "evictionPolicy"}));)
    if (parser.parseEqual() || parser.parseKeyword(&hint))
      return failure();
  return success();
}
static void printCacheHints(OpAsmPrinter &, Operation *, Value) {}

#include "weft/Dialect/Triton/BarrierDialect.cpp.inc"
#include "weft/Dialect/Triton/TritonDialect.cpp.inc"
#include "weft/Dialect/Triton/TritonEnums.cpp.inc"
#define GET_TYPEDEF_CLASSES
#include "weft/Dialect/Triton/TritonTypes.cpp.inc"
#define GET_OP_CLASSES
#include "weft/Dialect/Triton/TritonOps.cpp.inc"

namespace weft::tt {

void BarrierDialect::initialize() { addOperations<BarrierOp>(); }

void TritonDialect::initialize() {
  addTypes<DescriptorType, PointerType>();
  addFrontEndOps();
  addOperations<AddPtrOp, AtomicCASOp, AtomicRMWOp, BitcastOp, BroadcastOp, DotOp,
                ElementwiseInlineAsmOp, ExpandDimsOp, ExternElementwiseOp, FuncOp, GatherOp,
                GetNumProgramsOp, GetProgramIdOp, IntToPtrOp, JoinOp, LoadOp, MakeRangeOp,
                MulhiUIOp, PreciseDivFOp, PreciseSqrtOp, PtrToIntOp, ReduceOp, ReduceReturnOp,
                ReshapeOp, ReturnOp, ScanOp, ScanReturnOp, SplatOp, SplitOp, StoreOp, TransOp>();
  getContext()->loadDialect<arith::ArithDialect>();
}

/// Later releases put those hints in an attribute, of which nothing is kept either.
Attribute TritonDialect::parseAttribute(DialectAsmParser &parser, Type) const {
  return parser.parseKeyword("cache_policy") ? Attribute() : UnitAttr::get(getContext());
}

Operation *TritonDialect::materializeConstant(OpBuilder &builder, Attribute value, Type type,
                                              Location loc) {
  return arith::ConstantOp::materialize(builder, value, type, loc);
}

//===----------------------------------------------------------------------===//
// Types
//===----------------------------------------------------------------------===//

LogicalResult PointerType::verify(function_ref<InFlightDiagnostic()> emitError, Type pointeeType) {
  if (isa<TensorType>(pointeeType))
    return emitError() << "block pointers are not supported; use the IR of Triton's 'ttir' stage, "
                          "which has none";
  if (!pointeeType.isSignlessIntOrFloat() && !isa<PointerType>(pointeeType))
    return emitError() << "cannot point to " << pointeeType;
  return success();
}

/// Triton 3.6 writes `<tensor<8x8xf32>>`, and Triton 3.9 `<8x8xf32>`.
Type DescriptorType::parse(AsmParser &parser) {
  if (parser.parseLess())
    return {};
  bool isWrapped = succeeded(parser.parseOptionalKeyword("tensor"));
  SmallVector<int64_t> shape;
  Type element;
  if ((isWrapped && parser.parseLess()) ||
      parser.parseDimensionList(shape, /*allowDynamic=*/false) || parser.parseType(element) ||
      (isWrapped && parser.parseGreater()) || parser.parseGreater())
    return {};
  auto tile = RankedTensorType::getChecked([&] { return parser.emitError(parser.getNameLoc()); },
                                           ArrayRef(shape), element, Attribute());
  return tile ? get(parser.getContext(), tile) : Type();
}

void DescriptorType::print(AsmPrinter &printer) const { printer << '<' << getTileType() << '>'; }

ArrayRef<int64_t> getShape(Type type) {
  auto tensor = dyn_cast<RankedTensorType>(type);
  return tensor ? tensor.getShape() : ArrayRef<int64_t>();
}

Type getTileType(ArrayRef<int64_t> shape, Type element) {
  return shape.empty() ? element : RankedTensorType::get(shape, element);
}

Type withElementType(Type type, Type element) { return getTileType(getShape(type), element); }

Type getPointeeType(Type pointers) {
  // The parser asks before the verifier has refused what is not a pointer.
  auto pointer = dyn_cast<PointerType>(getElementTypeOrSelf(pointers));
  return pointer ? withElementType(pointers, pointer.getPointeeType()) : pointers;
}

Type getMaskType(Type type) {
  return withElementType(type, IntegerType::get(type.getContext(), 1));
}

LogicalResult verifySameShape(Operation *op) {
  SmallVector<Type> types(op->getOperandTypes());
  llvm::append_range(types, op->getResultTypes());
  if (!llvm::all_equal(llvm::map_range(types, getShape)))
    return op->emitOpError("requires the same shape for all operands and results");
  return success();
}

//===----------------------------------------------------------------------===//
// Functions
//===----------------------------------------------------------------------===//

void FuncOp::build(OpBuilder &builder, OperationState &state, StringRef name, TypeRange arguments) {
  auto &properties = state.getOrAddProperties<Properties>();
  properties.sym_name = builder.getStringAttr(name);
  properties.function_type = TypeAttr::get(builder.getFunctionType(arguments, {}));
  properties.sym_visibility = builder.getStringAttr("public");
  state.addRegion()->emplaceBlock().addArguments(
      arguments, SmallVector<Location>(arguments.size(), state.location));
}

ParseResult FuncOp::parse(OpAsmParser &parser, OperationState &result) {
  auto buildType = [](Builder &builder, ArrayRef<Type> arguments, ArrayRef<Type> results,
                      function_interface_impl::VariadicFlag,
                      std::string &) { return builder.getFunctionType(arguments, results); };
  return function_interface_impl::parseFunctionOp(
      parser, result, /*allowVariadic=*/false, getFunctionTypeAttrName(result.name), buildType,
      getArgAttrsAttrName(result.name), getResAttrsAttrName(result.name));
}

void FuncOp::print(OpAsmPrinter &printer) {
  function_interface_impl::printFunctionOp(printer, *this, /*isVariadic=*/false,
                                           getFunctionTypeAttrName(), getArgAttrsAttrName(),
                                           getResAttrsAttrName());
}

LogicalResult ReturnOp::verify() {
  if (!llvm::equal(getOperandTypes(), cast<FuncOp>((*this)->getParentOp()).getResultTypes()))
    return emitOpError("must give the results that its function declares");
  return success();
}

//===----------------------------------------------------------------------===//
// Shapes
//===----------------------------------------------------------------------===//

using Shape = SmallVector<int64_t>;

static LogicalResult verifyShape(Operation *op, Value value, ArrayRef<int64_t> expected) {
  if (getShape(value.getType()) == expected)
    return success();
  return op->emitOpError("expects ")
         << getTileType(expected, getElementTypeOrSelf(value)) << ", not " << value.getType();
}

static LogicalResult verifyAxis(Operation *op, unsigned axis, size_t rank) {
  if (axis >= rank)
    return op->emitOpError("has no axis ") << axis;
  return success();
}

static Shape withAxis(Value value, size_t axis, int64_t size) {
  Shape shape(getShape(value.getType()));
  shape.insert(shape.begin() + axis, size);
  return shape;
}

static Shape withoutAxis(Value value, size_t axis) {
  Shape shape(getShape(value.getType()));
  shape.erase(shape.begin() + axis);
  return shape;
}

static size_t getRank(Value value) { return getShape(value.getType()).size(); }

static Type reshaped(Value value, ArrayRef<int64_t> shape) {
  return getTileType(shape, getElementTypeOrSelf(value));
}

static OpFoldResult foldSplatConstant(Attribute source, RankedTensorType type) {
  auto splat = dyn_cast_if_present<SplatElementsAttr>(source);
  return splat ? splat.resizeSplat(type) : OpFoldResult();
}

LogicalResult MakeRangeOp::verify() {
  return verifyShape(*this, getResult(), {getEndAttr().getInt() - getStartAttr().getInt()});
}

OpFoldResult SplatOp::fold(FoldAdaptor adaptor) {
  if (!isa_and_present<IntegerAttr, FloatAttr>(adaptor.getSrc()))
    return {};
  return SplatElementsAttr::get(getType(), adaptor.getSrc());
}

LogicalResult BroadcastOp::verify() {
  ArrayRef<int64_t> from = getSrc().getType().getShape(), to = getType().getShape();
  auto fits = [](int64_t from, int64_t to) { return from == 1 || from == to; };
  if (!std::ranges::equal(from, to, fits))
    return emitOpError("can only repeat axes of size one");
  return success();
}

OpFoldResult BroadcastOp::fold(FoldAdaptor adaptor) {
  if (getSrc().getType() == getType())
    return getSrc();
  return foldSplatConstant(adaptor.getSrc(), getType());
}

LogicalResult ReshapeOp::verify() {
  if (getSrc().getType().getNumElements() != getType().getNumElements())
    return emitOpError("cannot change the number of elements");
  return success();
}

OpFoldResult ReshapeOp::fold(FoldAdaptor adaptor) {
  if (getSrc().getType() == getType())
    return getSrc();
  if (auto earlier = getSrc().getDefiningOp<ReshapeOp>()) {
    getSrcMutable().assign(earlier.getSrc());
    return getResult();
  }
  return foldSplatConstant(adaptor.getSrc(), getType());
}

void ExpandDimsOp::build(OpBuilder &builder, OperationState &state, Value src, unsigned axis) {
  build(builder, state, reshaped(src, withAxis(src, axis, 1)), src, axis);
}

LogicalResult ExpandDimsOp::verify() {
  if (failed(verifyAxis(*this, getAxis(), getRank(getSrc()) + 1)))
    return failure();
  return verifyShape(*this, getResult(), withAxis(getSrc(), getAxis(), 1));
}

OpFoldResult ExpandDimsOp::fold(FoldAdaptor adaptor) {
  return foldSplatConstant(adaptor.getSrc(), getType());
}

static Shape transposed(Value value, ArrayRef<int32_t> order) {
  return applyPermutation(getShape(value.getType()), Shape(order));
}

void TransOp::build(OpBuilder &builder, OperationState &state, Value src, ArrayRef<int32_t> order) {
  build(builder, state, reshaped(src, transposed(src, order)), src, order);
}

LogicalResult TransOp::verify() {
  if (getOrder().size() != getRank(getSrc()) || !isPermutationVector(Shape(getOrder())))
    return emitOpError("needs an order that names each axis once");
  return verifyShape(*this, getResult(), transposed(getSrc(), getOrder()));
}

OpFoldResult TransOp::fold(FoldAdaptor adaptor) {
  if (llvm::is_sorted(getOrder()))
    return getSrc();
  return foldSplatConstant(adaptor.getSrc(), getType());
}

static Type joinedType(Value half) { return reshaped(half, withAxis(half, getRank(half), 2)); }

void JoinOp::build(OpBuilder &builder, OperationState &state, Value lhs, Value rhs) {
  build(builder, state, joinedType(lhs), lhs, rhs);
}

LogicalResult JoinOp::verify() {
  if (getType() != joinedType(getLhs()))
    return emitOpError("must add a last axis of size two");
  return success();
}

void SplitOp::build(OpBuilder &builder, OperationState &state, Value src) {
  Type half = reshaped(src, withoutAxis(src, getRank(src) - 1));
  build(builder, state, half, half, src);
}

LogicalResult SplitOp::verify() {
  if (getSrc().getType() != joinedType(getOutLHS()))
    return emitOpError("must remove a last axis of size two");
  return success();
}

LogicalResult GatherOp::verify() {
  if (failed(verifyAxis(*this, getAxis(), std::min(getRank(getSrc()), getRank(getIndices())))))
    return failure();
  if (withoutAxis(getSrc(), getAxis()) != withoutAxis(getIndices(), getAxis()))
    return emitOpError("needs indices with the source's shape along its other axes");
  return success();
}

//===----------------------------------------------------------------------===//
// Element-wise ops and memory
//===----------------------------------------------------------------------===//

LogicalResult BitcastOp::verify() {
  auto bits = [](Value value) {
    Type element = getElementTypeOrSelf(value);
    return isa<PointerType>(element) ? 0 : element.getIntOrFloatBitWidth();
  };
  if (bits(getSrc()) != bits(getResult()))
    return emitOpError("needs two pointers, or two numbers of one width");
  return success();
}

OpFoldResult BitcastOp::fold(FoldAdaptor) {
  if (getSrc().getType() == getType())
    return getSrc();
  if (auto earlier = getSrc().getDefiningOp<BitcastOp>()) {
    getSrcMutable().assign(earlier.getSrc());
    return getResult();
  }
  return {};
}

using Effects = SmallVectorImpl<MemoryEffects::EffectInstance>;

static void readAndWriteAnything(Effects &effects) {
  effects.emplace_back(MemoryEffects::Read::get());
  effects.emplace_back(MemoryEffects::Write::get());
}

void ExternElementwiseOp::getEffects(Effects &effects) {
  if (!getPure())
    readAndWriteAnything(effects);
}

void ElementwiseInlineAsmOp::getEffects(Effects &effects) {
  if (!getPure())
    readAndWriteAnything(effects);
}

void LoadOp::getEffects(Effects &effects) {
  if (getIsVolatile())
    readAndWriteAnything(effects);
  else
    effects.emplace_back(MemoryEffects::Read::get(), &getPtrMutable());
}

//===----------------------------------------------------------------------===//
// Reductions
//===----------------------------------------------------------------------===//

static SmallVector<Type> elementTypes(ValueRange values) {
  return llvm::map_to_vector(values, [](Value value) { return getElementTypeOrSelf(value); });
}

template <typename Return>
static void buildCombiner(OpBuilder &builder, OperationState &state, ValueRange srcs,
                          CombineBuilder combine) {
  OpBuilder::InsertionGuard guard(builder);
  Block *block = builder.createBlock(state.regions.front().get());
  for (size_t i = 0; i < 2 * srcs.size(); ++i)
    block->addArgument(getElementTypeOrSelf(srcs[i % srcs.size()]), state.location);
  ValueRange arguments = block->getArguments();
  Return::create(
      builder, state.location,
      combine(builder, arguments.take_front(srcs.size()), arguments.drop_front(srcs.size())));
}

template <typename Return, typename Op>
static LogicalResult verifyCombiner(Op op, function_ref<Type(Value)> resultType) {
  if (failed(verifyAxis(op, op.getAxis(), getRank(op.getSrcs().front()))))
    return failure();
  if (!llvm::equal(op->getResultTypes(), llvm::map_range(op.getSrcs(), resultType)))
    return op.emitOpError("has results that do not match its sources");
  SmallVector<Type> elements = elementTypes(op.getSrcs());
  Block *block = op.getBody();
  auto last = dyn_cast<Return>(block->getTerminator());
  if (!last || !llvm::equal(last->getOperandTypes(), elements) ||
      !llvm::equal(block->getArgumentTypes(), llvm::concat<Type>(elements, elements)))
    return op.emitOpError("needs a region from two elements of each source to one");
  return success();
}

void ReduceOp::build(OpBuilder &builder, OperationState &state, ValueRange srcs, unsigned axis,
                     CombineBuilder combine) {
  auto types =
      llvm::map_to_vector(srcs, [&](Value src) { return reshaped(src, withoutAxis(src, axis)); });
  build(builder, state, types, srcs, axis);
  buildCombiner<ReduceReturnOp>(builder, state, srcs, combine);
}

LogicalResult ReduceOp::verifyRegions() {
  return verifyCombiner<ReduceReturnOp>(
      *this, [&](Value src) { return reshaped(src, withoutAxis(src, getAxis())); });
}

void ScanOp::build(OpBuilder &builder, OperationState &state, ValueRange srcs, unsigned axis,
                   CombineBuilder combine) {
  build(builder, state, srcs.getTypes(), srcs, axis, /*reverse=*/false);
  buildCombiner<ScanReturnOp>(builder, state, srcs, combine);
}

LogicalResult ScanOp::verifyRegions() {
  return verifyCombiner<ScanReturnOp>(*this, [](Value src) { return src.getType(); });
}

LogicalResult DotOp::verify() {
  ArrayRef<int64_t> a = getA().getType().getShape(), c = getC().getType().getShape();
  if ((c.size() != 2 && c.size() != 3) || a.drop_back(!a.empty()) != c.drop_back())
    return emitOpError("needs matrices, or batches of them, with as many rows as the result");
  Shape b(c);
  b[b.size() - 2] = a.back();
  return verifyShape(*this, getB(), b);
}

} // namespace weft::tt
