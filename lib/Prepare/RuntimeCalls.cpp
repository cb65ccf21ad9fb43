//===- RuntimeCalls.cpp - Route printf and traps to Weft's device code ----===//
//
//   call @vprintf(%format, %arguments)  ->  call @__weft_printf(%format, %arguments, i32 bytes)
//   call @llvm.trap()                   ->  call @__weft_trap(), and the thread returns
//
// Both are CUDA functions in headers/weft/runtime_support.h.
//
//===----------------------------------------------------------------------===//

#include "Builtins.h"
#include "Passes.h"

#include "weft/Support/SourceError.h"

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

Error lowerPrintf(CallInst &call) {
  // Clang packs the arguments into a local struct, and passes null if there are none.
  Value *arguments = call.getArgOperand(1);
  uint64_t argumentBytes = 0;
  if (auto *packed = dyn_cast<AllocaInst>(arguments); packed && packed->isStaticAlloca())
    argumentBytes = *packed->getAllocationSize(call.getDataLayout());
  else if (!isa<ConstantPointerNull>(arguments))
    return errorAt(call, "'vprintf' is not supported in device code; call 'printf'");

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
