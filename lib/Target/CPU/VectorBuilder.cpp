//===- VectorBuilder.cpp - Shuffles, arrays and structured control flow ---===//
//
// What a processor can do comes from LLVM's description of it. Only the conversion of halves and
// the variable permutation name particular instruction sets, and both have a general form.
//
//===----------------------------------------------------------------------===//

#include "VectorBuilder.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace weft::cpu {

unsigned laneCount(Value *value) {
  auto *vector = dyn_cast<FixedVectorType>(value->getType());
  return vector ? vector->getNumElements() : 1;
}

Type *vectorOf(Type *element, unsigned lanes) {
  return lanes == 1 ? element : FixedVectorType::get(element, lanes);
}

bool isAllTrue(Value *mask) {
  auto *constant = dyn_cast<Constant>(mask);
  return constant && constant->isAllOnesValue();
}

VectorBuilder::VectorBuilder(Function &function, const Processor &processor,
                             const TargetMachine &machine)
    : IRBuilder(function.getContext(), InstSimplifyFolder(function.getDataLayout())),
      processor(processor), function(function), machine(machine),
      target(machine.getTargetTransformInfo(function)) {
  SetInsertPoint(newBlock("entry"));
}

//===----------------------------------------------------------------------===//
// The processor
//===----------------------------------------------------------------------===//

bool VectorBuilder::hasMaskRegisters() const {
  return target.isTypeLegal(vectorOf(Type::getInt1Ty(Context), registerBits() / 32));
}

bool VectorBuilder::hasMaskedAccess(Type *element) const {
  Type *type = vectorOf(element, registerBits() / 32);
  Align alignment = function.getDataLayout().getABITypeAlign(element);
  return target.isLegalMaskedLoad(type, alignment, 0) &&
         target.isLegalMaskedStore(type, alignment, 0);
}

bool VectorBuilder::hasGather(Type *element) const {
  return target.isLegalMaskedGather(vectorOf(element, registerBits() / 32),
                                    function.getDataLayout().getABITypeAlign(element));
}

bool VectorBuilder::hasScatter(Type *element) const {
  return target.isLegalMaskedScatter(vectorOf(element, registerBits() / 32),
                                     function.getDataLayout().getABITypeAlign(element));
}

bool VectorBuilder::hasX86Feature(StringRef feature) const {
  return machine.getTargetTriple().isX86() && machine.getMCSubtargetInfo()->checkFeatures(feature);
}

bool VectorBuilder::permutesQuickly(Type *element) const {
  return element->getScalarSizeInBits() == 32 && hasX86Feature("+avx2");
}

bool VectorBuilder::convertsHalf() const {
  return machine.getTargetTriple().isAArch64() || hasX86Feature("+f16c") ||
         (processor.hasRvv && machine.getMCSubtargetInfo()->checkFeatures("+zvfhmin,+zfhmin"));
}

//===----------------------------------------------------------------------===//
// Lanes
//===----------------------------------------------------------------------===//

Value *VectorBuilder::widen(Value *value, unsigned lanes) {
  return laneCount(value) == lanes ? value : CreateVectorSplat(lanes, value);
}

Value *VectorBuilder::pick(Value *value, ArrayRef<int64_t> sources) {
  bool hasZeros = *min_element(sources) < 0;
  if (laneCount(value) == 1 && !hasZeros)
    return value;
  if (all_equal(sources) && !hasZeros)
    return CreateExtractElement(value, sources.front());
  if (laneCount(value) == 1)
    value = CreateVectorSplat(std::max<int64_t>(*max_element(sources) + 1, 2), value);
  auto mask = map_to_vector(
      sources, [&](int64_t source) -> int { return source < 0 ? laneCount(value) : source; });
  if (!hasZeros)
    return CreateShuffleVector(value, mask);
  return CreateShuffleVector(value, Constant::getNullValue(value->getType()), mask);
}

Value *VectorBuilder::slice(Value *value, unsigned first, unsigned lanes) {
  return pick(value, to_vector(seq<int64_t>(first, first + lanes)));
}

Value *VectorBuilder::concatenate(ArrayRef<Value *> pieces, unsigned pieceLanes) {
  if (pieces.size() == 1)
    return pieces.front();
  if (pieceLanes > 1)
    return concatenateVectors(
        *this, map_to_vector(pieces, [&](Value *piece) { return widen(piece, pieceLanes); }));
  Value *vector = PoisonValue::get(vectorOf(pieces.front()->getType(), pieces.size()));
  for (auto [lane, piece] : enumerate(pieces))
    vector = CreateInsertElement(vector, piece, lane);
  return vector;
}

