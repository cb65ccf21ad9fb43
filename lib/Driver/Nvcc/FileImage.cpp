//===- FileImage.cpp - The device code that one object stores -------------===//
//
// Without `--target`, kernels are compiled when they are launched, from bitcode. They are still
// translated here, and the result dropped, so that what Weft cannot do stops the build and not the
// program. With `-rdc` that waits for the device link, when every function is known.
//
// A kernel that is never launched should stop nothing. Whether another file launches it is not
// known yet, so it is left out, and that file would fail to link.
//
//===----------------------------------------------------------------------===//

#include "FileImage.h"

#include "AheadOfTime.h"
#include "DeviceLink.h"
#include "weft/Driver/KernelCompiler.h"
#include "weft/Frontend/LaunchShapes.h"
#include "weft/Prepare/Checks.h"
#include "weft/Support/SourceError.h"

#include "llvm/Demangle/Demangle.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace weft::nvcc {
namespace {

/// Returns whether `kernel` is beyond Weft, and then says why as a warning.
bool warnIfUnsupported(const Module &device, const std::string &kernel) {
  Error error = DeviceModule::finishKernel(device, kernel).takeError();
  bool isUnsupported = false;
  handleAllErrors(
      std::move(error),
      [&](SourceError &inSource) {
        inSource.error.text +=
            "; leaving out kernel '" + demangle(kernel) + "', which this file does not launch";
        printDiagnostic(errs(), Severity::Warning, inSource.error);
        isUnsupported = true;
      },
      [](const ErrorInfoBase &) {});
  return isUnsupported;
}

Expected<std::vector<std::string>> omitUnlaunchedFailures(CudaSource &source, Module &device) {
  LLVMContext context;
  Expected<std::unique_ptr<Module>> host = source.compileHost(context);
  if (!host)
    return host.takeError();
  // The kernels of a file with no `main` are there to be launched from others.
  std::vector<std::string> kernels;
  if (const Function *entry = (*host)->getFunction("main"); !entry || entry->isDeclaration())
    return kernels;
  // A fault that belongs to no kernel would otherwise be blamed on each.
  if (!errorToBool(DeviceModule::finishKernel(device, "").takeError()))
    kernels = findUnlaunchedKernels(**host);
  erase_if(kernels, [&](const std::string &kernel) { return !warnIfUnsupported(device, kernel); });
  for (const std::string &kernel : kernels)
    device.getFunction(kernel)->deleteBody();
  return kernels;
}

} // namespace

Expected<std::optional<cpu::Pack>> prepareKernels(const DeviceModule &module,
                                                  const Request &request) {
  if (request.target)
    return precompile(module, *request.target);
  if (Error error = KernelCompiler().checkSupported(module))
    return error;
  return std::nullopt;
}

Expected<FileImage> buildImage(CudaSource &source, const Request &request) {
  LLVMContext context;
  Expected<std::unique_ptr<Module>> device = source.compileDevice(context);
  if (!device)
    return device.takeError();
  setFpOrder(**device, request.fpOrder);
  for (const KernelSignature &kernel : listKernels(**device))
    (*device)
        ->getFunction(kernel.name)
        ->addFnAttr(computeCapabilityAttribute, std::to_string(request.frontend.computeCapability));
  if (request.target && !listKernels(**device).empty())
    if (Error error = recordLaunches(source, **device))
      return error;
  if (request.sanitize)
    setSanitized(**device);
  if (SmallString<256> folder; request.deviceLines && !sys::fs::current_path(folder))
    setSourceFolder(**device, folder);
  if (request.frontend.relocatable)
    return FileImage{relocatableImage(**device), {}, {}};

  FileImage image;
  Expected<DeviceModule> module = DeviceModule::finish(*CloneModule(**device));
  if (!module) {
    consumeError(module.takeError());
    if (Error error = omitUnlaunchedFailures(source, **device).moveInto(image.omittedKernels))
      return error;
    module = DeviceModule::finish(**device);
  }
  if (Error error =
          module ? prepareKernels(*module, request).moveInto(image.pack) : module.takeError())
    return error;
  image.bytes = serialize(module->image);
  return image;
}

} // namespace weft::nvcc
