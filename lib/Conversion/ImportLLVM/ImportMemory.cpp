//===- ImportMemory.cpp - Translate LLVM's addresses and accesses ---------===//
//
// Every atomic in `simt` is relaxed: a stronger order becomes a fence on either side.
//
//===----------------------------------------------------------------------===//

#include "InstructionImporter.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/Demangle/Demangle.h"

using namespace mlir;

namespace weft::simt {

static Scope getScope(const llvm::Instruction &instruction) {
  llvm::SyncScope::ID id = getAtomicSyncScopeID(&instruction).value_or(llvm::SyncScope::System);
  return llvm::StringSwitch<Scope>(instruction.getContext().getSyncScopeName(id).value_or(""))
      .Cases({"singlethread", "block"}, Scope::Block)
      .Cases({"cluster", "device"}, Scope::Device)
      .Default(Scope::System);
}

static llvm::AtomicOrdering getOrdering(const llvm::Instruction &instruction) {
  return llvm::TypeSwitch<const llvm::Instruction *, llvm::AtomicOrdering>(&instruction)
      .Case<llvm::LoadInst, llvm::StoreInst, llvm::AtomicRMWInst>(
          [](const auto *access) { return access->getOrdering(); })
      .Default([](const llvm::Instruction *swap) {
        return cast<llvm::AtomicCmpXchgInst>(swap)->getMergedOrdering();
      });
}

/// A variable's name without its scopes, or the suffixes that LLVM's passes add.
static std::string getSourceName(const llvm::Value &variable) {
  std::string name = llvm::demangle(variable.getName().split('.').first);
  return name.substr(name.rfind(':') + 1);
}

Value InstructionImporter::getRootValue(Root root) {
  if (const auto *argument = dyn_cast_if_present<llvm::Argument>(root.object))
    return entry->getArgument(argument->getArgNo());
  Value &value = rootValues[{root.object, llvm::to_underlying(root.space)}];
  if (!value) {
    OpBuilder::InsertionGuard restore(builder);
    builder.setInsertionPointToStart(entry);
    PointerRoots::Extent extent = roots.getExtent(root);
    IntegerAttr size;
    if (extent.sizeBytes)
      size = builder.getI64IntegerAttr(static_cast<int64_t>(*extent.sizeBytes));
    value = BufferOp::create(builder, root.space, extent.startBytes, size);
    if (std::string name = root.object ? getSourceName(*root.object) : ""; !name.empty())
      value.setLoc(NameLoc::get(builder.getStringAttr(name), builder.getLoc()));
  }
  return value;
}

Value InstructionImporter::rebase(Value offset, Root from, Root to) {
  if (from == to)
    return offset;
  if (from.space == to.space && to.space != Space::Generic)
    return builder.add(offset, static_cast<int64_t>(roots.getExtent(from).startBytes));
  if (from != Root())
    offset = builder.add(AddressOfOp::create(builder, getRootValue(from)), offset);
  if (to != Root())
    offset = builder.sub(offset, AddressOfOp::create(builder, getRootValue(to)).getResult());
  return offset;
}

Value InstructionImporter::lookupFrom(const llvm::Value *pointer, Root root) {
  if (!pointer->getType()->isPointerTy() || isa<llvm::UndefValue>(pointer))
    return lookup(pointer);
  return rebase(lookup(pointer), roots.getRoot(pointer), root);
}

Value InstructionImporter::lookupBits(const llvm::Value *value) {
  if (!value->getType()->isPointerTy())
    return lookup(value);
  return lookupFrom(value, PointerRoots::getRootOfBits(value->getType()));
}

Value InstructionImporter::translateAddress(const llvm::GetElementPtrInst &instruction) {
  const llvm::DataLayout &layout = instruction.getDataLayout();
  unsigned width = layout.getIndexTypeSizeInBits(instruction.getType());
  llvm::SmallMapVector<llvm::Value *, APInt, 4> scaled;
  APInt fixed(width, 0);
  if (!instruction.collectOffset(layout, width, scaled, fixed))
    return unsupported("this address computation");
  Value offset = lookup(instruction.getPointerOperand());
  bool isShared = roots.getRoot(&instruction).space == Space::Shared;
  for (auto &[index, scale] : scaled) {
    // nvcc's shared addresses wrap at 32 bits, so `(row + 1)[threadIdx.x - 1]` is `row[0]` in the
    // first thread. No index that is in bounds otherwise has its top bit set.
    const auto *extension = dyn_cast<llvm::ZExtInst>(index);
    bool wraps = isShared && extension && extension->getSrcTy()->isIntegerTy(32);
    Value wide =
        builder.signedCast(lookup(wraps ? extension->getOperand(0) : index), builder.getI64Type());
    offset = builder.addNoWrap(offset, builder.mulNoWrap(wide, builder.i64(scale.getSExtValue())));
  }
  return builder.addNoWrap(offset, builder.i64(fixed.getSExtValue()));
}

Value InstructionImporter::translateAccess(const llvm::Instruction &instruction) {
  Scope scope = getScope(instruction);
  if (isa<llvm::FenceInst>(instruction)) {
    FenceOp::create(builder, scope);
    return {};
  }
  const auto *store = dyn_cast<llvm::StoreInst>(&instruction);
  const llvm::Value *pointer = store ? store->getPointerOperand() : instruction.getOperand(0);
  Value root = getRootValue(roots.getRoot(pointer));
  Value offset = lookup(pointer);
  bool isVolatile = instruction.isVolatile() || instruction.isAtomic();
  llvm::AtomicOrdering ordering = getOrdering(instruction);

  if (isReleaseOrStronger(ordering))
    FenceOp::create(builder, scope);
  Value result;
  if (store) {
    StoreOp::create(builder, root, offset, lookupBits(store->getValueOperand()), Value(),
                    store->getAlign().value(), isVolatile);
  } else if (const auto *load = dyn_cast<llvm::LoadInst>(&instruction)) {
    result = LoadOp::create(builder, convertType(load->getType()), root, offset, Value(),
                            load->getAlign().value(), TypedAttr(), isVolatile)
                 .getResult(0);
  } else if (const auto *atomic = dyn_cast<llvm::AtomicRMWInst>(&instruction)) {
    result = translateAtomic(*atomic, root, offset);
  } else {
    Value expected = lookupBits(instruction.getOperand(1));
    result = CompareSwapOp::create(builder, scope, root, offset, expected,
                                   lookupBits(instruction.getOperand(2)), Value());
  }
  if (isAcquireOrStronger(ordering))
    FenceOp::create(builder, scope);
  return result;
}

Value InstructionImporter::translateAtomic(const llvm::AtomicRMWInst &atomic, Value root,
                                           Value offset) {
  Value value = lookupBits(atomic.getValOperand());
  StringRef name = llvm::AtomicRMWInst::getOperationName(atomic.getOperation());
  std::optional<Combiner> combiner = symbolizeCombiner(name);
  if (atomic.getOperation() == llvm::AtomicRMWInst::Xchg)
    combiner = Combiner::Exchange;
  if (atomic.getOperation() == llvm::AtomicRMWInst::Sub) {
    combiner = Combiner::Add;
    value = builder.sub(builder.zero(value.getType()), value);
  }
  if (!combiner)
    return unsupported("the atomic operation '" + name + "'");
  return AtomicOp::create(builder, *combiner, getScope(atomic), root, offset, value, Value());
}

Value InstructionImporter::translateSwapResult(const llvm::ExtractValueInst &instruction) {
  const auto *swap = dyn_cast<llvm::AtomicCmpXchgInst>(instruction.getAggregateOperand());
  if (!swap)
    return unsupported("this use of a structure");
  Value old = lookup(swap);
  if (instruction.getIndices().front() == 0)
    return old;
  return builder.compare(arith::CmpIPredicate::eq, old, lookupBits(swap->getCompareOperand()));
}

} // namespace weft::simt
