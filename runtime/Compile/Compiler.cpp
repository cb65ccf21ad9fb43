//===- Compiler.cpp - Getting the code of one variant ---------------------===//
//
// The compiler runs as a child process, which keeps LLVM out of the program: PyTorch and OpenCL
// drivers bring their own.
//
//===----------------------------------------------------------------------===//
#include "Compile/Compiler.h"

#include "Compile/Cache.h"
#include "Compile/Digest.h"
#include "Compile/Files.h"
#include "Compile/Subprocess.h"
#include "Compile/TritonWorker.h"
#include "Core/Launch.h"
#include "Core/Settings.h"

#include <algorithm>
#include <chrono>
#include <cstring>
#include <cxxabi.h>

namespace fs = std::filesystem;
#include <unistd.h>

namespace weft::runtime {
namespace {

enum Section : uint8_t { Code, ManifestJson, TritonMetadataJson };

constexpr std::string_view entryFormat = "weft kernel 1";

/// What `weft compile --emit` is asked for.
const char *emitted(CompileTarget::Product product) {
  switch (product) {
  case CompileTarget::Product::CpuLibrary:
  case CompileTarget::Product::CheckedCpuLibrary:
    return "so";
  case CompileTarget::Product::GpuBinary:
    return settings().emitsPython ? "triton-py" : "ttir";
  case CompileTarget::Product::OpenClSource:
    return "opencl";
  case CompileTarget::Product::Cubin:
    return "cubin";
  }
  __builtin_unreachable();
}

class Request {
public:
  Request(const CompileTarget &target, Module &module, const std::string &kernel,
          const Assumptions &assumptions, unsigned candidate)
      : target(target), module(module), kernel(kernel), assumptions(toJson(assumptions)),
        candidate(candidate) {}

  bool usesTriton() const { return target.product == CompileTarget::Product::GpuBinary; }

  /// Covers everything that the code depends on.
  std::string key() const {
    std::string flags;
    for (const std::string &flag : options())
      flags += flag + ' ';
    std::string triton = usesTriton() ? tritonWorker().version() : "";
    return digestOf({entryFormat, fileStamp(compiler), triton, target.hardware, flags,
                     module.digest(), assumptions});
  }

  Cache::Sections build(const fs::path &work) const {
    try {
      if (target.product == CompileTarget::Product::OpenClSource)
        return buildForOpenCl(work);
      return usesTriton() ? buildForGpu(work)
                          : runCompiler(work / (std::string("kernel.") + emitted(target.product)));
    } catch (const Failure &failure) {
      fail(failure.code, "cannot compile kernel '" + demangle(kernel) + "' for " + target.name +
                             ": " + failure.message + "\n  its files are in " + work.string());
    }
  }

private:
  std::vector<std::string> options() const {
    if (settings().emitsPython && !usesTriton())
      fail(cudaErrorNotSupported, "WEFT_EMIT=triton-py needs the Triton back end");
    std::string device = settings().isPortable ? "portable:cuda" : target.name;
    std::vector<std::string> flags = {"--kernel", kernel,   "--target",
                                      device,     "--emit", emitted(target.product)};
    if (target.product == CompileTarget::Product::CheckedCpuLibrary)
      flags.emplace_back("--check");
    if (target.product == CompileTarget::Product::Cubin && !settings().schedule.empty())
      flags.push_back("--schedule=" + settings().schedule);
    if (!settings().optimise)
      flags.emplace_back("--no-opt");
    if (candidate)
      flags.push_back("--candidate=" + std::to_string(candidate));
    return flags;
  }

