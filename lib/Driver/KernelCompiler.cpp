//===- KernelCompiler.cpp - Take a kernel through the stages --------------===//
//
//   stored LLVM IR -> prepared LLVM IR -> simt -> Triton IR -> code for a CPU
//                                      |       |            -> Triton's Python
//                                      |       -> OpenCL C
//                                      -> SASS
//
// A kernel is small and builds run many compilers at once, so MLIR gets no threads.
//
//===----------------------------------------------------------------------===//

#include "weft/Driver/KernelCompiler.h"

#include "weft/Conversion/ImportTriton.h"
#include "weft/Driver/Diagnostics.h"
#include "weft/Format/OpenClTarget.h"
#include "weft/Prepare/Checks.h"
#include "weft/Prepare/ExpandWarpProducts.h"
#include "weft/Support/ReportedError.h"
#include "weft/Target/CPU/Sanitize.h"
#include "weft/Target/OpenCL/Translate.h"
#include "weft/Target/Portable/Profile.h"
#include "weft/Target/TritonPython/Translate.h"

#include "weft/Support/InputFiles.h"
#include "weft/Support/MangledName.h"
#include "weft/Target/SASS/Compile.h"

using llvm::Error;
using llvm::Expected;

namespace weft {
namespace {

Error reported() { return llvm::make_error<ReportedError>(); }

std::string print(mlir::ModuleOp module, bool withLocations) {
  std::string text;
  llvm::raw_string_ostream os(text);
  module->print(os, mlir::OpPrintingFlags().enableDebugInfo(withLocations));
  return text;
}

cpu::Output cpuOutput(Stage stage) {
  switch (stage) {
  case Stage::Ttir:
  case Stage::CpuLlvm:
    return cpu::Output::LlvmIr;
  case Stage::Assembly:
    return cpu::Output::Assembly;
  case Stage::Object:
    return cpu::Output::Object;
  default:
    return cpu::Output::SharedObject;
  }
}

cpu::CompileOptions cpuOptionsFor(const KernelOptions &options, llvm::StringRef sourceFolder) {
  cpu::CompileOptions cpuOptions;
  cpuOptions.processor = options.processor;
  cpuOptions.output = cpuOutput(options.stage);
  cpuOptions.optimize = options.lowering.optimize;
  cpuOptions.explain = options.lowering.explain;
  cpuOptions.linkName = options.linkName;
  cpuOptions.check = options.check;
  cpuOptions.sourceFolder = sourceFolder;
  return cpuOptions;
}

Expected<CompiledKernel> compileSanitized(const llvm::Module &module, const KernelSignature &kernel,
                                          const KernelOptions &options) {
  Expected<PreparedKernel> prepared = prepareCheckedKernel(module, kernel);
  if (!prepared)
    return prepared.takeError();
  expandWarpProducts(*prepared->function, /*keepsFloats=*/false);
  Expected<std::string> code =
      cpu::compileSanitized(*prepared, cpuOptionsFor(options, getSourceFolder(module)));
  if (!code)
    return code.takeError();
  return CompiledKernel{std::move(*code), cpu::describeSanitized(kernel)};
}

Expected<CompiledKernel> finishTriton(mlir::ModuleOp ttir, std::optional<Manifest> manifest,
                                      const KernelOptions &options,
                                      llvm::StringRef sourceFolder = {}) {
  cpu::CompileOptions cpuOptions = cpuOptionsFor(options, sourceFolder);
  if (options.stage == Stage::Ttir) {
    // Strips are chosen only when code is made.
    if (cpuOptions.explain && options.lowering.target.kind == Target::Kind::Cpu &&
        failed(cpu::compile(ttir, cpuOptions)))
      return reported();
    keepOnlySourceLines(ttir);
    return CompiledKernel{print(ttir, /*withLocations=*/true), std::move(manifest)};
  }
  if (manifest)
    cpuOptions.warps = manifest->warps;
  std::optional<std::string> code = cpu::compile(ttir, cpuOptions);
  if (!code)
    return reported();
  return CompiledKernel{std::move(*code), std::move(manifest)};
}

/// Whether a warp's matrix products become `tt.dot` or `mma`, which sum in an order of their own.
bool multipliesWithDot(const KernelOptions &options) {
  Target::Kind kind = options.lowering.target.kind;
  std::optional<OpenClTarget> device = OpenClTarget::parse(options.lowering.target.str());
  return options.lowering.optimize && options.lowering.fpOrder != FpOrder::Strict &&
         options.lowering.profile == Profile::Full &&
         (kind == Target::Kind::Nvidia || kind == Target::Kind::Cpu ||
          (device && device->ptx >= 80));
}

} // namespace

KernelCompiler::KernelCompiler() : context(mlir::MLIRContext::Threading::DISABLED) {
  mlir::DialectRegistry registry;
  registerDialects(registry);
  context.appendDialectRegistry(registry);
  context.loadAllAvailableDialects();
  printDiagnosticsAtSourceLines(context);
}

Expected<CompiledKernel> KernelCompiler::compile(const DeviceModule &module,
                                                 const KernelSignature &kernel,
                                                 const KernelOptions &options) {
  if (options.stage > Stage::Ttir && isSanitized(*module.code))
    return compileSanitized(*module.code, kernel, options);
  const Assumptions &assumptions = options.lowering.assumptions;
  Expected<PreparedKernel> prepared =
      options.stage == Stage::Sass
          ? prepareKernel(*module.code, kernel, assumptions, ThreadModel::Independent,
                          sass::replacedFunctions(options.sass.sm))
          : prepareKernel(*module.code, kernel, assumptions);
  if (!prepared)
    return prepared.takeError();
  if (options.stage == Stage::TritonPython)
    if (Error error = python::checkStandsAlone(*prepared->module))
      return error;
  if (options.stage != Stage::Sass)
    expandWarpProducts(*prepared->function, multipliesWithDot(options));
  if (options.stage == Stage::Llvm) {
    CompiledKernel result;
    llvm::raw_string_ostream(result.bytes) << *prepared->module;
    return result;
  }

  if (options.stage == Stage::Sass) {
    auto code = sass::compile(*prepared, options.lowering.assumptions, options.sass);
    if (!code)
      return code.takeError();
    return CompiledKernel{std::move(code->bytes), std::move(code->manifest)};
  }

  mlir::OwningOpRef<mlir::ModuleOp> simt = buildSimt(*prepared, context, options.lowering);
  if (!simt)
    return reported();
  if (options.stage == Stage::Simt)
    return CompiledKernel{print(*simt, /*withLocations=*/false), std::nullopt};
  if (options.stage == Stage::OpenCl) {
    std::optional<opencl::Translation> translation =
        opencl::translate(simt::Kernel(*simt->getOps<mlir::func::FuncOp>().begin()),
                          options.lowering.assumptions, options.names);
    if (!translation)
      return reported();
    return CompiledKernel{std::move(translation->source), std::move(translation->manifest)};
  }

  std::optional<LoweredKernel> lowered = lowerToTriton(std::move(simt), options.lowering);
  if (!lowered)
    return reported();
  if (options.stage == Stage::TritonPython) {
    NameParts name = splitName(kernel.name);
    std::optional<std::string> source = python::translate(
        *lowered->ttir, lowered->manifest,
        {name.plain, name.parameters, options.scalarTypes, kernel, module.image, options.names});
    if (!source)
      return reported();
    return CompiledKernel{std::move(*source), std::move(lowered->manifest)};
  }
  return finishTriton(*lowered->ttir, std::move(lowered->manifest), options,
                      getSourceFolder(*module.code));
}

Expected<CompiledKernel> KernelCompiler::compileTritonFile(llvm::StringRef path,
                                                           const KernelOptions &options) {
  Expected<std::string> file = readTextFile(path);
  if (!file)
    return file.takeError();
  auto ttir = tt::importTriton(*file, path, context);
  if (!ttir)
    return reported();
  if (Profile profile = options.lowering.profile;
      profile != Profile::Full &&
      failed(portable::check(*ttir, profile == Profile::PortableWithBarriers)))
    return reported();
  return finishTriton(*ttir, std::nullopt, options);
}

Error KernelCompiler::checkSupported(const DeviceModule &module) {
  KernelOptions options;
  options.stage = Stage::Simt;
  options.lowering.fpOrder = getFpOrder(*module.code);
  Error errors = Error::success();
  for (const KernelSignature &kernel : module.image.kernels)
    errors = joinErrors(std::move(errors), compile(module, kernel, options).takeError());
  return errors;
}

} // namespace weft
