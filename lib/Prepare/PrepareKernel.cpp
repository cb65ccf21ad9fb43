//===- PrepareKernel.cpp - From the stored image to one launch variant ----===//
//
// Three stages: make one function, optimise it, and reduce it to what the importer takes.
//
//===----------------------------------------------------------------------===//

#include "Builtins.h"
#include "FlattenBranches.h"
#include "InsertChecks.h"
#include "Limits.h"
#include "Passes.h"
#include "Ptx/CarryFlag.h"
#include "Simplifier.h"
#include "WrapHashes.h"

#include "weft/Prepare/Prepare.h"
#include "weft/Prepare/Reduce.h"
#include "weft/Support/SourceError.h"

#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/ReplaceConstant.h"
#include "llvm/Transforms/Scalar/ADCE.h"
#include "llvm/Transforms/Scalar/EarlyCSE.h"
#include "llvm/Transforms/Utils/Mem2Reg.h"

using namespace llvm;
using namespace weft::prepare;

namespace weft {
namespace {

Error makeOneFunction(Function &kernel, ArrayRef<Function *> callees, Simplifier &simplifier,
                      bool isChecked = false) {
  if (Error error = inlineAllCalls(kernel, callees))
    return error;
  if (isKernel(kernel))
    exitThreads(kernel);
  if (isChecked)
    insertChecks(kernel);
  ptx::lowerCarryFlag(kernel);
  // Before SROA, which would move a `float2` as one 64-bit integer.
  simplifier.run(kernel, PromotePass());
  expandShortMemoryIntrinsics(kernel);
  wrapHashes(kernel);
  spellOutBfloats(kernel);
  // Before any pass that asks whether two addresses may alias.
  mergeDynamicSharedVariables(*kernel.getParent());
  return checkNesting(kernel);
}

/// libcu++ times its waits only to choose how long to sleep, and Weft never sleeps.
bool eraseUnreadClocks(Function &kernel) {
  SmallVector<CallInst *> unread =
      filter_to_vector(instructionsOf<CallInst>(kernel), [](CallInst *call) {
        return call->use_empty() && calleeName(*call) == "__weft_nanoseconds";
      });
  for (CallInst *call : unread)
    call->eraseFromParent();
  return !unread.empty();
}

void optimize(Function &kernel, Simplifier &simplifier) {
  // Vectors and aggregates are split early, so that instcombine can clean up after that.
  simplifier.tidy(kernel);
  splitAggregates(kernel);
  splitVectors(kernel, simplifier);
  do
    simplifier.optimize(kernel);
  while (resolveAddressSpaces(kernel) || eraseUnreadClocks(kernel) || eraseNeedlessChecks(kernel) ||
         unrollLoops(kernel, simplifier) || selectLocalElements(kernel));
}

void reduceToScalars(Function &kernel, Simplifier &simplifier) {
  // Each step may produce what a later one removes. Instcombine must not run again.
  separateMergedLoads(kernel);
  expandAllMemoryIntrinsics(kernel);
  expandAtomics(kernel);
  splitVectors(kernel, simplifier);
  expandIntrinsics(kernel);
  expandSmallPowers(kernel);
  splitAggregates(kernel);
  alignAccesses(kernel);
  widenOddIntegers(kernel);
  splitWideIntegers(kernel);
  zeroUndefinedValues(kernel);
  simplifier.run(kernel, EarlyCSEPass(), ADCEPass());
}

void expandConstantExpressions(Function &kernel) {
  SetVector<Constant *> expressions;
  for (Instruction &instruction : instructions(kernel))
    for (Value *operand : instruction.operands())
      if (auto *expression = dyn_cast<ConstantExpr>(operand))
        expressions.insert(expression);
  if (expressions.empty())
    return;
  convertUsersOfConstantsToInstructions(expressions.getArrayRef(), &kernel,
                                        /*RemoveDeadConstants=*/false, /*IncludeSelf=*/true);
  expandConstantExpressions(kernel);
}

Error prepareFunction(Function &function, ArrayRef<Function *> callees,
                      const Assumptions &assumptions, ThreadModel model, Simplifier &simplifier) {
  if (Error error = makeOneFunction(function, callees, simplifier))
    return error;
  applyAssumptions(function, assumptions);
  optimize(function, simplifier);
  reduceToScalars(function, simplifier);
  normalizeControlFlow(function, simplifier);
  if (lowerTileBarriers(function, assumptions, simplifier))
    normalizeControlFlow(function, simplifier);
  // Late, since any simplification of branches could move code back out of its loops.
  if (model == ThreadModel::Independent) {
    awaitLanes(function, assumptions, simplifier);
  } else {
    runLeaversFirst(function, assumptions, simplifier);
    joinBarriers(function, assumptions, simplifier);
    scheduleLanes(function, assumptions, simplifier);
    dropMembers(function);
  }
  flattenBranches(function, simplifier);
  zeroUndefinedValues(function);
  expandConstantExpressions(function);
  return checkFlattenedNesting(function);
}

void eraseUnusedGlobals(PreparedKernel &prepared) {
  Module &module = *prepared.module;
  Function &kernel = *prepared.function;
  erase_if(prepared.callees, [&](Function *callee) {
    return !reaches(kernel,
                    [&](const Instruction &each) { return calleeName(each) == callee->getName(); });
  });
  for (Function &function : module)
    if (&function != &kernel && !is_contained(prepared.callees, &function))
      function.deleteBody();
  for (GlobalVariable &variable : module.globals())
    if (variable.getAddressSpace() != sharedAddressSpace) {
      variable.setInitializer(nullptr);
      variable.setLinkage(GlobalValue::ExternalLinkage);
    }
  for (GlobalValue *global : to_vector(make_pointer_range(module.global_values()))) {
    global->removeDeadConstantUsers();
    if (global != &kernel && global->use_empty())
      global->eraseFromParent();
  }
}

Expected<PreparedKernel> extractKernel(const Module &module, const KernelSignature &signature) {
  const Function *original = module.getFunction(signature.name);
  if (!original || !isKernel(*original))
    return make_error<SourceError>(
        SourceMessage{module.getSourceFileName(), 0, 0,
                      "no kernel named '" + demangle(signature.name) + "'"},
        std::vector<SourceMessage>());

  PreparedKernel prepared = cloneKernel(*original, trapFunction);
  prepared.signature = signature;
  prepared.function = takeSlots(*prepared.function, signature);
  return prepared;
}

} // namespace

void reduceToScalars(Function &kernel) {
  Simplifier simplifier;
  reduceToScalars(kernel, simplifier);
  expandConstantExpressions(kernel);
}

Expected<PreparedKernel> prepareKernel(const Module &module, const KernelSignature &signature,
                                       const Assumptions &assumptions, ThreadModel model,
                                       ArrayRef<StringLiteral> replaced) {
  PreparedKernel prepared;
  if (Error error = extractKernel(module, signature).moveInto(prepared))
    return error;
  Function &kernel = *prepared.function;

  // LLVM believes that a barrier cannot change memory behind a `noalias` pointer, but other
  // threads do, through the same pointer. So it does not see those attributes.
  AttributeList attributes = kernel.getAttributes();
  kernel.setAttributes({});

  for (Function &function : *prepared.module)
    if (any_of(replaced, [&](StringRef start) { return function.getName().starts_with(start); }))
      function.deleteBody();
  Simplifier simplifier;
  if (model == ThreadModel::Independent)
    prepared.callees = keepCalls(*prepared.module, simplifier);
  else
    removeRecursion(*prepared.module, simplifier);
  auto functions = to_vector(prepared.callees);
  functions.push_back(&kernel);
  for (Function *function : functions)
    if (Error error = prepareFunction(*function, prepared.callees, assumptions, model, simplifier))
      return error;
  simplifier.freshAnalyses();
  eraseUnusedGlobals(prepared);
  kernel.setAttributes(attributes);
  for (auto [argument, slot] : zip(kernel.args(), assumptions.slots))
    if (slot.isRepeated)
      argument.removeAttr(Attribute::NoAlias);

  for (const Function &function : *prepared.module)
    if (!function.isDeclaration())
      if (Error error = verifyPrepared(function, model))
        return error;
  return prepared;
}

Expected<PreparedKernel> prepareCheckedKernel(const Module &module,
                                              const KernelSignature &signature) {
  Expected<PreparedKernel> prepared = extractKernel(module, signature);
  if (!prepared)
    return prepared;
  Function &kernel = *prepared->function;
  kernel.setAttributes({});
  Simplifier simplifier;
  removeRecursion(*prepared->module, simplifier);
  if (Error error = makeOneFunction(kernel, {}, simplifier, /*isChecked=*/true))
    return error;
  optimize(kernel, simplifier);
  reduceToScalars(kernel);
  simplifier.freshAnalyses();
  eraseUnusedGlobals(*prepared);
  return prepared;
}

} // namespace weft
