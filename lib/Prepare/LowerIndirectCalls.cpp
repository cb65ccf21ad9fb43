//===- LowerIndirectCalls.cpp - Turn function pointers into numbers -------===//
//
// A function's address becomes a hash of its name, in code and in data, and a call through a
// pointer tests for each function that it may reach:
//
//   call %f(%x)  ->  %f == hash(negate) ? call @negate(%x) : %f == hash(square) ? ... : trap
//
// With a hash, a pointer or a vtable made by another module means the same function here, or traps.
//
//===----------------------------------------------------------------------===//

#include "Builtins.h"
#include "Passes.h"

#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/Support/xxhash.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace weft::prepare {
namespace {

bool isCallee(const Use &use) {
  const auto *call = dyn_cast<CallBase>(use.getUser());
  return call && call->isCallee(&use);
}

Constant *addressFor(const Function &function) {
  std::string identity = function.getName().str();
  if (function.hasLocalLinkage())
    identity += function.getParent()->getSourceFileName();
  // An odd pointer to a member function would mean a virtual one.
  uint64_t hash = xxh3_64bits(identity) & ~uint64_t(1);
  return ConstantExpr::getIntToPtr(ConstantInt::get(Type::getInt64Ty(function.getContext()), hash),
                                   function.getType());
}

bool isVtable(const Value &value) {
  return isa<GlobalVariable>(value) &&
         (value.getName().starts_with("_ZTV") || value.getName().starts_with("_ZTC"));
}

bool isOnlyInVtables(const Value &value) {
  return all_of(value.uses(), [](const Use &use) {
    const User *user = use.getUser();
    return isCallee(use) || isVtable(*user) ||
           (isa<ConstantAggregate>(user) && isOnlyInVtables(*user));
  });
}

/// The functions that some vtable has `offset` bytes after an address that objects point to.
SmallPtrSet<Value *, 8> virtualFunctionsAt(Module &module, const APInt &offset) {
  SmallPtrSet<Value *, 8> functions;
  for (GlobalVariable &vtable : make_filter_range(module.globals(), isVtable))
    for (User *user : vtable.users())
      if (auto *addressPoint = dyn_cast<ConstantExpr>(user))
        functions.insert(ConstantFoldLoadFromConstPtr(addressPoint, vtable.getType(), offset,
                                                      module.getDataLayout()));
  return functions;
}

/// Too many candidates would make calls look recursive, so a virtual call looks at its slot.
SmallVector<Function *> candidatesFor(CallInst &call, ArrayRef<Function *> addressTaken) {
  std::optional<SmallPtrSet<Value *, 8>> inSlot;
  if (auto *load = dyn_cast<LoadInst>(call.getCalledOperand())) {
    APInt offset(64, 0);
    if (isa<LoadInst>(load->getPointerOperand()->stripAndAccumulateConstantOffsets(
            call.getDataLayout(), offset, /*AllowNonInbounds=*/true)))
      inSlot = virtualFunctionsAt(*call.getModule(), offset);
  }
  return filter_to_vector(addressTaken, [&](Function *function) {
    // These stand in for pure and deleted virtual functions.
    if (function->getName().starts_with("__cxa_") ||
        function->getFunctionType() != call.getFunctionType())
      return false;
    return !inSlot || inSlot->contains(function) || !isOnlyInVtables(*function);
  });
}

void dispatch(CallInst &call, ArrayRef<Function *> candidates) {
  IRBuilder<> builder(&call);
  BasicBlock *test = call.getParent();
  BasicBlock *after = test->splitBasicBlock(&call, "call.end");
  test->getTerminator()->eraseFromParent();
  PHINode *result = nullptr;
  if (!call.use_empty()) {
    result = PHINode::Create(call.getType(), candidates.size() + 1, "", after->begin());
    call.replaceAllUsesWith(result);
  }
  auto finishWith = [&](Value *value) {
    if (result)
      result->addIncoming(value, builder.GetInsertBlock());
    builder.CreateBr(after);
  };

  builder.SetInsertPoint(test);
  for (Function *candidate : candidates) {
    BasicBlock *match = BasicBlock::Create(call.getContext(), "call.to", after->getParent(), after);
    test = BasicBlock::Create(call.getContext(), "call.next", after->getParent(), after);
    builder.CreateCondBr(builder.CreateICmpEQ(call.getCalledOperand(), addressFor(*candidate)),
                         match, test);
    builder.SetInsertPoint(match);
    auto *direct = cast<CallInst>(builder.Insert(call.clone()));
    direct->setCalledFunction(candidate);
    finishWith(direct);
    builder.SetInsertPoint(test);
  }
  emitTrap(builder);
  finishWith(result ? Constant::getNullValue(call.getType()) : nullptr);
  call.eraseFromParent();
}

} // namespace

void lowerIndirectCalls(Module &module) {
  SmallVector<Function *> addressTaken;
  SmallVector<CallInst *> calls;
  for (Function &function : module) {
    function.removeDeadConstantUsers();
    if (!isKernel(function) && !all_of(function.uses(), isCallee))
      addressTaken.push_back(&function);
    for (CallInst *call : instructionsOf<CallInst>(function))
      if (!call->isInlineAsm() && !isa<Function>(call->getCalledOperand()))
        calls.push_back(call);
  }
  for (CallInst *call : calls)
    dispatch(*call, candidatesFor(*call, addressTaken));
  for (Function *function : addressTaken)
    function->replaceUsesWithIf(addressFor(*function), std::not_fn(isCallee));
}

} // namespace weft::prepare
