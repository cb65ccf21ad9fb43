//===- ClangCommand.cpp - Make Clang read CUDA as nvcc does ---------------===//
//
// Clang is told nothing of a CUDA toolkit: it gets Weft's headers instead. Weft's defaults come
// first, so that the user's arguments override them, and what Weft relies on comes last.
//
//===----------------------------------------------------------------------===//

#include "ClangCommand.h"

#include "weft/Frontend/NvccConventions.h"
#include "weft/Support/Installation.h"
#include "weft/Support/SourceError.h"
#include "weft/Support/Subprocess.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace weft {
namespace {

using Arguments = std::vector<std::string>;

/// nvcc accepts what these diagnose, most of which Clang makes errors.
constexpr StringLiteral silencedDiagnostics[] = {
    "c++11-narrowing",
    "deprecated-ofast",
    "ignored-optimization-argument",
    "implicit-const-int-float-conversion",
    "invalid-constexpr",
    "missing-template-arg-list-after-template-kw",
    "pass-failed",
    "register",
    "reserved-user-defined-literal",
    "unknown-cuda-version",
    "unknown-warning-option",
    "vla-cxx-extension",
};

/// Left to itself Clang takes the newest GCC that it finds, which may have no C++ library, or not
/// the one that the program is linked with.
Expected<std::string> findGccFolder(const std::string &hostCompiler) {
  Expected<std::string> file = readProgramOutput({hostCompiler, "-print-file-name=crtbegin.o"});
  if (!file)
    return file.takeError();
  return sys::path::parent_path(StringRef(*file).trim()).str();
}

/// nvcc preprocesses with the host's compiler, so a wrapper such as `mpicxx` adds its header
/// folders to CUDA files too. `-###` prints the commands that the compiler would run.
Expected<Arguments> findWrapperFolders(const std::string &hostCompiler) {
  if (hostCompiler == FrontendOptions().hostCompiler)
    return Arguments();
  Expected<std::string> commands =
      readProgramMessages({hostCompiler, "-###", "-c", "-x", "c++", "/dev/null"});
  if (!commands)
    return commands.takeError();
  BumpPtrAllocator allocator;
  StringSaver saver(allocator);
  SmallVector<const char *> words;
  for (StringRef line : split(*commands, '\n'))
    if (line.starts_with(" "))
      cl::TokenizeGNUCommandLine(line, saver, words);
  Arguments folders;
  for (auto [option, value] : zip(words, drop_begin(words, !words.empty())))
    if (is_contained<StringRef>({"-I", "-isystem"}, option))
      append_range(folders, includeArguments("-isystem", value));
  return folders;
}

/// Names of static variables and kernels get this suffix when device code is linked, so it must
/// differ between files and agree between the two sides.
std::string compilationUnitId(StringRef absolutePath, const FrontendOptions &options) {
  std::string identity = (absolutePath + " " + join(options.arguments, " ")).str();
  // A build may generate one source after another at the same path.
  if (options.relocatable && sys::fs::is_regular_file(absolutePath))
    if (ErrorOr<MD5::MD5Result> contents = sys::fs::md5_contents(absolutePath))
      identity += contents->digest();
  return utohexstr(xxh3_64bits(identity));
}

Arguments commonArguments(StringRef absolutePath, const FrontendOptions &options,
                          StringRef gccFolder) {
  Arguments arguments = {
      // Clang finds its own headers from this name. No such program exists.
      installedPath("bin/clang++"),
      "--no-default-config",
      "--gcc-install-dir=" + gccFolder.str(),
      "-Qunused-arguments",
      "-std=gnu++17",
      "-nocudainc",
      "-nocudalib",
      "--cuda-path=/<weft>",
      "--cuda-gpu-arch=sm_80",
      "--cuda-feature=+ptx87",
      "--no-offload-new-driver",
      "-cuid=" + compilationUnitId(absolutePath, options),
      // Without a version Clang launches through calls that CUDA 9 replaced.
      "-Xclang",
      formatv("-target-sdk-version={0}.{1}", cudaMajorVersion, cudaMinorVersion),
      "-D__CUDACC__",
      formatv("-D__CUDACC_VER_MAJOR__={0}", cudaMajorVersion),
      formatv("-D__CUDACC_VER_MINOR__={0}", cudaMinorVersion),
      "-D__CUDACC_VER_BUILD__=0",
      "-U__CUDA_ARCH_LIST__",
      formatv("-D__CUDA_ARCH_LIST__={0}", options.computeCapability * 10),
      "-D__NVCC__",
      "-D__WEFT__",
      "-isystem" + installedPath("include"),
      "-isystem" + installedPath("include") + "/cccl",
      "-include",
      "cuda_runtime.h",
      // nvcc lets a function that has a result, unused, end without returning one.
      "-fno-strict-return",
  };
  if (options.relocatable)
    append_values(arguments, "-fgpu-rdc", "-D__CUDACC_RDC__");
  if (options.fastMath)
    arguments.emplace_back("-D__USE_FAST_MATH__");
  append_range(arguments, options.arguments);
  return arguments;
}

Arguments deviceArguments(const FrontendOptions &options) {
  return {
      "--cuda-device-only",
      "-U__CUDA_ARCH__",
      formatv("-D__CUDA_ARCH__={0}", options.computeCapability * 10),
      // At -O0 Clang would forbid inlining. Weft runs passes of its own choice later.
      "-O2",
      "-Xclang",
      "-disable-llvm-passes",
      // CUDA code passes unset values to shuffles, and LLVM would delete the branch that sets them.
      "-Xclang",
      "-no-enable-noundef-analysis",
      "-ftrivial-auto-var-init=zero",
      // Clang 22 takes minutes to zero a variable of gigabytes, which Weft refuses anyway.
      "-ftrivial-auto-var-init-max-size=524288",
      // Lifetime markers route every `break` and `return` through a switch.
      "-Xclang",
      "-disable-lifetime-markers",
      // CUDA code reads one array at several types.
      "-fno-strict-aliasing",
      options.fuseMultiplyAdd ? "-ffp-contract=fast-honor-pragmas" : "-ffp-contract=off",
      options.fastMath ? "-freciprocal-math" : "-fno-reciprocal-math",
      "-fno-discard-value-names",
      "-gline-tables-only",
      "-gcolumn-info",
      "--cuda-noopt-device-debug",
      // Locations keep file names as the user typed them, and do not depend on where Weft is.
      "-fdebug-compilation-dir=.",
      ("-fdebug-prefix-map=" + installedPath("include") + "=" + builtinHeaderFolder).str(),
  };
}

} // namespace

