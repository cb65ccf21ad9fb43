//===- HostArguments.cpp - What each tool is told -------------------------===//
//
// As with nvcc, the host's compiler builds C and C++ files and links. Unlike with nvcc, Clang
// builds the host side of CUDA files, so it also gets arguments that were written for GCC.
//
//===----------------------------------------------------------------------===//

#include "HostArguments.h"

#include "weft/Support/Installation.h"

#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"

using namespace llvm;

namespace weft::nvcc {
namespace {

/// Host arguments with these prefixes change what the source means or how data is laid out, so the
/// two sides must agree on them. Others, `-ffast-math` above all, must not reach device code.
constexpr StringLiteral prefixesForBothSides[] = {
    "-D",
    "-I",
    "-U",
    "-fconstexpr-",
    "-fms-extensions",
    "-fno-exceptions",
    "-fno-rtti",
    "-fpack-struct",
    "-fpermissive",
    "-fshort-",
    "-fsigned-char",
    "-ftemplate-depth",
    "-funsigned-char",
    "-fwrapv",
    "-idirafter",
    "-include",
    "-iquote",
    "-isystem",
    "-pthread",
    "-std=",
    "--sysroot",
};

/// Of those, the ones whose value may be the next argument.
constexpr StringLiteral takeSeparateValue[] = {"-D",       "-I",      "-U",       "-idirafter",
                                               "-include", "-iquote", "-isystem", "--sysroot"};

/// GCC has these and Clang does not. None changes what a valid program computes.
constexpr StringLiteral prefixesOnlyForGcc[] = {
    "-fdiagnostics-generate-patch",
    "-fext-numeric-literals",
    "-fipa-",
    "-fno-gnu-unique",
    "-fno-ipa-",
    "-fno-lifetime-dse",
    "-fopt-info",
    "-fsched",
    "-ftrack-macro-expansion",
    "-ftree-loop-",
    "-ftree-vectorizer-verbose",
    "-mfpmath=",
};

bool startsWithAny(StringRef argument, ArrayRef<StringLiteral> prefixes) {
  return any_of(prefixes, [&](StringRef prefix) { return argument.starts_with(prefix); });
}

bool usesOpenMp(const Request &request) {
  return is_contained(request.hostArguments, "-fopenmp") || is_contained(request.libraries, "gomp");
}

/// Comes before the user's folders, so that `-lcudart` and its kin mean Weft's runtime.
std::string toolkitLibraryArgument() { return "-L" + installedPath("toolkit/lib64"); }

/// Holds the static libraries of a program that is built with `--target`, and their stand-ins.
std::string libraryFolder(const CpuTarget &target) {
  return installedPath("lib/" + target.triple());
}

/// CUDA programs are written on x86-64, so `char` stays signed unless the user says otherwise.
constexpr const char *signedChar = "-fsigned-char";

void addRuntime(const Request &request, Arguments &command) {
  // All of it, so that the program's shared libraries use this copy and none of their own.
  if (request.target)
    return append_values(command, "-Wl,--push-state,--whole-archive", "-lweftrt");
  // Named this way, the runtime is found through the run path and can be moved. The toolkit's
  // libraries, which serve builds that set no run path, then add nothing.
  append_values(command, "-Xlinker", "--library-path=" + installedPath("lib"), "-Xlinker",
                "--rpath=" + installedPath("lib"), "-Wl,--push-state,--no-as-needed",
                "-Wl,--library=weftrt");
}

void printWord(StringRef word, raw_ostream &os) { sys::printArg(os, word, /*Quote=*/false); }

} // namespace

FrontendOptions frontendOptions(const Request &request) {
  FrontendOptions options = request.frontend;
  options.arguments = request.preprocessorArguments;
  if (request.target && request.target->isForeign())
    append_values(options.arguments, "--target=" + request.target->triple(), signedChar);
  // Relaxation puts relocations in debug information on which the linker of binutils 2.40 crashes.
  if (request.target && request.target->levels.front().architecture == cpu::Architecture::RiscV)
    options.hostArguments.emplace_back("-mno-relax");
  if (!request.standard.empty())
    options.arguments.push_back("-std=" + request.standard);

  bool isValue = false;
  for (const std::string &argument : request.hostArguments) {
    if (isValue || startsWithAny(argument, prefixesForBothSides))
      options.arguments.push_back(argument);
    // A build that is free of GCC's warnings need not be free of Clang's.
    else if (argument != "-Werror" && !startsWithAny(argument, prefixesOnlyForGcc))
      options.hostArguments.push_back(argument);
    isValue = !isValue && is_contained(takeSeparateValue, argument);
  }

  // The host side sees nearly all of the file, and would repeat each warning.
  options.deviceArguments.emplace_back("-w");
  if (is_contained(request.hostArguments, "-fopenmp")) {
    options.hostArguments.emplace_back("-fopenmp=libomp");
    options.deviceArguments.emplace_back("-D_OPENMP=201511");
  }
  return options;
}

Arguments hostCompileCommand(const Request &request, Language language) {
  Arguments command = {request.frontend.hostCompiler, "-isystem", installedPath("include"),
                       "-isystem", installedPath("include/cccl")};
  if (request.target && request.target->isForeign())
    command.emplace_back(signedChar);
  if (language == Language::Cxx && !request.standard.empty())
    command.push_back("-std=" + request.standard);
  append_range(command, request.preprocessorArguments);
  append_range(command, request.hostArguments);
  append_values(command, "-x",
                language == Language::Cxx ? "c++"
                : language == Language::C ? "c"
                                          : "assembler-with-cpp");
  return command;
}

Arguments dependencyArguments(const DependencyOptions &options, StringRef target, StringRef file) {
  using enum DependencyOptions::Headers;
  if (options.headers == None)
    return {};
  bool hasTarget = !options.target.empty();
  Arguments arguments = {options.headers == All ? "-MD" : "-MMD", "-MF",
                         options.file.empty() ? file.str() : options.file,
                         hasTarget ? "-MT" : "-MQ", hasTarget ? options.target : target.str()};
  if (options.phonyTargets)
    arguments.emplace_back("-MP");
  return arguments;
}

Error checkTargetLibraries(const Request &request) {
  if (!request.target)
    return Error::success();
  auto require = [&](StringRef archive, StringRef what, StringRef goal) -> Error {
    std::string path = formatv("{0}/lib{1}.a", libraryFolder(*request.target), archive);
    if (sys::fs::exists(path))
      return Error::success();
    return createStringError("this installation of Weft has no " + what + " for " +
                             request.target->triple() + " ('" + path + "'); run 'make " + goal +
                             "' in Weft's sources");
  };
  if (Error error = require("weftrt", "runtime", "build"))
    return error;
  for (StringRef library : request.libraries)
    if (Error error =
            library.starts_with("cublas")   ? require("weftblas", "cuBLAS", "cross-libraries")
            : library.starts_with("curand") ? require("weftrand", "cuRAND", "cross-libraries")
                                            : Error::success())
      return error;
  return Error::success();
}

Arguments linkCommand(const Request &request, const Arguments &objects, StringRef output) {
  Arguments command = {request.frontend.hostCompiler, "-o", output.str(),
                       request.target ? "-L" + libraryFolder(*request.target)
                                      : toolkitLibraryArgument()};
  append_range(command, request.hostArguments);
  for (const std::string &folder : request.libraryFolders)
    command.push_back("-L" + folder);

  addRuntime(request, command);
  // Clang's code needs LLVM's OpenMP library, which also serves GCC's if it comes first.
  if (usesOpenMp(request))
    command.emplace_back("-Wl,--library=:libomp.so.5");
  command.emplace_back("-Wl,--pop-state");

  // nvcc lets objects and libraries come in any order.
  append_range(command, request.linkerArguments);
  command.emplace_back("-Wl,--start-group");
  append_range(command, objects);
  for (const std::string &library : request.libraries)
    command.push_back("-l" + library);
  append_values(command, "-Wl,--end-group", "-lcudart", "-lstdc++", "-lm", "-lpthread", "-ldl");
  return command;
}

void printToolkit(raw_ostream &os) {
  os << "#$ TOP=" << installedPath("toolkit") << '\n';
  os << "#$ PATH=" << sys::Process::GetEnv("PATH").value_or("") << '\n';
  os << "#$ INCLUDES=";
  printWord("-I" + installedPath("toolkit/include"), os);
  os << "\n#$ LIBRARIES=";
  printWord(toolkitLibraryArgument(), os);
  os << '\n';
}

void printCommand(const Arguments &command, raw_ostream &os) {
  os << "#$";
  for (const std::string &word : command)
    printWord(word, os << ' ');
  os << '\n';
}

} // namespace weft::nvcc
