//===- InsertChecks.cpp - Mark the accesses that the source makes ---------===//
//
//   %x = load float, ptr %p   ->   call @__weft_check_access(ptr %p, i64 4, Load, ...)
//                                  %x = load float, ptr %p
//
// LLVM knows nothing about the call, so it can neither drop nor move it, whatever becomes of the
// access. Only a check of a local variable that is sure to pass is left out, which lets the
// variable live in registers.
//
//===----------------------------------------------------------------------===//

#include "InsertChecks.h"

#include "Builtins.h"
#include "Passes.h"

#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;

namespace weft {

constexpr StringLiteral sanitizeFlag = "weft.sanitize";

void setSanitized(Module &module) { module.setModuleFlag(Module::Max, sanitizeFlag, 1U); }
bool isSanitized(const Module &module) { return module.getModuleFlag(sanitizeFlag); }

namespace prepare {
namespace {

using Kind = SanitizedSite::Kind;

/// No instruction of a GPU asks for more.
constexpr uint64_t widestAccessBytes = 16;

bool isSafe(const Value *address, const Value *bytes, uint64_t alignment,
            const DataLayout &layout) {
  APInt offset(layout.getIndexTypeSizeInBits(address->getType()), 0);
  const auto *local = dyn_cast<AllocaInst>(
      address->stripAndAccumulateConstantOffsets(layout, offset, /*AllowNonInbounds=*/true));
  const auto *size = dyn_cast<ConstantInt>(bytes);
  if (!local || !size || !local->isStaticAlloca())
    return false;
  uint64_t localBytes = *local->getAllocationSize(layout);
  return offset.ule(localBytes) && size->getValue().ule(localBytes - offset.getZExtValue()) &&
         offset.urem(alignment) == 0;
}

void insertCheck(Instruction &access, Kind kind, Value *address, Value *bytes, MaybeAlign stated) {
  uint64_t alignment = std::min(stated.valueOrOne().value(), widestAccessBytes);
  // The first field of a struct is said to have the whole struct's alignment.
  if (auto *size = dyn_cast<ConstantInt>(bytes))
    alignment = MinAlign(alignment, size->getZExtValue());
  if (isSafe(address, bytes, alignment, access.getDataLayout()))
    return;
  IRBuilder<> builder(&access);
  bool isCopy = isa<MemIntrinsic>(access) || access.getType()->isAggregateType();
  SmallVector<Value *> arguments = {builder.CreateAddrSpaceCast(address, builder.getPtrTy()),
                                    builder.CreateZExt(bytes, builder.getInt64Ty()),
                                    builder.getInt32(static_cast<uint32_t>(kind)),
                                    builder.getInt32(access.isVolatile() || access.isAtomic()),
                                    builder.getInt32(isCopy),
                                    builder.getInt32(alignment)};
  emitBuiltin(builder, "check_access", builder.getVoidTy(), arguments);
}

/// Clang sets a bit-field by loading its neighbours too, which need not have been written.
bool keepsOtherBits(LoadInst &load) {
  using namespace PatternMatch;
  auto onlyUser = [](User *value) {
    return value && value->hasOneUse() ? value->user_back() : nullptr;
  };
  User *store = onlyUser(onlyUser(onlyUser(&load)));
  return store && match(store, m_Store(m_Or(m_And(m_Specific(&load), m_Constant()), m_Value()),
                                       m_Specific(load.getPointerOperand())));
}

void insertAccessChecks(Instruction &instruction) {
  auto check = [&](Kind kind, auto *access, Type *type) {
    Value *bytes = ConstantInt::get(Type::getInt64Ty(type->getContext()),
                                    instruction.getDataLayout().getTypeStoreSize(type));
    insertCheck(instruction, kind, access->getPointerOperand(), bytes, access->getAlign());
  };
  if (auto *load = dyn_cast<LoadInst>(&instruction)) {
    if (!keepsOtherBits(*load))
      check(Kind::Load, load, load->getType());
  } else if (auto *store = dyn_cast<StoreInst>(&instruction)) {
    check(Kind::Store, store, store->getValueOperand()->getType());
  } else if (auto *update = dyn_cast<AtomicRMWInst>(&instruction)) {
    // An exchange is how code gives a location its first value atomically.
    check(update->getOperation() == AtomicRMWInst::Xchg ? Kind::Store : Kind::Update, update,
          update->getType());
  } else if (auto *swap = dyn_cast<AtomicCmpXchgInst>(&instruction)) {
    check(Kind::Update, swap, swap->getNewValOperand()->getType());
  } else if (auto *block = dyn_cast<MemIntrinsic>(&instruction)) {
    if (auto *copy = dyn_cast<MemTransferInst>(block))
      insertCheck(*copy, Kind::Load, copy->getRawSource(), copy->getLength(),
                  copy->getSourceAlign());
    insertCheck(*block, Kind::Store, block->getRawDest(), block->getLength(),
                block->getDestAlign());
  }
}

/// Clang ends a function with a block that only returns. The block before falls into it, and each
/// `return` statement jumps to it.
bool leavesEarly(const BasicBlock &block) {
  const BasicBlock &last = block.getParent()->back();
  if (isa<ReturnInst>(block.getTerminator()))
    return &block != &last;
  return block.getSingleSuccessor() == &last && isa<ReturnInst>(last.front()) &&
         block.getNextNode() != &last;
}

} // namespace

void insertChecks(Function &kernel) {
  for (Instruction *instruction : instructionsOf(kernel))
    insertAccessChecks(*instruction);
  for (BasicBlock &block : make_filter_range(kernel, leavesEarly)) {
    IRBuilder<> builder(block.getTerminator());
    emitBuiltin(builder, "check_return", builder.getVoidTy());
  }
}

bool eraseNeedlessChecks(Function &kernel) {
  Function *callee = kernel.getParent()->getFunction(accessCheck);
  if (!callee)
    return false;
  bool changed = false;
  for (User *user : make_early_inc_range(callee->users())) {
    auto &check = cast<CallInst>(*user);
    uint64_t alignment = cast<ConstantInt>(check.getArgOperand(5))->getZExtValue();
    if (isSafe(check.getArgOperand(0), check.getArgOperand(1), alignment, kernel.getDataLayout())) {
      check.eraseFromParent();
      changed = true;
    }
  }
  return changed;
}

} // namespace prepare
} // namespace weft
