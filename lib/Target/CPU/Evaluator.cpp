//===- Evaluator.cpp - Read stored values and compute lazy ones -----------===//

#include "Evaluator.h"

#include "Arithmetic.h"
#include "Emit.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/UB/IR/UBOps.h"

using namespace mlir;

namespace weft::cpu {

using Source = IndexBit::Source;

bool TrueMasks::contains(Value mask, const Place &place) const {
  auto found = places.find(mask);
  return found != places.end() &&
         llvm::any_of(found->second, [&](const Place &known) { return known.includes(place); });
}

llvm::Type *Evaluator::elementType(Value value) const {
  return convertElementType(builder.getContext(), value.getType());
}

void Evaluator::forEachStrip(unsigned bits, function_ref<void()> body) {
  beforeNest = builder.GetInsertBlock();
  builder.repeat(int64_t{1} << bits, [&](llvm::Value *strip) {
    counter = strip;
    counterBits = bits;
    body();
  });
  counter = nullptr;
  counterBits = 0;
  strips.clear();
  carries.clear();
}

llvm::Value *Evaluator::firstIndex(const Place &place) {
  llvm::Value *index = builder.getInt64(0);
  for (unsigned start = 0, length = 1; start < place.bits.size(); start += length) {
    IndexBit low = place.bits[start];
    length = 1;
    if (low.source != Source::Counter)
      continue;
    while (start + length < place.bits.size() &&
           place.bits[start + length] ==
               IndexBit{Source::Counter, static_cast<uint8_t>(low.which + length)})
      ++length;
    llvm::Value *field = builder.CreateLShr(counter, low.which);
    if (low.which + length < counterBits)
      field = builder.CreateAnd(field, llvm::maskTrailingOnes<uint64_t>(length));
    index = builder.CreateAdd(index, builder.CreateShl(field, start));
  }
  return builder.CreateAdd(index, builder.getInt64(place.constantOffset()));
}

//===----------------------------------------------------------------------===//
// Stored values
//===----------------------------------------------------------------------===//

llvm::Value *Evaluator::allocate(llvm::Type *element, int64_t count) {
  uint64_t offset = usedBytes;
  usedBytes +=
      llvm::alignTo(count * builder.storedBytes(element), 64) + VectorBuilder::arrayPaddingBytes;
  llvm::IRBuilderBase::InsertPointGuard guard(builder);
  builder.SetInsertPointPastAllocas(builder.GetInsertBlock()->getParent());
  return builder.CreatePtrAdd(workspace, builder.getInt64(offset));
}

llvm::Value *Evaluator::bufferOf(Value value) {
  Value owner = schedule.bufferOf(value);
  if (!owner)
    return nullptr;
  llvm::Value *&buffer = buffers[owner];
  if (!buffer)
    buffer = indexBits(owner) == 0 ? builder.stackSlot(builder.storedType(elementType(owner)))
                                   : allocate(elementType(owner), countElements(owner));
  return buffer;
}

llvm::Value *Evaluator::carryOf(Value result, unsigned stripLanes, int64_t stripCount) {
  llvm::Value *&carry = carries[result];
  if (carry)
    return carry;
  if (stripCount > 1)
    return carry = allocate(elementType(result), stripLanes * stripCount);
  // With no first value, the last program's would hold a register throughout the kernel.
  llvm::IRBuilderBase::InsertPointGuard guard(builder);
  builder.SetInsertPoint(beforeNest->getTerminator());
  return carry = builder.variable(
             llvm::Constant::getNullValue(vectorOf(elementType(result), stripLanes)));
}

void Evaluator::define(Value value, llvm::Value *strip) {
  (counter ? strips : wholes)[value] = strip;
  arrays.erase(value);
  if (llvm::Value *buffer = bufferOf(value)) {
    Place place = stripOf(value);
    builder.writeArray(builder.widen(strip, place.lanes()),
                       builder.elementAddress(elementType(value), buffer, firstIndex(place)));
  }
}

llvm::Value *Evaluator::readArray(Value value, llvm::Value *array, const Place &place) {
  llvm::Type *element = elementType(value);
  return builder.readArray(element, builder.elementAddress(element, array, firstIndex(place)),
                           place.laneOffsets());
}

llvm::Value *Evaluator::read(Value value, const Place &place) {
  llvm::Value *strip = strips.lookup(value), *whole = wholes.lookup(value);
  if (whole && laneCount(whole) == 1)
    return whole;
  // The schedule lets a member read another only in the same strip, so the counter can be ignored.
  if (strip || (whole && place.count(Source::Counter) == 0)) {
    SmallVector<int64_t> sources = place.laneOffsets();
    for (int64_t &source : sources)
      source += place.constantOffset();
    return builder.pick(strip ? strip : whole, sources);
  }
  if (!whole)
    return readArray(value, bufferOf(value), place);

  llvm::Value *&array = arrays[value];
  if (!array) {
    llvm::IRBuilderBase::InsertPointGuard guard(builder);
    if (auto *definition = dyn_cast<llvm::Instruction>(whole))
      builder.SetInsertPoint(*definition->getInsertionPointAfterDef());
    else
      builder.SetInsertPointPastAllocas(builder.GetInsertBlock()->getParent());
    array = builder.spill(whole);
  }
  return readArray(value, array, place);
}

//===----------------------------------------------------------------------===//
// Lazy values
//===----------------------------------------------------------------------===//

llvm::Value *Evaluator::computeConstant(Attribute constant, Value value, const Place &place) {
  llvm::LLVMContext &context = builder.getContext();
  auto dense = dyn_cast<DenseElementsAttr>(constant);
  if (!dense)
    return convertNumber(context, cast<TypedAttr>(constant));
  if (dense.isSplat())
    return convertNumber(context, dense.getSplatValue<TypedAttr>());
  // Lanes that are constants can be analysed as addresses.
  if (place.count(IndexBit::Source::Counter) == 0 && !place.isUniform())
    return llvm::ConstantVector::get(llvm::map_to_vector(place.laneOffsets(), [&](int64_t offset) {
      return cast<llvm::Constant>(
          convertNumber(context, dense.getValues<TypedAttr>()[place.constantOffset() + offset]));
    }));

  llvm::Value *&array = arrays[value];
  if (!array) {
    llvm::Type *stored = builder.storedType(elementType(value));
    SmallVector<llvm::Constant *> elements;
    for (TypedAttr number : dense.getValues<TypedAttr>())
      elements.push_back(cast<llvm::Constant>(
          builder.CreateCast(llvm::Instruction::SExt, convertNumber(context, number), stored)));
    elements.append(VectorBuilder::arrayPaddingBytes, llvm::Constant::getNullValue(stored));
    auto *type = llvm::ArrayType::get(stored, elements.size());
    array = new llvm::GlobalVariable(builder.module(), type, /*isConstant=*/true,
                                     llvm::GlobalValue::PrivateLinkage,
                                     llvm::ConstantArray::get(type, elements));
  }
  return readArray(value, array, place);
}

llvm::Value *Evaluator::computeJoin(tt::JoinOp join, const Place &place) {
  Place halves = place.inOperandOf(join);
  IndexBit side = place.bits.front();
  if (side.source == Source::Constant)
    return evaluate(join->getOperand(side.which), halves);

  if (side.source == Source::Counter) {
    llvm::Value *isRight =
        builder.CreateTrunc(builder.CreateLShr(counter, side.which), builder.getInt1Ty());
    llvm::Value *left = builder.widen(evaluate(join.getLhs(), halves), place.lanes());
    return builder.CreateSelect(
        isRight, builder.widen(evaluate(join.getRhs(), halves), place.lanes()), left);
  }

  // Each operand fills half of the lanes.
  --halves.laneBits;
  for (IndexBit &bit : halves.bits)
    if (bit.source == Source::Lane && bit.which > side.which)
      --bit.which;
  llvm::Value *both = builder.concatenate(
      {evaluate(join.getLhs(), halves), evaluate(join.getRhs(), halves)}, halves.lanes());
  int64_t below = (int64_t{1} << side.which) - 1;
  return builder.pick(both,
                      llvm::map_to_vector(llvm::seq<int64_t>(place.lanes()), [&](int64_t lane) {
                        int64_t operand = (lane >> side.which) & 1;
                        return (operand * halves.lanes()) | ((lane >> 1) & ~below) | (lane & below);
                      }));
}

llvm::Value *Evaluator::compute(Value lazy, const Place &place) {
  Operation *op = lazy.getDefiningOp();
  llvm::Type *element = elementType(lazy);
  if (isa<ub::PoisonOp>(op))
    return llvm::Constant::getNullValue(element);
  if (auto constant = dyn_cast<arith::ConstantOp>(op))
    return computeConstant(constant.getValue(), lazy, place);
  if (auto join = dyn_cast<tt::JoinOp>(op))
    return computeJoin(join, place);
  if (auto load = dyn_cast<tt::LoadOp>(op))
    return loadAt(*this, load, place);
  if (isShapeOp(op))
    return evaluate(op->getOperand(0), place.inOperandOf(lazy));
  if (auto range = dyn_cast<tt::MakeRangeOp>(op)) {
    llvm::Value *first = builder.CreateAdd(builder.CreateTrunc(firstIndex(place), element),
                                           builder.getInt32(range.getStart()));
    if (place.isUniform())
      return first;
    return builder.CreateAdd(builder.widen(first, place.lanes()),
                             builder.constants(element, place.laneOffsets()));
  }

  // This finds that `thread % 32` is a constant, and that `thread / 32` is a scalar.
  if (isCheap(op) && element->isIntegerTy() && !place.isUniform())
    if (auto linear = linearize(lazy, place); linear && isAllTrue(linear->holds)) {
      if (llvm::all_equal(linear->offsets))
        return builder.CreateAdd(linear->base, builder.constants(element, linear->offsets.front()));
      if (isa<llvm::Constant>(linear->base))
        return builder.CreateAdd(builder.widen(linear->base, place.lanes()),
                                 builder.constants(element, linear->offsets));
    }
  auto operands = llvm::map_to_vector(op->getOperands(), [&](Value operand) {
    return evaluate(operand, isTensor(operand) ? place : Place{{}, place.laneBits});
  });
  return apply(op, operands);
}

llvm::Value *Evaluator::apply(Operation *op, ArrayRef<llvm::Value *> operands) {
  if (llvm::Value *result = emitElementwise(builder, op, operands))
    return result;
  unsupported.insert(op);
  return llvm::Constant::getNullValue(elementType(op->getResult(0)));
}

llvm::Value *Evaluator::evaluate(Value value, const Place &place) {
  value = skipForwarding(value);
  if (trueMasks.contains(value, place))
    return builder.getTrue();
  return memoize<llvm::Value *>(values, value, place, [&] {
    return schedule.isLazy(value) ? compute(value, place) : read(value, place);
  });
}

llvm::Value *Evaluator::evaluateWide(Value value) {
  return builder.widen(evaluate(value), stripOf(value).lanes());
}

} // namespace weft::cpu
