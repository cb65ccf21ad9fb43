//===- RuntimeCalls.cpp - Route printf and traps to Weft's device code ----===//
//
//   call @vprintf(%format, %arguments)  ->  call @__weft_printf(%format, %arguments, i32 bytes)
//   call @llvm.trap()                   ->  call @__weft_trap(), and the thread returns
//
// Both are CUDA functions in headers/weft/device_printf.h and device_assert.h.
//
//===----------------------------------------------------------------------===//

#include "Builtins.h"
#include "Passes.h"

#include "weft/Support/SourceError.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Intrinsics.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace weft::prepare {
namespace {

SmallVector<CallInst *> callsTo(Module &module, StringRef name) {
  SmallVector<CallInst *> calls;
  if (Function *function = module.getFunction(name); function && function->isDeclaration())
    for (User *user : function->users())
      if (auto *call = dyn_cast<CallInst>(user); call && call->getCalledOperand() == function)
        calls.push_back(call);
  return calls;
}

/// The letter of the conversion that takes each argument, or `*` for a width or a precision.
std::string conversionsIn(StringRef format) {
  std::string letters;
  while (!(format = format.split('%').second).empty()) {
    StringRef options = format.take_front(format.find_first_not_of("+- #.*0123456789hlzjt"));
    format = format.drop_front(options.size());
    letters.append(options.count('*'), '*');
    if (!format.consume_front("%"))
      letters += format.take_front();
  }
  return letters;
}

bool isLiteral(const Value *pointer) {
  const auto *variable = dyn_cast<GlobalVariable>(getUnderlyingObject(pointer));
  return variable && variable->isConstant() && variable->hasPrivateLinkage();
}

/// The host formats the text later, when a string may have changed or ended with its thread.
void keepStrings(StringRef format, AllocaInst &packed) {
  std::string letters = conversionsIn(format);
  for (User *user : packed.users()) {
    auto *field = dyn_cast<GetElementPtrInst>(user);
    auto *store = field && field->hasOneUse() ? dyn_cast<StoreInst>(field->user_back()) : nullptr;
    if (!store || !store->getValueOperand()->getType()->isPointerTy() ||
        isLiteral(store->getValueOperand()))
      continue;
    uint64_t index = cast<ConstantInt>(field->getOperand(2))->getZExtValue();
    IRBuilder<> builder(store);
    if (index < letters.size() && letters[index] == 's')
      store->setOperand(
          0, emitBuiltin(builder, "keep_string", builder.getPtrTy(), store->getValueOperand()));
  }
}

Error lowerPrintf(CallInst &call) {
  // Clang packs the arguments into a local struct, and passes null if there are none.
  Value *arguments = call.getArgOperand(1);
  uint64_t argumentBytes = 0;
  if (auto *packed = dyn_cast<AllocaInst>(arguments); packed && packed->isStaticAlloca())
    argumentBytes = *packed->getAllocationSize(call.getDataLayout());
  else if (!isa<ConstantPointerNull>(arguments))
    return errorAt(call, "'vprintf' is not supported in device code; call 'printf'");

  if (StringRef format; argumentBytes && getConstantStringInfo(call.getArgOperand(0), format))
    keepStrings(format, cast<AllocaInst>(*arguments));
  IRBuilder<> builder(&call);
  replaceInstruction(
      call, emitBuiltin(builder, "printf", builder.getInt32Ty(),
                        {call.getArgOperand(0), arguments, builder.getInt32(argumentBytes)}));
  return Error::success();
}

void lowerTrap(CallInst &call) {
  IRBuilder<> builder(&call);
  emitTrap(builder);
  call.eraseFromParent();
}

} // namespace

Error lowerRuntimeCalls(Module &module) {
  for (CallInst *call : callsTo(module, "vprintf"))
    if (Error error = lowerPrintf(*call))
      return error;
  for (StringRef name : {"llvm.trap", "llvm.debugtrap", "__cxa_pure_virtual"})
    for (CallInst *call : callsTo(module, name))
      lowerTrap(*call);
  return Error::success();
}

void exitThreads(Function &kernel) {
  Function *marker = kernel.getParent()->getFunction(threadExit);
  if (!marker)
    return;
  for (CallInst *call : instructionsOf<CallInst>(kernel)) {
    if (call->getCalledOperand() != marker)
      continue;
    BasicBlock *block = call->getParent();
    block->splitBasicBlock(call->getNextNode());
    block->getTerminator()->eraseFromParent();
    IRBuilder<>(call).CreateRetVoid();
    call->eraseFromParent();
  }
  removeUnreachableBlocks(kernel);
}

} // namespace weft::prepare
