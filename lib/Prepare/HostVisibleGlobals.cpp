//===- HostVisibleGlobals.cpp - Globals that the runtime has to know ------===//
//
// Clang describes these in ways that only NVIDIA's tools read. Each becomes plain data:
//
//   a `texture<>` reference             ->  a variable that holds a texture object
//   a kernel that device code launches  ->  the text "0 8 16 name": its arguments' offsets and name
//   any `__managed__` variable          ->  the symbol `__weft_managed`
//
//===----------------------------------------------------------------------===//

#include "HostVisibleGlobals.h"

#include "Fields.h"
#include "Passes.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicsNVPTX.h"

using namespace llvm;

namespace weft::prepare {
namespace {

void lowerTextureReference(GlobalVariable &reference) {
  reference.setExternallyInitialized(true);
  if (!reference.isDeclaration())
    reference.setInitializer(Constant::getNullValue(reference.getValueType()));
  // Clang copies a reference with this intrinsic.
  for (User *user : to_vector(reference.users()))
    if (auto *copy = dyn_cast<IntrinsicInst>(user);
        copy && copy->getIntrinsicID() == Intrinsic::nvvm_texsurf_handle_internal)
      replaceInstruction(*copy, IRBuilder<>(copy).CreateLoad(copy->getType(), &reference));
}

void lowerTextureReferences(Module &module) {
  if (NamedMDNode *annotations = module.getNamedMetadata("nvvm.annotations"))
    for (const MDNode *annotation : annotations->operands())
      if (annotation->getOperand(1).equalsStr("texture"))
        if (auto *reference =
                mdconst::dyn_extract_or_null<GlobalVariable>(annotation->getOperand(0)))
          lowerTextureReference(*reference);
}

/// Clang packs the arguments of a launch from device code each at its own alignment.
std::string describeForLaunch(const Function &kernel) {
  const DataLayout &layout = kernel.getDataLayout();
  std::string text;
  uint64_t offset = 0;
  for (const Argument &argument : kernel.args()) {
    Type *type = sourceType(argument);
    Align alignment = layout.getABITypeAlign(type);
    offset = alignTo(offset, argument.hasByValAttr() ? argument.getParamAlign().value_or(alignment)
                                                     : alignment);
    text += std::to_string(offset) + " ";
    offset += layout.getTypeAllocSize(type);
  }
  return text + kernel.getName().str();
}

void nameLaunchedKernels(Module &module) {
  if (!module.getNamedGlobal("__weft_launch_queue"))
    return;
  IRBuilder<> builder(module.getContext());
  for (Function &kernel : make_filter_range(module, isKernel))
    kernel.replaceNonMetadataUsesWith(
        builder.CreateGlobalString(describeForLaunch(kernel), "", 0, &module));
}

} // namespace

void lowerHostVisibleGlobals(Module &module) {
  lowerTextureReferences(module);
  nameLaunchedKernels(module);
}

void markManagedSegment(const Module &module, ModuleImage &image) {
  if (any_of(module.globals(), [](const GlobalVariable &variable) {
        return variable.getSection() == "weft.managed";
      }))
    image.symbols.push_back({"__weft_managed", 0, 0});
}

} // namespace weft::prepare
