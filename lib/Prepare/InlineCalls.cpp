//===- InlineCalls.cpp - Inline device functions --------------------------===//
//
// Small functions are inlined when the program is built. The rest are stored once, and inlined
// into each variant, but for those that a back end with real calls keeps.
//
//===----------------------------------------------------------------------===//

#include "Passes.h"

#include "weft/Support/SourceError.h"

#include "llvm/ADT/SCCIterator.h"
#include "llvm/Analysis/CallGraph.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace weft::prepare {
namespace {

constexpr unsigned maxSmallInstructions = 64;
constexpr uint64_t maxKernelInstructions = 500'000;

Function *definedCallee(const CallBase &call) {
  Function *callee = call.getCalledFunction();
  return callee && !callee->isDeclaration() ? callee : nullptr;
}

InlineResult inlineCall(CallBase &call, InlineFunctionInfo &info) {
  return InlineFunction(call, info, /*MergeAttributes=*/false, nullptr, /*InsertLifetime=*/false);
}

/// Measures before anything is inlined, so that an exponential call tree is refused quickly.
uint64_t inlinedSize(Function &caller, ArrayRef<Function *> kept) {
  DenseMap<const Function *, uint64_t> sizes;
  for (Function *function : calleesFirst(*caller.getParent())) {
    uint64_t size = function->getInstructionCount();
    for (CallBase *call : instructionsOf<CallBase>(*function))
      if (!is_contained(kept, call->getCalledFunction()))
        size += sizes.lookup(call->getCalledFunction());
    sizes[function] = std::min(size, maxKernelInstructions + 1);
  }
  return sizes[&caller];
}

} // namespace

SmallVector<Function *> calleesFirst(Module &module) {
  SmallVector<Function *> order;
  CallGraph graph(module);
  for (auto component = scc_begin(&graph); !component.isAtEnd(); ++component)
    for (CallGraphNode *node : *component)
      if (Function *function = node->getFunction(); function && !function->isDeclaration())
        order.push_back(function);
  return order;
}

void inlineSmallCalls(Function &function) {
  for (CallBase *call : instructionsOf<CallBase>(function)) {
    Function *callee = definedCallee(*call);
    InlineFunctionInfo info;
    // A call that cannot be inlined stays, and `inlineAllCalls` reports it.
    if (callee && callee != &function && !callee->isVarArg() &&
        !callee->hasFnAttribute(Attribute::NoInline) &&
        callee->getInstructionCount() <= maxSmallInstructions)
      inlineCall(*call, info);
  }
}

Error inlineAllCalls(Function &caller, ArrayRef<Function *> kept) {
  if (inlinedSize(caller, kept) > maxKernelInstructions)
    return errorAt(caller, "kernel has more than " + Twine(maxKernelInstructions) +
                               " instructions once its calls are inlined");

  // Last call first, so that splitting a block at a call moves few instructions.
  SmallVector<CallBase *> calls = instructionsOf<CallBase>(caller);
  while (!calls.empty()) {
    CallBase *call = calls.pop_back_val();
    Function *callee = definedCallee(*call);
    if (!callee || is_contained(kept, callee))
      continue;
    InlineFunctionInfo info;
    if (InlineResult result = inlineCall(*call, info); !result.isSuccess())
      return errorAt(*call, "cannot inline '" + demangle(callee->getName()) +
                                "': " + result.getFailureReason());
    append_range(calls, info.InlinedCallSites);
  }
  return Error::success();
}

} // namespace weft::prepare