  /// Returns the contents of `output` and of the manifest beside it.
  Cache::Sections runCompiler(const fs::path &output) const {
    fs::path image = output.parent_path() / "module.weftmod";
    fs::path assumed = output.parent_path() / "assumptions.json";
    writeFile(image, module.bytes());
    writeFile(assumed, assumptions);
    std::vector<std::string> command = {compiler, "compile", image, "--assume",
                                        assumed,  "-o",      output};
    std::ranges::copy(options(), std::back_inserter(command));

    fs::path messages = MessageCapture::isActive() ? output.parent_path() / "messages" : "";
    auto run = [&] {
      std::optional<pid_t> child = spawn(command, {}, output.parent_path(), messages);
      if (!child)
        fail(cudaErrorNoKernelImageForDevice,
             "cannot run '" + compiler.string() + "': " + std::strerror(errno));
      return awaitFailure(*child);
    };
    std::optional<Ending> ending = run();
    // A program that ignores `SIGCHLD` leaves only the missing output as a sign.
    if (ending ? ending->wasInterrupted : access(output.c_str(), F_OK) != 0)
      ending = run();
    writeMessages(readFile(messages).value_or(""));
    std::optional<std::string> code = readFile(output);
    std::optional<std::string> manifest = readFile(fs::path(output).replace_extension(".json"));
    if (ending || !code || !manifest) {
      std::string shown;
      for (const std::string &word : command)
        shown += " " + word;
      fail(cudaErrorNoKernelImageForDevice, "the compiler failed (" +
                                                (ending ? ending->description : "no output") +
                                                ")\n  it was run as" + shown);
    }
    return {std::move(*code), std::move(*manifest)};
  }

  Cache::Sections buildForGpu(const fs::path &work) const {
    tritonWorker().start();
    std::string extension = settings().emitsPython ? ".py" : ".ttir";
    fs::path ttir = work / ("kernel" + extension), binary = work / "kernel.bin";
    Cache::Sections sections = runCompiler(ttir);
    sections.push_back(tritonWorker().compile(ttir, target.name, binary));
    // The IR is only for people to read.
    kernelCache().storeText(key() + extension, sections[Code]);
    sections[Code] = readFile(binary).value();
    return sections;
  }

  Cache::Sections buildForOpenCl(const fs::path &work) const {
    Cache::Sections sections = runCompiler(work / "kernel.cl");
    // This copy is for people, who may meet its lines in a build log.
    kernelCache().storeText(key() + ".cl", sections[Code]);
    return sections;
  }

  const fs::path compiler = installedFile("bin/weft");
  const CompileTarget &target;
  Module &module;
  const std::string &kernel;
  const std::string assumptions;
  const unsigned candidate;
};

} // namespace

Manifest readManifest(std::string_view text) {
  std::string error;
  std::optional<Manifest> manifest = parseManifest(text, error);
  if (!manifest)
    fail(cudaErrorInvalidKernelImage, error);
  return std::move(*manifest);
}

std::string describeShape(const Assumptions &assumptions) {
  return assumptions.block ? "block " + describeAxes(*assumptions.block) : "any block";
}

CompiledKernel obtainKernel(const CompileTarget &target, Module &module, const std::string &kernel,
                            const Assumptions &assumptions, unsigned candidate) {
  auto start = std::chrono::steady_clock::now();
  Request request(target, module, kernel, assumptions, candidate);
  std::string name = request.key() + ".kernel";
  bool built = false;
  Cache::Sections sections = kernelCache().findOrBuild(name, [&](const fs::path &work) {
    built = true;
    return request.build(work);
  });

  Manifest manifest = readManifest(sections.at(ManifestJson));
  CompiledKernel compiled = {
      std::move(manifest), std::move(sections[Code]), kernelCache().fileOf(name), nullptr, {}, {}};
  compiled.retarget = [=, &module](const std::string &other) {
    return obtainKernel({target.product, other, target.hardware}, module, kernel, assumptions,
                        candidate);
  };
  if (request.usesTriton())
    compiled.triton = parseTritonMetadata(sections.at(TritonMetadataJson));

  if (settings().log) {
    auto milliseconds = (std::chrono::steady_clock::now() - start) / std::chrono::milliseconds(1);
    report((built ? "compiled " : "loaded ") + demangle(kernel) + " for " + target.name + ", " +
           describeShape(assumptions) +
           (candidate ? ", candidate " + std::to_string(candidate) : "") + ", in " +
           std::to_string(milliseconds) + " ms: " + compiled.manifest.summary + " [" +
           compiled.file.stem().string() + "]");
  }
  return compiled;
}

std::string demangle(const std::string &name) {
  // An `extern "C"` name like `f` would be read as a type.
  char *demangled = name.starts_with("_Z")
                        ? abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr)
                        : nullptr;
  std::string result = demangled ? demangled : name;
  std::free(demangled);
  return result;
}

} // namespace weft::runtime
