//===- ExpandMemoryIntrinsics.cpp - Turn memcpy, memmove and memset into accesses -===//
//
// Clang copies every struct with memcpy, which has no element type. A short copy takes its types
// from the variables and address arithmetic behind its pointers, so that a `float4` moves as four
// floats and a pointer stays a pointer. All of its loads come before its stores, in address order.
// A long copy becomes a loop over the widest integers that its alignment allows.
//
//===----------------------------------------------------------------------===//

#include "Fields.h"
#include "Passes.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace weft::prepare {
namespace {

constexpr uint64_t maxShortBytes = 256;

std::optional<uint64_t> shortLength(const MemIntrinsic &call) {
  std::optional<APInt> length = call.getLengthInBytes();
  return length && length->ule(maxShortBytes) ? std::optional(length->getZExtValue())
                                              : std::nullopt;
}

/// The fields of `sizeBytes` bytes that hold whole objects of `type` or of its elements.
SmallVector<Field> tileWith(Type *type, uint64_t sizeBytes, const DataLayout &layout) {
  while (true) {
    if (type->isArrayTy())
      type = type->getArrayElementType();
    else if (type->isStructTy() && type->getStructNumElements() == 1 &&
             layout.getTypeAllocSize(type) > sizeBytes)
      type = type->getStructElementType(0);
    else
      break;
  }
  uint64_t stride = layout.getTypeAllocSize(type);
  if (stride == 0 || sizeBytes % stride != 0)
    return {};
  SmallVector<Field> element = fieldsOf(type, layout);
  // Bytes are what buffers of anything are declared as.
  if (element.size() == stride)
    return {};
  SmallVector<Field> fields;
  for (uint64_t begin = 0; begin < sizeBytes; begin += stride)
    for (const Field &field : element)
      fields.push_back({begin + field.offsetBytes, field.type});
  return fields;
}

/// What `pointer` is taken to point to on its way from its root, the root's type first. That one
/// is what the memory is, and the later ones may only be how it is moved.
SmallVector<Type *> pointeeTypes(Value *pointer) {
  SmallVector<Type *> types;
  while (isa<GEPOperator, AddrSpaceCastOperator>(pointer)) {
    if (auto *address = dyn_cast<GEPOperator>(pointer))
      types.push_back(address->getResultElementType());
    pointer = cast<Operator>(pointer)->getOperand(0);
  }
  if (auto *local = dyn_cast<AllocaInst>(pointer))
    types.push_back(local->getAllocatedType());
  else if (auto *variable = dyn_cast<GlobalVariable>(pointer))
    types.push_back(variable->getValueType());
  else if (auto *argument = dyn_cast<Argument>(pointer); argument && argument->hasByValAttr())
    types.push_back(argument->getParamByValType());
  std::reverse(types.begin(), types.end());
  return types;
}

SmallVector<Field> typedFields(MemIntrinsic &call, uint64_t sizeBytes) {
  SmallVector<Value *> pointers = {call.getRawDest()};
  if (auto *copy = dyn_cast<MemTransferInst>(&call))
    pointers.push_back(copy->getRawSource());
  // A variable's declared type says more than a kernel argument's address arithmetic.
  if (!isa<AllocaInst, GlobalVariable>(getUnderlyingObject(pointers.front())))
    std::swap(pointers.front(), pointers.back());
  for (Value *pointer : pointers)
    for (Type *type : pointeeTypes(pointer))
      if (auto fields = tileWith(type, sizeBytes, call.getDataLayout()); !fields.empty())
        return fields;
  return {};
}

Align alignmentOf(Value *pointer, MaybeAlign declared, const DataLayout &layout) {
  return std::max(declared.valueOrOne(), getKnownAlignment(pointer, layout));
}

/// Emits the accesses that stand for one call.
class Expansion {
public:
  explicit Expansion(MemIntrinsic &call)
      : call(call), copy(dyn_cast<MemTransferInst>(&call)), builder(&call),
        layout(call.getDataLayout()),
        toAlignment(alignmentOf(call.getRawDest(), call.getDestAlign(), layout)),
        fromAlignment(copy ? alignmentOf(copy->getRawSource(), copy->getSourceAlign(), layout)
                           : toAlignment) {}

  void emitStraight(uint64_t sizeBytes) {
    SmallVector<Field> fields = typedFields(call, sizeBytes);
    if (fields.empty())
      appendIntegerFields(fields, call.getContext(), 0, sizeBytes, widestBytes());
    SmallVector<Value *> values = map_to_vector(fields, [&](const Field &field) {
      return read(field.type, builder.getInt64(field.offsetBytes), field.offsetBytes);
    });
    for (auto [field, value] : zip(fields, values))
      write(value, builder.getInt64(field.offsetBytes), field.offsetBytes);
  }