Value *VectorBuilder::permute(Value *value, Value *sources) {
  if (laneCount(value) == 1)
    return value;
  unsigned lanes = laneCount(sources), width = registerBits() / 32;
  if (auto *known = dyn_cast<Constant>(sources)) {
    auto laneOf = [&](unsigned lane) {
      return cast<ConstantInt>(lanes == 1 ? known : known->getAggregateElement(lane))
          ->getSExtValue();
    };
    if (!known->containsUndefOrPoisonElement() && !isa<UndefValue>(known))
      return pick(value, map_to_vector(seq(lanes), laneOf));
  }
  if (lanes == 1)
    return CreateExtractElement(value, sources);

  Type *element = value->getType()->getScalarType();
  if (!permutesQuickly(element) || lanes < width || laneCount(value) < width)
    return gatherArray(element, spill(value), sources);

  // Permute each register of `value`, and keep the lanes whose source lies in it.
  Intrinsic::ID instruction = Intrinsic::lookupIntrinsicID(
      width == 16 ? "llvm.x86.avx512.permvar.si.512" : "llvm.x86.avx2.permd");
  Value *words = CreateBitCast(value, vectorOf(getInt32Ty(), laneCount(value)));
  SmallVector<Value *> pieces;
  for (unsigned first = 0; first < lanes; first += width) {
    Value *wanted = slice(sources, first, width), *piece = nullptr;
    for (unsigned from = 0; from < laneCount(value); from += width) {
      Value *found = CreateIntrinsic(instruction, {}, {slice(words, from, width), wanted});
      Value *isEarlier = CreateICmpSLT(wanted, ConstantInt::get(wanted->getType(), from));
      piece = piece ? CreateSelect(isEarlier, piece, found) : found;
    }
    pieces.push_back(piece);
  }
  return CreateBitCast(concatenate(pieces, width), vectorOf(element, lanes));
}

Constant *VectorBuilder::constants(Type *element, ArrayRef<int64_t> values) {
  auto lanes = map_to_vector(values, [&](int64_t value) -> Constant * {
    return ConstantInt::get(element, value, /*IsSigned=*/true, /*ImplicitTrunc=*/true);
  });
  return lanes.size() == 1 ? lanes.front() : ConstantVector::get(lanes);
}

KnownBits VectorBuilder::knownBits(Value *scalar) const {
  return computeKnownBits(scalar, function.getDataLayout());
}

Value *VectorBuilder::any(Value *mask) {
  if (unsigned half = laneCount(mask) / 2; half >= mostMaskLanes)
    return any(CreateOr(slice(mask, 0, half), slice(mask, half, half)));
  return CreateIsNotNull(CreateBitCast(mask, getIntNTy(laneCount(mask))));
}

Value *VectorBuilder::all(Value *mask) { return CreateNot(any(CreateNot(mask))); }

//===----------------------------------------------------------------------===//
// Memory
//===----------------------------------------------------------------------===//

AllocaInst *VectorBuilder::stackSlot(Type *type) {
  BasicBlock &entry = function.getEntryBlock();
  Align alignment = std::min(function.getDataLayout().getPrefTypeAlign(type), Align(64));
  auto *slot = new AllocaInst(type, 0, nullptr, alignment);
  slot->insertInto(&entry, entry.begin());
  return slot;
}

AllocaInst *VectorBuilder::variable(Value *initial) {
  AllocaInst *slot = stackSlot(initial->getType());
  CreateStore(initial, slot);
  return slot;
}

Type *VectorBuilder::storedType(Type *type) {
  return type->isIntOrIntVectorTy(1) ? type->getWithNewBitWidth(8) : type;
}

int64_t VectorBuilder::storedBytes(Type *element) {
  return static_cast<int64_t>(function.getDataLayout().getTypeStoreSize(element));
}

Value *VectorBuilder::elementAddress(Type *element, Value *array, Value *index) {
  return CreateGEP(storedType(element), array, index);
}

// A true byte is all ones, which is what processors with no mask registers compute and test.
Value *VectorBuilder::fromStored(Type *element, Value *stored) {
  return element->isIntegerTy(1) ? CreateIsNeg(stored) : stored;
}

void VectorBuilder::writeArray(Value *value, Value *first) {
  CreateAlignedStore(CreateCast(Instruction::SExt, value, storedType(value->getType())), first,
                     Align());
}