Expected<ClangCommands> buildClangCommands(StringRef path, const FrontendOptions &options) {
  Expected<std::string> gccFolder = findGccFolder(options.hostCompiler);
  if (!gccFolder)
    return gccFolder.takeError();
  SmallString<256> absolutePath(path);
  if (std::error_code code = sys::fs::make_absolute(absolutePath))
    return createFileError(path, code);
  Arguments common = commonArguments(absolutePath, options, *gccFolder);
  Expected<Arguments> wrapperFolders = findWrapperFolders(options.hostCompiler);
  if (!wrapperFolders)
    return wrapperFolders.takeError();
  append_range(common, *wrapperFolders);
  ClangCommands commands{common, common};

  append_range(commands.device, options.deviceArguments);
  append_range(commands.device, deviceArguments(options));

  append_range(commands.host, options.hostArguments);
  append_values(commands.host, "--cuda-host-only", "-Xclang", "-fcuda-include-gpubinary", "-Xclang",
                imagePath.str());

  for (Arguments *command : {&commands.device, &commands.host}) {
    // After any `-Wall`, which would bring some back.
    for (StringRef diagnostic : silencedDiagnostics)
      command->push_back(("-Wno-" + diagnostic).str());
    append_values(*command, "-x", "cuda", path.starts_with("-") ? "./" + path.str() : path.str());
  }
  return commands;
}

} // namespace weft
