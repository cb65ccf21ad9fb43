//===- Compile.cpp - `weft compile` ---------------------------------------===//
//
// Every kernel is compiled in memory before anything is written, so an error leaves no output.
//
//===----------------------------------------------------------------------===//

#include "Compile.h"

#include "ExplainFlags.h"

#include "weft/Driver/KernelNames.h"
#include "weft/Prepare/Checks.h"
#include "weft/Support/InputFiles.h"
#include "weft/Support/OutputFiles.h"
#include "weft/Target/SASS/Compile.h"

#include "llvm/Support/Path.h"

using namespace llvm;

namespace weft {
namespace {

struct Input {
  DeviceModule module;
  StringMap<BlockShape> launchShapes;
  bool isSource = false;
  SourceNames names;
  std::string interface = {};
};

Expected<Input> readStoredModule(const CompileRequest &request, LLVMContext &context) {
  Expected<std::string> file = readFile(request.input);
  if (!file)
    return file.takeError();
  auto module = DeviceModule::read(*file, request.input, context);
  if (!module)
    return module.takeError();
  return Input{std::move(*module), {}, false, {}};
}

Expected<DeviceModule> finishWanted(const CompileRequest &request, Module &device) {
  if (request.kernel.empty())
    return DeviceModule::finish(device);
  std::vector<KernelSignature> kernels = listKernels(device);
  auto kernel = findKernel(kernels, request.kernel, request.input);
  return kernel ? DeviceModule::finishKernel(device, (*kernel)->name) : kernel.takeError();
}

Expected<Input> readSource(const CompileRequest &request, LLVMContext &context) {
  Expected<CudaSource> source = CudaSource::open(request.input, request.frontend);
  if (!source)
    return source.takeError();
  std::string interface;
  bool isForPython =
      !request.interfaceOutput.empty() || request.options.stage == Stage::TritonPython;
  auto device = source->compileDevice(context, isForPython ? &interface : nullptr);
  if (!device)
    return device.takeError();
  setFpOrder(**device, request.fpOrder.value_or(FpOrder::Default));
  if (request.sanitize)
    setSanitized(**device);
  SourceNames names;
  if (is_contained({Stage::OpenCl, Stage::TritonPython}, request.options.stage))
    names = SourceNames(**device);
  Expected<DeviceModule> module = finishWanted(request, **device);
  if (!module)
    return module.takeError();

  Input input{std::move(*module), {}, true, std::move(names), std::move(interface)};
  if (request.assumptions.inferBlock && !request.emitModule) {
    LLVMContext hostContext;
    auto host = source->compileHost(hostContext);
    if (!host)
      return host.takeError();
    input.launchShapes = findLaunchShapes(**host);
  }
  return input;
}

Expected<Assumptions> assume(const AssumptionFlags &flags, const Input &input,
                             const KernelSignature &kernel) {
  Assumptions assumptions = flags.stated;
  if (assumptions.block) {
    if (auto problem = findBlockShapeProblem(*assumptions.block, kernel.maxThreadsPerBlock))
      return createStringError("invalid block shape for '" + displayName(kernel) +
                               "': " + *problem);
  } else if (auto launch = input.launchShapes.find(kernel.name);
             launch != input.launchShapes.end() &&
             !findBlockShapeProblem(launch->second, kernel.maxThreadsPerBlock)) {
    assumptions.block = launch->second;
  }

  if (assumptions.slots.size() > kernel.slots.size())
    return createStringError(formatv("the assumptions describe {0} slots, but '{1}' has {2}",
                                     assumptions.slots.size(), displayName(kernel),
                                     kernel.slots.size()));
  if (flags.pointerAlignment == 1 && !flags.noAlias)
    return assumptions;
  assumptions.slots.resize(kernel.slots.size());
  for (auto [index, slot, assumed] : enumerate(kernel.slots, assumptions.slots)) {
    if (slot.kind != Slot::Kind::Pointer)
      continue;
    assumed.divisibility = std::max(assumed.divisibility, flags.pointerAlignment);
    if (flags.noAlias)
      assumed.aliasClass = index;
  }
  return assumptions;
}

json::Object findScalarTypes(const Input &input, const KernelSignature &kernel) {
  if (input.interface.empty())
    return {};
  json::Value interface = cantFail(json::parse(input.interface));
  for (json::Value &described : *interface.getAsObject()->getArray("kernels"))
    if (described.getAsObject()->getString("symbol") == kernel.name)
      return *described.getAsObject()->getObject("scalars");
  return {};
}

/// Whoever holds a stored module has its data segment already. With a source file, the manifest is
/// the only place to find it.
Error describeGlobals(const ModuleImage &image, Manifest &manifest) {
  constexpr uint64_t largestSegmentBytes = 64 << 20;
  if (none_of(manifest.arguments,
              [](const Argument &argument) { return argument.kind == Argument::Kind::Globals; }))
    return Error::success();
  if (image.dataSizeBytes > largestSegmentBytes)
    return createStringError("a manifest holds at most 64 MiB of device variables; write the "
                             "module with '--emit module' and compile that");
  manifest.globals.assign(image.data.begin(), image.data.end());
  manifest.globals.resize(image.dataSizeBytes);
  manifest.globalsRelocations = image.relocations;
  return Error::success();
}

class Job {
public:
  explicit Job(const CompileRequest &request) : request(request) {}