Value *VectorBuilder::readArray(Type *element, Value *first, unsigned lanes) {
  Type *stored = storedType(vectorOf(element, lanes));
  return fromStored(element, CreateAlignedLoad(stored, first, Align()));
}

Value *VectorBuilder::readArray(Type *element, Value *first, ArrayRef<int64_t> offsets) {
  uint64_t used = *max_element(offsets) + 1, span = PowerOf2Ceil(used);
  if (span <= 4 * offsets.size() && (span - used) * storedBytes(element) <= arrayPaddingBytes)
    return fromStored(element, pick(readArray(storedType(element), first, span), offsets));

  SmallVector<Value *> halves;
  size_t half = offsets.size() / 2;
  for (ArrayRef<int64_t> part : {offsets.take_front(half), offsets.drop_front(half)}) {
    int64_t lowest = *min_element(part);
    halves.push_back(readArray(storedType(element),
                               elementAddress(element, first, getInt64(lowest)),
                               map_to_vector(part, [&](int64_t at) { return at - lowest; })));
  }
  return fromStored(element, concatenate(halves, half));
}

Value *VectorBuilder::gatherArray(Type *element, Value *array, Value *indices) {
  Value *addresses = elementAddress(element, array, indices);
  if (laneCount(indices) == 1)
    return readArray(element, addresses, 1);
  Type *stored = storedType(vectorOf(element, laneCount(indices)));
  return fromStored(element, CreateMaskedGather(stored, addresses, Align()));
}

Value *VectorBuilder::spill(Value *value) {
  int64_t bytes = laneCount(value) * storedBytes(value->getType()->getScalarType());
  AllocaInst *array = stackSlot(ArrayType::get(getInt8Ty(), bytes + arrayPaddingBytes));
  array->setAlignment(Align(std::min<int64_t>(bytes, 64)));
  writeArray(value, array);
  return array;
}

//===----------------------------------------------------------------------===//
// Control flow
//===----------------------------------------------------------------------===//

BasicBlock *VectorBuilder::newBlock(StringRef name) {
  return BasicBlock::Create(Context, name, &function);
}

void VectorBuilder::inNewScope(Body body) {
  unsigned outer = std::exchange(scope, openScopes.size());
  openScopes.push_back(true);
  body();
  openScopes[std::exchange(scope, outer)] = false;
}

void VectorBuilder::ifThen(Value *condition, Body body) {
  auto whenTrue = [&] {
    body();
    return nullptr;
  };
  choose(condition, whenTrue, [] { return nullptr; });
}

Value *VectorBuilder::choose(Value *condition, Arm whenTrue, Arm whenFalse, Odds odds) {
  if (auto *known = dyn_cast<ConstantInt>(condition))
    return known->isOne() ? whenTrue() : whenFalse();

  std::array<BasicBlock *, 2> blocks = {newBlock("then"), newBlock("else")};
  BasicBlock *join = newBlock("join");
  CreateCondBr(condition, blocks[0], blocks[1],
               odds == Odds::Likely ? MDBuilder(Context).createLikelyBranchWeights() : nullptr);
  std::array<Value *, 2> values{};
  for (unsigned arm : {0, 1}) {
    SetInsertPoint(blocks[arm]);
    inNewScope([&] { values[arm] = arm == 0 ? whenTrue() : whenFalse(); });
    blocks[arm] = GetInsertBlock();
  }
  for (unsigned arm : {0, 1}) {
    SetInsertPoint(blocks[arm]);
    if (values[arm] && laneCount(values[arm]) == 1)
      values[arm] = widen(values[arm], laneCount(values[1 - arm]));
    CreateBr(join);
  }
  join->moveAfter(&function.back());
  SetInsertPoint(join);
  if (!values[0])
    return nullptr;
  PHINode *phi = CreatePHI(values[0]->getType(), 2);
  phi->addIncoming(values[0], blocks[0]);
  phi->addIncoming(values[1], blocks[1]);
  return phi;
}

void VectorBuilder::loopWhile(Arm test, Body body) {
  BasicBlock *head = newBlock("test"), *inside = newBlock("body"), *exit = newBlock("exit");
  CreateBr(head);
  SetInsertPoint(head);
  inNewScope([&] {
    CreateCondBr(test(), inside, exit);
    SetInsertPoint(inside);
    body();
    CreateBr(head);
  });
  exit->moveAfter(&function.back());
  SetInsertPoint(exit);
}