  void emitLoop() {
    Value *length = builder.CreateZExt(call.getLength(), builder.getInt64Ty());
    uint64_t stepBytes =
        MinAlign(widestBytes(),
                 1U << std::min(3U, computeKnownBits(length, layout).countMinTrailingZeros()));
    Value *backwards = isa<MemMoveInst>(call)
                           ? builder.CreateICmpULT(addressBits(copy->getRawSource()),
                                                   addressBits(call.getRawDest()))
                           : nullptr;

    BasicBlock *before = call.getParent();
    BasicBlock *after = before->splitBasicBlock(&call, "copy.end");
    BasicBlock *header =
        BasicBlock::Create(call.getContext(), "copy.test", before->getParent(), after);
    BasicBlock *body =
        BasicBlock::Create(call.getContext(), "copy.body", before->getParent(), after);
    before->getTerminator()->setSuccessor(0, header);

    builder.SetInsertPoint(header);
    PHINode *done = builder.CreatePHI(builder.getInt64Ty(), 2, "done");
    builder.CreateCondBr(builder.CreateICmpULT(done, length), body, after);
    builder.SetInsertPoint(body);
    Value *next = builder.CreateNUWAdd(done, builder.getInt64(stepBytes));
    Value *offset =
        backwards ? builder.CreateSelect(backwards, builder.CreateSub(length, next), done) : done;
    SmallVector<Field> typed = typedFields(call, stepBytes);
    Type *type = typed.size() == 1 ? typed.front().type : builder.getIntNTy(8 * stepBytes);
    write(read(type, offset, stepBytes), offset, stepBytes);
    builder.CreateBr(header);
    done->addIncoming(builder.getInt64(0), before);
    done->addIncoming(next, body);
  }

private:
  /// Words rather than doublewords, since most memory is later read as 32-bit elements.
  uint64_t widestBytes() const { return std::min({toAlignment, fromAlignment, Align(4)}).value(); }

  Value *addressBits(Value *pointer) {
    return builder.CreatePtrToInt(builder.CreateAddrSpaceCast(pointer, builder.getPtrTy()),
                                  builder.getInt64Ty());
  }

  /// `offset` is a multiple of `multipleOf`.
  Value *read(Type *type, Value *offset, uint64_t multipleOf) {
    if (copy)
      return builder.CreateAlignedLoad(
          type, builder.CreateInBoundsPtrAdd(copy->getRawSource(), offset),
          commonAlignment(fromAlignment, multipleOf), call.isVolatile());
    unsigned bits = layout.getTypeSizeInBits(type);
    Value *byte = builder.CreateZExt(cast<MemSetInst>(call).getValue(), builder.getIntNTy(bits));
    return builder.CreateBitOrPointerCast(
        builder.CreateMul(byte, builder.getInt(APInt::getSplat(bits, APInt(8, 1)))), type);
  }

  void write(Value *value, Value *offset, uint64_t multipleOf) {
    builder.CreateAlignedStore(value, builder.CreateInBoundsPtrAdd(call.getRawDest(), offset),
                               commonAlignment(toAlignment, multipleOf), call.isVolatile());
  }

  MemIntrinsic &call;
  MemTransferInst *copy;
  IRBuilder<> builder;
  const DataLayout &layout;
  Align toAlignment;
  Align fromAlignment;
};

void expand(MemIntrinsic &call) {
  if (std::optional<uint64_t> sizeBytes = shortLength(call))
    Expansion(call).emitStraight(*sizeBytes);
  else
    Expansion(call).emitLoop();
  call.eraseFromParent();
}

/// SROA splits a fill of a local variable to suit its uses, and instcombine reads a local copy of
/// a constant table from the table.
bool isBetterWhole(MemIntrinsic &call) {
  if (!isa<AllocaInst>(call.getDest()))
    return false;
  auto *copy = dyn_cast<MemTransferInst>(&call);
  auto *source = copy ? dyn_cast<GlobalVariable>(copy->getSource()) : nullptr;
  return !copy || (source && source->isConstant() && source->hasPrivateLinkage());
}

} // namespace

void expandTypedCopies(Function &function) {
  for (MemTransferInst *copy : instructionsOf<MemTransferInst>(function))
    if (std::optional<uint64_t> sizeBytes = shortLength(*copy);
        sizeBytes && !isBetterWhole(*copy) && !typedFields(*copy, *sizeBytes).empty())
      expand(*copy);
}

void expandShortMemoryIntrinsics(Function &kernel) {
  for (MemIntrinsic *call : instructionsOf<MemIntrinsic>(kernel))
    if (shortLength(*call) && !isBetterWhole(*call))
      expand(*call);
}

void expandAllMemoryIntrinsics(Function &kernel) {
  for (MemIntrinsic *call : instructionsOf<MemIntrinsic>(kernel)) {
    // A variable that is still in memory needs no zeros: nothing exploits its contents now.
    if (isImplicitZeroing(*call))
      call->eraseFromParent();
    else
      expand(*call);
  }
}

} // namespace weft::prepare
