//===- DeviceModule.cpp - The device code of one program or file ----------===//
//
// Kernels are always compiled from an image's bitcode, never from the module that produced it, so
// that `weft compile` on a source file gives what a launch would.
//
//===----------------------------------------------------------------------===//

#include "weft/Driver/DeviceModule.h"

#include "llvm/ADT/StringSwitch.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace weft {

constexpr StringLiteral fpOrderFlag = "weft.fp_order", sourceFolderFlag = "weft.source_folder";

std::optional<FpOrder> parseFpOrder(StringRef text) {
  return StringSwitch<std::optional<FpOrder>>(text)
      .Case("fast", FpOrder::Fast)
      .Case("strict", FpOrder::Strict)
      .Case("default", FpOrder::Default)
      .Default(std::nullopt);
}

void setFpOrder(Module &module, FpOrder order) {
  StringRef name = order == FpOrder::Fast     ? "fast"
                   : order == FpOrder::Strict ? "strict"
                                              : "default";
  module.setModuleFlag(Module::Error, fpOrderFlag, MDString::get(module.getContext(), name));
}

FpOrder getFpOrder(const Module &module) {
  auto *name = dyn_cast_or_null<MDString>(module.getModuleFlag(fpOrderFlag));
  return parseFpOrder(name ? name->getString() : "").value_or(FpOrder::Default);
}

void setSourceFolder(Module &module, StringRef folder) {
  // Files that are linked may have been built in several folders. The first has to serve.
  LLVMContext &context = module.getContext();
  module.setModuleFlag(Module::AppendUnique, sourceFolderFlag,
                       MDNode::get(context, MDString::get(context, folder)));
}

StringRef getSourceFolder(const Module &module) {
  auto *folders = dyn_cast_or_null<MDNode>(module.getModuleFlag(sourceFolderFlag));
  return folders ? cast<MDString>(folders->getOperand(0))->getString() : "";
}

std::vector<KernelSignature> listKernels(const Module &module) {
  std::vector<KernelSignature> kernels;
  for (const Function &function : module)
    if (function.getCallingConv() == CallingConv::PTX_Kernel && !function.isDeclaration())
      kernels.emplace_back().name = function.getName();
  return kernels;
}

static Expected<DeviceModule> load(ModuleImage image, StringRef origin, LLVMContext &context) {
  auto code = parseBitcodeFile(MemoryBufferRef(image.bitcode, origin), context);
  if (!code)
    return createFileError(origin, code.takeError());
  return DeviceModule{std::move(image), std::move(*code)};
}

Expected<DeviceModule> DeviceModule::finish(Module &module) {
  Expected<ModuleImage> image = finishModule(module);
  if (!image)
    return image.takeError();
  return load(std::move(*image), module.getSourceFileName(), module.getContext());
}

Expected<DeviceModule> DeviceModule::finishKernel(const Module &module, StringRef kernel) {
  ValueToValueMapTy copies;
  return finish(*CloneModule(module, copies, [&](const GlobalValue *global) {
    const auto *function = dyn_cast<Function>(global);
    return !function || function->getCallingConv() != CallingConv::PTX_Kernel ||
           function->getName() == kernel;
  }));
}

Expected<DeviceModule> DeviceModule::read(StringRef bytes, StringRef origin, LLVMContext &context) {
  std::string reason;
  std::optional<ModuleImage> image = parseModuleImage(bytes, reason);
  if (!image)
    return createFileError(origin, createStringError(reason));
  return load(std::move(*image), origin, context);
}

} // namespace weft