  Error run() {
    StringRef extension = sys::path::extension(request.input);
    if (Error error = extension == ".sass"   ? addListing()
                      : extension == ".ttir" ? addTritonFile()
                                             : addKernels(extension == ".weftmod"))
      return error;
    for (const OutputFile &file : files)
      for (const std::string &input :
           concat<const std::string>(ArrayRef(request.input), request.otherInputs))
        if (Error error = checkKeepsInput(file.path, input))
          return error;
    if (writesFolder)
      if (std::error_code code = sys::fs::create_directories(request.output))
        return createFileError(request.output, code);
    return writeFiles(files);
  }

private:
  Error addTritonFile() {
    if (request.options.stage < Stage::Ttir || request.emitModule)
      return createStringError("'" + request.input +
                               "' is Triton IR, so '--emit' takes ttir, cpu-llvm, asm, obj or so");
    Expected<CompiledKernel> compiled = compiler.compileTritonFile(request.input, request.options);
    if (!compiled)
      return compiled.takeError();
    files.push_back({request.output, std::move(compiled->bytes)});
    return Error::success();
  }

  Error addListing() {
    if (request.options.stage != Stage::Sass)
      return createStringError("'" + request.input +
                               "' is a SASS listing, so '--emit' takes cubin or sass");
    Expected<std::string> file = readTextFile(request.input);
    if (!file)
      return file.takeError();
    auto bytes = sass::assemble(*file, request.input, request.options.sass.output);
    if (!bytes)
      return bytes.takeError();
    files.push_back({request.output, std::move(*bytes)});
    return Error::success();
  }

  Error addKernels(bool isStored) {
    Expected<Input> input =
        isStored ? readStoredModule(request, context) : readSource(request, context);
    if (!input)
      return input.takeError();
    if (!request.interfaceOutput.empty())
      files.push_back({request.interfaceOutput, input->interface});
    if (request.emitModule) {
      files.push_back({request.output, serialize(input->module.image)});
      return Error::success();
    }
    if (request.kernel.empty())
      return addAllKernels(*input);
    auto kernel = findKernel(input->module.image.kernels, request.kernel, request.input);
    if (!kernel)
      return kernel.takeError();
    return addKernel(*input, **kernel, request.output);
  }

  Error addAllKernels(const Input &input) {
    ArrayRef<KernelSignature> kernels = input.module.image.kernels;
    if (kernels.empty())
      return createStringError("'" + request.input + "' has no kernels (a template kernel must " +
                               "be launched or instantiated in the file)");
    writesFolder = !isStream(request.output);
    if (writesFolder && sys::fs::is_regular_file(request.output))
      return createStringError("without '--kernel', '-o' names a folder, but '" + request.output +
                               "' is a file");
    Error errors = Error::success();
    for (auto [kernel, stem] : zip_equal(kernels, fileStems(kernels))) {
      SmallString<256> path(request.output);
      if (writesFolder)
        sys::path::append(path, stem + "." + request.extension);
      errors = joinErrors(std::move(errors), addKernel(input, kernel, path));
    }
    return errors;
  }

  Expected<CompiledKernel> compileKernel(const Input &input, const KernelSignature &kernel,
                                         const CompileRequest &settled) {
    KernelOptions options = settled.options;
    options.names = input.names;
    options.scalarTypes = findScalarTypes(input, kernel);
    options.lowering.fpOrder = settled.fpOrder.value_or(FpOrder::Default);
    if (Error error =
            assume(settled.assumptions, input, kernel).moveInto(options.lowering.assumptions))
      return error;
    return compiler.compile(input.module, kernel, options);
  }

  Error addKernel(const Input &input, const KernelSignature &kernel, StringRef path) {
    const LoweringOptions &lowering = request.options.lowering;
    CompileRequest settled = request;
    settled.fpOrder = request.fpOrder.value_or(getFpOrder(*input.module.code));
    Expected<CompiledKernel> compiled = compileKernel(input, kernel, settled);
    if (!compiled)
      return compiled.takeError();
    if (lowering.explain && request.options.stage != Stage::Sass)
      if (Error error = explainFlags(compiler.getContext(), settled, [&](const auto &stronger) {
            return compileKernel(input, kernel, stronger).takeError();
          }))
        return error;
    files.push_back({path.str(), std::move(compiled->bytes)});

    std::optional<Manifest> &manifest = compiled->manifest;
    if (manifest && lowering.candidate >= manifest->tuning.candidates)
      return createStringError(formatv("'{0}' has no candidate {1}; its last is {2}",
                                       displayName(kernel), lowering.candidate,
                                       manifest->tuning.candidates - 1));
    if (!manifest || isStream(path))
      return Error::success();
    if (input.isSource)
      if (Error error = describeGlobals(input.module.image, *manifest))
        return error;
    SmallString<256> manifestPath(path);
    sys::path::replace_extension(manifestPath, "json");
    if (manifestPath == path)
      return createStringError("the output '" + path + "' has the name of its own manifest");
    files.push_back({std::string(manifestPath), toJson(*manifest)});
    return Error::success();
  }

  const CompileRequest &request;
  LLVMContext context;
  KernelCompiler compiler;
  std::vector<OutputFile> files;
  bool writesFolder = false;
};

} // namespace

Error compile(const CompileRequest &request) { return Job(request).run(); }

} // namespace weft
