//===- KeepCalls.cpp - Choose the functions that a GPU really calls -------===//
//
// Inlining is faster, so a call stays only if the function is recursive or `__noinline__`, or if
// its copies would make the kernel much larger. One with a barrier, a warp operation or a test of
// an address's space is always inlined, since the analyses of those see one function at a time.
//
//===----------------------------------------------------------------------===//

#include "Builtins.h"
#include "Passes.h"
#include "Ptx/CarryFlag.h"

#include "llvm/ADT/SetVector.h"

using namespace llvm;

namespace weft::prepare {
namespace {

/// In instructions before optimisation. A smaller function may be little more than its call.
constexpr uint64_t minCalledSize = 400, maxAddedSize = 20'000;

bool mustBeInlined(Function &function) {
  return function.isVarArg() || reaches(function, [](const Instruction &instruction) {
           return isBlockBarrier(instruction) || isWarpOperation(instruction) ||
                  calleeName(instruction).starts_with("llvm.nvvm.isspacep");
         });
}

SmallVector<Function *> chooseCallees(Module &module) {
  // These saturate, since a tree of calls may be exponential.
  SmallVector<Function *> order = calleesFirst(module), chosen;
  DenseMap<const Function *, uint64_t> sizes, copies;
  for (Function *function : order) {
    uint64_t size = function->getInstructionCount();
    for (CallInst *call : instructionsOf<CallInst>(*function))
      size = SaturatingAdd(size, sizes.lookup(call->getCalledFunction()));
    sizes[function] = size;
  }
  for (Function *function : reverse(order)) {
    uint64_t count = isKernel(*function) ? 1 : copies.lookup(function);
    if (count == 0)
      continue;
    // PTX's carry flag does not outlive a call.
    bool isCostly = sizes[function] >= minCalledSize &&
                    SaturatingMultiply(sizes[function], count - 1) > maxAddedSize &&
                    !reaches(*function, ptx::usesCarry);
    // Weft's replaceable functions have that attribute only so as to be stored whole.
    bool isAsked = function->hasFnAttribute(Attribute::NoInline) &&
                   !function->getName().starts_with("__weft_");
    if (!isKernel(*function) && (isCostly || isAsked || isRecursive(*function)) &&
        !mustBeInlined(*function)) {
      chosen.insert(chosen.begin(), function);
      count = 1;
    }
    for (CallInst *call : instructionsOf<CallInst>(*function))
      copies[call->getCalledFunction()] =
          SaturatingAdd(copies.lookup(call->getCalledFunction()), count);
  }
  return chosen;
}

} // namespace

bool reaches(Function &function, function_ref<bool(const Instruction &)> matches) {
  SmallSetVector<const Function *, 8> reached;
  reached.insert(&function);
  for (size_t next = 0; next < reached.size(); ++next)
    for (const Instruction &instruction : instructions(*reached[next])) {
      if (matches(instruction))
        return true;
      if (const auto *call = dyn_cast<CallInst>(&instruction); call && call->getCalledFunction())
        reached.insert(call->getCalledFunction());
    }
  return false;
}

SmallVector<Function *> keepCalls(Module &module, Simplifier &simplifier) {
  if (any_of(module, [](Function &each) { return isRecursive(each) && mustBeInlined(each); }))
    removeRecursion(module, simplifier);
  return map_to_vector(chooseCallees(module), [](Function *each) { return passWords(*each); });
}

} // namespace weft::prepare
