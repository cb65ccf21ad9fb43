//===- Check.cpp - `weft check` -------------------------------------------===//
//
// Each kernel is compiled for each back end with no assumptions, and nothing is run. Verdicts go to
// standard output and reasons to standard error. Each file is checked alone, so a call into another
// file counts as a failure even if the build links device code.
//
//===----------------------------------------------------------------------===//

#include "Check.h"

#include "../Nvcc/HostArguments.h"
#include "weft/Driver/Diagnostics.h"
#include "weft/Driver/KernelCompiler.h"
#include "weft/Driver/KernelNames.h"
#include "weft/Support/ReportedError.h"

#include "clang/Tooling/JSONCompilationDatabase.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace weft {
namespace {

struct BackEnd {
  StringLiteral name;
  Target::Kind kind;
  StringLiteral architecture;
  Stage lastStage;
};

constexpr BackEnd backEnds[] = {
    {"triton", Target::Kind::Nvidia, "90", Stage::Ttir},
    {"cpu", Target::Kind::Cpu, "", Stage::CpuLlvm},
    {"opencl", Target::Kind::OpenCl, "", Stage::OpenCl},
    {"sass", Target::Kind::Nvidia, "90", Stage::Sass},
};

bool isCudaFile(StringRef path) { return sys::path::extension(path) == ".cu"; }

class Checker {
public:
  Error checkPath(const std::string &path, const FrontendOptions &options) {
    if (sys::fs::is_directory(path))
      return checkFolder(path, options);
    if (sys::path::extension(path) == ".json")
      return checkDatabase(path);
    checkFile(path, options);
    return Error::success();
  }

  Error summarize() const {
    if (files == 0)
      return createStringError("found no CUDA files");
    outs() << formatv("{0} of {1} kernels run on every back end; {2} of {3} files compile\n",
                      kernels - failedKernels, kernels, files - failedFiles, files);
    return failedKernels + failedFiles == 0 ? Error::success() : make_error<ReportedError>();
  }

private:
  Error checkFolder(StringRef folder, const FrontendOptions &options) {
    std::vector<std::string> paths;
    std::error_code code;
    for (sys::fs::recursive_directory_iterator entry(folder, code, /*follow_symlinks=*/false), end;
         !code && entry != end; entry.increment(code))
      if (isCudaFile(entry->path()))
        paths.push_back(entry->path());
    if (code)
      return createFileError(folder, code);
    sort(paths);
    for (const std::string &path : paths)
      checkFile(path, options);
    return Error::success();
  }

  Error checkDatabase(StringRef path) {
    std::string reason;
    auto database = clang::tooling::JSONCompilationDatabase::loadFromFile(
        path, reason, clang::tooling::JSONCommandLineSyntax::Gnu);
    if (!database)
      return createFileError(path, createStringError(reason));
    SmallString<256> home;
    if (std::error_code code = sys::fs::current_path(home))
      return errorCodeToError(code);

    for (const clang::tooling::CompileCommand &command : database->getAllCompileCommands()) {
      if (!isCudaFile(command.Filename) && !is_contained(command.CommandLine, "cu"))
        continue;
      // The command's paths are relative to its folder.
      Error error = errorCodeToError(sys::fs::set_current_path(command.Directory));
      Expected<FrontendOptions> options = error ? std::move(error) : readCommand(command);
      if (options) {
        checkFile(command.Filename, *options);
      } else {
        ++files;
        refuseFile(command.Filename, options.takeError());
      }
      if (std::error_code code = sys::fs::set_current_path(home))
        return createFileError(home, code);
    }
    return Error::success();
  }

  static Expected<FrontendOptions> readCommand(const clang::tooling::CompileCommand &command) {
    SmallVector<const char *> arguments = {"-forward-unknown-to-host-compiler"};
    for (size_t index = 1; index < command.CommandLine.size(); ++index)
      arguments.push_back(command.CommandLine[index].c_str());
    nvcc::Request request;
    if (Error error = nvcc::parseCommandLine(arguments, request))
      return error;
    FrontendOptions options = nvcc::frontendOptions(request);
    // The database is data, so it does not choose a program to run.
    options.hostCompiler = FrontendOptions().hostCompiler;
    return options;
  }

  void checkFile(StringRef path, FrontendOptions options) {
    ++files;
    options.deviceArguments.emplace_back("-w");
    LLVMContext context;
    Expected<CudaSource> source = CudaSource::open(path, options);
    auto device = source ? source->compileDevice(context) : source.takeError();
    if (!device)
      return refuseFile(path, device.takeError());
    for (const KernelSignature &kernel : listKernels(**device))
      checkKernel(path, **device, kernel);
  }

  void refuseFile(StringRef path, Error reason) {
    reportErrors(std::move(reason), "weft");
    ++failedFiles;
    (outs() << path << ": does not compile\n").flush();
  }

  void checkKernel(StringRef path, const Module &device, const KernelSignature &kernel) {
    KernelCompiler compiler;
    std::optional<DeviceModule> module;
    Error errors = DeviceModule::finishKernel(device, kernel.name).moveInto(module);
    SmallVector<std::string> verdicts;
    for (const BackEnd &backEnd : backEnds) {
      KernelOptions options;
      options.stage = backEnd.lastStage;
      options.lowering.target = {backEnd.kind, backEnd.architecture.str()};
      Error error =
          module ? compiler.compile(*module, module->image.kernels.front(), options).takeError()
                 : make_error<ReportedError>();
      verdicts.push_back((backEnd.name + (error ? " no" : " yes")).str());
      errors = joinErrors(std::move(errors), std::move(error));
    }
    ++kernels;
    failedKernels += reportErrors(std::move(errors), "weft") != EXIT_SUCCESS;
    (outs() << path << ": " << displayName(kernel) << ": " << join(verdicts, ", ") << '\n').flush();
  }

  unsigned files = 0, failedFiles = 0;
  unsigned kernels = 0, failedKernels = 0;
};

} // namespace

Error check(ArrayRef<std::string> paths, const FrontendOptions &options) {
  Checker checker;
  for (const std::string &path : paths)
    if (Error error = checker.checkPath(path, options))
      return error;
  return checker.summarize();
}

} // namespace weft