void VectorBuilder::repeat(int64_t count, function_ref<void(Value *)> body) {
  if (count == 1)
    return inNewScope([&] { body(getInt64(0)); });
  Value *slot = variable(getInt64(0));
  auto step = [&] {
    LoadInst *counter = CreateLoad(getInt64Ty(), slot);
    counter->setMetadata(LLVMContext::MD_range,
                         MDBuilder(Context).createRange(getInt64(0), getInt64(count)));
    body(counter);
    Value *next = CreateAdd(counter, getInt64(1), "", /*HasNUW=*/true, /*HasNSW=*/true);
    CreateStore(next, slot);
    return CreateICmpULT(next, getInt64(count));
  };
  loopWhile(step, [] {});
}

void VectorBuilder::forEachSetBit(Value *bits, function_ref<Value *(Value *)> body) {
  Value *slot = variable(bits);
  auto visitLowest = [&] {
    Value *remaining = CreateLoad(bits->getType(), slot);
    Value *lowest = CreateBinaryIntrinsic(Intrinsic::cttz, remaining, getTrue());
    Value *handled = body(CreateZExt(lowest, getInt64Ty()));
    remaining =
        CreateAnd(remaining, handled ? CreateNot(handled)
                                     : CreateSub(remaining, ConstantInt::get(bits->getType(), 1)));
    CreateStore(remaining, slot);
    return CreateIsNotNull(remaining);
  };
  loopWhile(visitLowest, [] {});
}

Value *VectorBuilder::forFewLanes(unsigned lanes, Constant *mask, ArrayRef<Value *> operands,
                                  Value *otherwise, LaneBody body) {
  Value *result = otherwise ? widen(otherwise, lanes) : nullptr;
  for (unsigned lane = 0; lane < lanes; ++lane) {
    if (!isAllTrue(slice(mask, lane, 1)))
      continue;
    Value *value = body(map_to_vector(operands, [&](Value *v) { return slice(v, lane, 1); }));
    if (result)
      result = CreateInsertElement(result, value, lane);
  }
  return result;
}

Value *VectorBuilder::forEachLane(unsigned lanes, Value *mask, ArrayRef<Value *> operands,
                                  Value *otherwise, LaneBody body) {
  if (lanes == 1) {
    auto run = [&] {
      Value *value = body(operands);
      return otherwise ? value : nullptr;
    };
    return choose(mask, run, [&] { return otherwise; });
  }
  if (unsigned half = lanes / 2; half >= mostMaskLanes) {
    SmallVector<Value *> halves;
    for (unsigned first : {0U, half}) {
      auto part = [&](Value *whole) { return whole ? slice(whole, first, half) : nullptr; };
      halves.push_back(
          forEachLane(half, part(mask), map_to_vector(operands, part), part(otherwise), body));
    }
    return otherwise ? concatenate(halves, half) : nullptr;
  }
  mask = widen(mask, lanes);
  Value *laneSet = CreateBitCast(mask, getIntNTy(lanes));
  if (auto *known = dyn_cast<ConstantInt>(laneSet); known && known->getValue().popcount() <= 2)
    return forFewLanes(lanes, cast<Constant>(mask), operands, otherwise, body);

  auto visitLanes = [&]() -> Value * {
    auto arrays = map_to_vector(operands, [&](Value *operand) {
      return laneCount(operand) == 1 ? nullptr : spill(operand);
    });
    Type *element = otherwise ? otherwise->getType()->getScalarType() : nullptr;
    Value *results = otherwise ? spill(widen(otherwise, lanes)) : nullptr;
    auto visit = [&](Value *lane) {
      SmallVector<Value *> scalars;
      for (auto [operand, array] : zip(operands, arrays))
        scalars.push_back(array ? gatherArray(operand->getType()->getScalarType(), array, lane)
                                : operand);
      Value *value = body(scalars);
      if (results)
        writeArray(value, elementAddress(element, results, lane));
      return nullptr;
    };
    // A lane's work is often less than the loop's own.
    unsigned unrolled = std::min(lanes, 8U);
    auto visitSeveral = [&](Value *trip) {
      for (unsigned lane = 0; lane < unrolled; ++lane)
        visit(CreateAdd(CreateMul(trip, getInt64(unrolled)), getInt64(lane)));
    };
    if (isAllTrue(mask))
      repeat(lanes / unrolled, visitSeveral);
    else
      forEachSetBit(laneSet, visit);
    return results ? readArray(element, results, lanes) : nullptr;
  };
  return choose(any(mask), visitLanes, [&] { return otherwise; });
}

} // namespace weft::cpu
