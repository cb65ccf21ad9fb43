//===- FinishModule.cpp - From Clang's output to the stored image ---------===//
//
// The stored bitcode holds only LLVM's own constructs and the builtins of docs/builtins.md, and is
// not specialised, so that later releases can prepare it in their own way.
//
//===----------------------------------------------------------------------===//

#include "Builtins.h"
#include "HostVisibleGlobals.h"
#include "Limits.h"
#include "Passes.h"
#include "Simplifier.h"

#include "weft/Prepare/Checks.h"
#include "weft/Support/SourceError.h"

#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/Transforms/Utils/LowerSwitch.h"
#include "llvm/Transforms/Utils/Mem2Reg.h"

using namespace llvm;
using namespace weft::prepare;

namespace weft {
namespace {

/// CUDA's limit. More takes dynamic shared memory.
constexpr uint64_t maxStaticSharedBytes = 48 << 10;

void simplifyFunctions(Module &module, Simplifier &simplifier) {
  for (Function &function : module)
    if (!function.isDeclaration())
      defineBehavior(function);
  // Instcombine waits for `prepareKernel`: it erases the types that give copies their elements.
  for (Function *function : calleesFirst(module)) {
    simplifier.run(*function, LowerSwitchPass(), PromotePass());
    if (isSanitized(module))
      continue;
    inlineSmallCalls(*function);
    expandTypedCopies(*function);
    simplifier.tidy(*function);
  }
}

/// Leaves only direct calls, to builtins and to functions, of which none recurses through another.
Error lowerToPlainCode(Module &module, Simplifier &simplifier) {
  // First, since the functions that these calls need are otherwise unreached.
  if (Error error = lowerRuntimeCalls(module))
    return error;
  // Any of the later steps may add a trap.
  dropUnreached(module, trapFunction);
  for (const Function &function : module)
    if (Error error = checkSizes(function))
      return error;
  if (Error error = translateInlinePtx(module))
    return error;
  // Before indirect calls are lowered, since inlining makes many of them direct.
  simplifyFunctions(module, simplifier);
  dropUnreached(module, trapFunction);
  lowerIndirectCalls(module);
  if (Error error = reduceRecursion(module, simplifier))
    return error;
  dropUnreached(module, any_of(module, isRecursive) ? StringRef(trapFunction) : "");
  return Error::success();
}

/// Also finds, while the program is being built, whatever in the kernel Weft cannot run.
Expected<KernelSignature> describeKernel(const Function &kernel, Simplifier &simplifier) {
  KernelSignature signature = describeParameters(kernel);
  Expected<PreparedKernel> open = prepareKernel(*kernel.getParent(), signature, Assumptions());
  if (!open)
    return open.takeError();

  uint64_t sharedBytes = staticSharedBytes(*open->module);
  if (sharedBytes > maxStaticSharedBytes)
    return errorAt(kernel, "kernel uses " + Twine(sharedBytes) +
                               " bytes of static shared memory, but the limit is " +
                               Twine(maxStaticSharedBytes));
  signature.staticSharedBytes = sharedBytes;
  signature.maxThreadsPerBlock = std::min<uint64_t>(
      signature.maxThreadsPerBlock,
      kernel.getFnAttributeAsParsedInteger("nvvm.maxntid", signature.maxThreadsPerBlock));
  signature.computeCapability =
      kernel.getFnAttributeAsParsedInteger(computeCapabilityAttribute, signature.computeCapability);
  markSlotsWorthPinning(*open->function, signature, simplifier);
  simplifier.freshAnalyses();
  dropUnreadPadding(kernel, *open->function, signature);
  return signature;
}

} // namespace

Expected<ModuleImage> finishModule(Module &module) {
  applyAtomicScopes(module);
  lowerHostVisibleGlobals(module);
  Simplifier simplifier;
  if (Error error = lowerToPlainCode(module, simplifier))
    return error;

  ModuleImage image;
  if (Error error = layOutDataSegment(module, image))
    return error;
  markManagedSegment(module, image);
  for (const Function &kernel : make_filter_range(module, isKernel)) {
    Expected<KernelSignature> signature = describeKernel(kernel, simplifier);
    if (!signature)
      return signature.takeError();
    image.kernels.push_back(std::move(*signature));
  }
  raw_string_ostream bitcode(image.bitcode);
  WriteBitcodeToFile(module, bitcode);
  return image;
}

} // namespace weft
