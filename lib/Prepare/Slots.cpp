//===- Slots.cpp - Flatten a kernel's parameters into scalars -------------===//
//
// The flattened kernel rebuilds each parameter in a local variable, which SROA then takes apart.
//
//   define @k(ptr byval({ptr, i32}) %span)  ->  define @k(ptr %span.0, i32 %span.8)
//
//===----------------------------------------------------------------------===//

#include "Fields.h"
#include "Passes.h"

#include "llvm/IR/IRBuilder.h"

using namespace llvm;

namespace weft::prepare {
namespace {

Slot::Kind slotKind(const Type &type) {
  if (type.isPointerTy())
    return Slot::Kind::Pointer;
  return type.isFloatTy() || type.isDoubleTy() ? Slot::Kind::Float : Slot::Kind::Integer;
}

Type *slotType(const Slot &slot, LLVMContext &context) {
  if (slot.kind == Slot::Kind::Pointer)
    return PointerType::getUnqual(context);
  if (slot.kind == Slot::Kind::Float)
    return slot.sizeBytes == 4 ? Type::getFloatTy(context) : Type::getDoubleTy(context);
  return Type::getIntNTy(context, 8 * slot.sizeBytes);
}

Value *rebuildParameter(IRBuilder<> &builder, Argument &parameter, Function &flat,
                        ArrayRef<Slot> slots) {
  Type *type = sourceType(parameter);
  const DataLayout &layout = flat.getDataLayout();
  AllocaInst *local = builder.CreateAlloca(type);
  local->setAlignment(
      std::max(layout.getABITypeAlign(type),
               parameter.hasByValAttr() ? parameter.getParamAlign().valueOrOne() : Align()));
  for (auto [slot, argument] : zip(slots, flat.args())) {
    if (slot.parameter != parameter.getArgNo())
      continue;
    bool isWhole = slot.sizeBytes == layout.getTypeAllocSize(type);
    argument.setName(isWhole ? parameter.getName().str()
                             : parameter.getName().str() + "." + std::to_string(slot.offsetBytes));
    if (parameter.hasNoAliasAttr() && !parameter.hasByValAttr())
      argument.addAttr(Attribute::NoAlias);
    builder.CreateAlignedStore(
        &argument, builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), local, slot.offsetBytes),
        commonAlignment(local->getAlign(), slot.offsetBytes));
  }
  if (parameter.hasByValAttr())
    return local;
  if (type->isIntegerTy(1))
    return builder.CreateIsNotNull(builder.CreateLoad(builder.getInt8Ty(), local));
  return builder.CreateLoad(type, local);
}

} // namespace

KernelSignature describeParameters(const Function &kernel) {
  const DataLayout &layout = kernel.getDataLayout();
  KernelSignature signature;
  signature.name = kernel.getName();
  for (const Argument &parameter : kernel.args()) {
    signature.parameterSizesBytes.push_back(layout.getTypeAllocSize(sourceType(parameter)));
    for (const Field &field : fieldsOf(sourceType(parameter), layout))
      signature.slots.push_back({slotKind(*field.type), parameter.getArgNo(),
                                 static_cast<uint32_t>(field.offsetBytes),
                                 static_cast<uint32_t>(layout.getTypeAllocSize(field.type))});
  }
  return signature;
}

Function *takeSlots(Function &kernel, const KernelSignature &signature) {
  LLVMContext &context = kernel.getContext();
  SmallVector<Type *> types =
      map_to_vector(signature.slots, [&](const Slot &slot) { return slotType(slot, context); });
  Function *flat = Function::Create(FunctionType::get(Type::getVoidTy(context), types, false),
                                    GlobalValue::ExternalLinkage, "", kernel.getParent());
  flat->takeName(&kernel);
  flat->setCallingConv(kernel.getCallingConv());
  flat->setSubprogram(kernel.getSubprogram());
  if (Attribute minBlocks = kernel.getFnAttribute("nvvm.minctasm"); minBlocks.isValid())
    flat->addFnAttr(minBlocks);
  flat->splice(flat->end(), &kernel);

  IRBuilder<> builder(&flat->getEntryBlock().front());
  for (Argument &parameter : kernel.args())
    parameter.replaceAllUsesWith(rebuildParameter(builder, parameter, *flat, signature.slots));
  kernel.replaceAllUsesWith(flat);
  kernel.eraseFromParent();
  return flat;
}

void dropUnreadPadding(const Function &kernel, const Function &prepared,
                       KernelSignature &signature) {
  std::vector<Slot> kept;
  unsigned index = 0;
  for (const Argument &parameter : kernel.args())
    for (const Field &field : fieldsOf(sourceType(parameter), kernel.getDataLayout())) {
      if (!field.isPadding || !prepared.getArg(index)->use_empty())
        kept.push_back(signature.slots[index]);
      ++index;
    }
  signature.slots = std::move(kept);
}

} // namespace weft::prepare
