//===- Options.cpp - The table of nvcc's options --------------------------===//
//
// An option is honoured, or ignored because it cannot make a result wrong, or refused. One that is
// not listed is an error.
//
//===----------------------------------------------------------------------===//

#include "Options.h"

#include "weft/Frontend/NvccConventions.h"

#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/StringSaver.h"

using namespace llvm;

namespace weft::nvcc {
namespace {

using enum Option::Takes;
using Headers = DependencyOptions::Headers;

void ignore(Draft &, StringRef) {}

void refuseOutput(Draft &draft, StringRef) {
  draft.refusal = "Weft compiles kernels when they are launched, and writes no PTX or cubin; see "
                  "'weft compile --help'";
}

template <Action action>
void choose(Draft &draft, StringRef) {
  draft.action = action;
}

template <auto field>
void set(Draft &draft, StringRef value) {
  draft.*field = value.str();
}

template <auto field>
void add(Draft &draft, StringRef value) {
  (draft.*field).push_back(value.str());
}

template <auto field>
void enable(Draft &draft, StringRef) {
  draft.*field = true;
}

template <Headers headers, bool only>
void writeDependencies(Draft &draft, StringRef) {
  draft.dependencies.headers = headers;
  if (only)
    draft.action = Action::ListDependencies;
}

/// nvcc pastes such a value into a shell command, so it may hold several arguments.
Arguments splitWords(StringRef value) {
  if (value.size() >= 2 && value.front() == '"' && value.back() == '"' && value.count('"') == 2)
    value = value.drop_front().drop_back();
  BumpPtrAllocator allocator;
  StringSaver saver(allocator);
  SmallVector<const char *> words;
  cl::TokenizeGNUCommandLine(value, saver, words);
  return {words.begin(), words.end()};
}

void addLinkerWords(Draft &draft, StringRef value) {
  for (const std::string &word : splitWords(value))
    append_values(draft.linkerArguments, "-Xlinker", word);
}

/// From `arch=compute_80,code=[sm_80,compute_80]`, in which only `arch` selects source code.
void addGeneratedArchitecture(Draft &draft, StringRef value) {
  size_t at = value.find("arch=");
  StringRef name = at == StringRef::npos ? value : value.drop_front(at).split('=').second;
  draft.architectures.push_back(name.split(',').first.trim('"').str());
}

void setHostCompiler(Draft &draft, StringRef value) {
  draft.frontend.hostCompiler = sys::fs::is_directory(value) ? (value + "/g++").str() : value.str();
}

// clang-format off
constexpr Option options[] = {
    // What to make
    {"compile", "c", Nothing, choose<Action::Compile>, "Compile each file to an object"},
    {"device-c", "dc", Nothing, [](Draft &d, StringRef) { d.action = Action::Compile; d.frontend.relocatable = true; },
     "As -c -rdc=true"},
    {"device-w", "dw", Nothing, [](Draft &d, StringRef) { d.action = Action::Compile; d.frontend.relocatable = false; }},
    {"device-link", "dlink", Nothing, choose<Action::DeviceLink>, "Link relocatable device code into an object"},
    {"link", "link", Nothing, choose<Action::Link>},
    {"lib", "lib", Nothing, choose<Action::Archive>, "Make a static library"},
    {"shared", "shared", Nothing, [](Draft &d, StringRef) { d.linkerArguments.emplace_back("-shared"); },
     "Make a shared library"},
    {"preprocess", "E", Nothing, choose<Action::Preprocess>, "Preprocess only"},
    {"run", "run", Nothing, enable<&Draft::run>, "Run the program once it is built"},
    {"run-args", "run-args", List, add<&Draft::runArguments>},
    {"output-file", "o", Value, set<&Draft::output>, "The file to write"},
    {"output-directory", "odir", Value, set<&Draft::outputFolder>},
    {"x", "x", Value, set<&Draft::language>, "The language of all source files: cu, c++ or c"},
    {"relocatable-device-code", "rdc", Boolean, [](Draft &d, StringRef v) { d.frontend.relocatable = v == "true"; },
     "Let device code refer to other files"},
    {"no-device-link", "nodlink", Nothing, [](Draft &d, StringRef) { d.linkDeviceCode = false; }},

    // Preprocessing and the language
    {"include-path", "I", List, [](Draft &d, StringRef v) { append_range(d.preprocessorArguments, includeArguments("-I", v)); },
     "Search a folder for headers"},
    {"system-include", "isystem", List, [](Draft &d, StringRef v) { append_range(d.preprocessorArguments, includeArguments("-isystem", v)); }},
    {"pre-include", "include", List, [](Draft &d, StringRef v) { append_values(d.preprocessorArguments, "-include", v.str()); }},
    {"define-macro", "D", List, [](Draft &d, StringRef v) { append_values(d.preprocessorArguments, "-D", v.str()); },
     "Define a macro"},
    {"undefine-macro", "U", List, [](Draft &d, StringRef v) { append_values(d.preprocessorArguments, "-U", v.str()); }},
    {"std", "std", Value, set<&Draft::standard>, "The C++ standard (default: c++17)"},
    {"extended-lambda", "extended-lambda", Nothing, ignore},
    {"expt-extended-lambda", "expt-extended-lambda", Nothing, ignore},
    {"expt-relaxed-constexpr", "expt-relaxed-constexpr", Nothing, ignore},
    {"no-exceptions", "noeh", Nothing, [](Draft &d, StringRef) { d.hostArguments.emplace_back("-fno-exceptions"); }},
    {"ftemplate-depth", "ftemplate-depth", Value, [](Draft &d, StringRef v) { d.hostArguments.push_back("-ftemplate-depth=" + v.str()); }},
    {"Wno-deprecated-declarations", "Wno-deprecated-declarations", Nothing, [](Draft &d, StringRef) { d.hostArguments.emplace_back("-Wno-deprecated-declarations"); }},
    {"disable-warnings", "w", Nothing, [](Draft &d, StringRef) { d.hostArguments.emplace_back("-w"); }},

    // Dependency files
    {"generate-dependencies", "M", Nothing, writeDependencies<Headers::All, true>, "Print a rule for make; -MM omits system headers"},
    {"generate-nonsystem-dependencies", "MM", Nothing, writeDependencies<Headers::Users, true>},
    {"generate-dependencies-with-compile", "MD", Nothing, writeDependencies<Headers::All, false>,
     "Write such a rule while compiling; also -MMD, -MF, -MT, -MP"},
    {"generate-nonsystem-dependencies-with-compile", "MMD", Nothing, writeDependencies<Headers::Users, false>},
    {"dependency-output", "MF", Value, [](Draft &d, StringRef v) { d.dependencies.file = v; }},
    {"dependency-target-name", "MT", Value, [](Draft &d, StringRef v) { d.dependencies.target = v; }},
    {"generate-dependency-targets", "MP", Nothing, [](Draft &d, StringRef) { d.dependencies.phonyTargets = true; }},

    // Device code
    {"gpu-architecture", "arch", Value, add<&Draft::architectures>, "What __CUDA_ARCH__ says (default: sm_80)"},
    {"generate-code", "gencode", Value, addGeneratedArchitecture},
    {"gpu-code", "code", Value, ignore},
    {"use_fast_math", "use_fast_math", Nothing, [](Draft &d, StringRef) { d.frontend.fastMath = true; },
     "Use approximate math functions; implies --fp-order=fast"},
    {"fmad", "fmad", Boolean, [](Draft &d, StringRef v) { d.frontend.fuseMultiplyAdd = v == "true"; },
     "Whether a multiplication and an addition may be fused"},
    {"fp-order", "fp-order", Value, set<&Draft::fpOrderName>, "fast or strict: let any plain sum be reordered, or none"},
    {"ptxas-options", "Xptxas", List, [](Draft &d, StringRef v) { d.frontend.fuseMultiplyAdd &= !(v.contains("fmad") && v.contains("false")); }},
    {"sanitize", "sanitize", Nothing, [](Draft &d, StringRef) { d.sanitize = true; d.preprocessorArguments.emplace_back("-D__WEFT_SANITIZE__"); },
     "Run kernels on the CPU, and report bad accesses, races and divergent barriers"},
    {"device-debug", "G", Nothing, enable<&Draft::deviceLines>},
    {"generate-line-info", "lineinfo", Nothing, enable<&Draft::deviceLines>},
    {"m64", "m64", Nothing, ignore},
    {"machine", "m", Value, [](Draft &d, StringRef v) { d.refusal = v == "64" ? "" : "Weft builds only 64-bit programs"; }},

    // Building for a CPU ahead of time. The processor's flags follow this table.
    {"target", "target", Value, set<&Draft::targetName>, "Compile kernels now, for riscv64, aarch64, x86_64 or ARCH:PROCESSOR"},
    {"block", "block", Value, add<&Draft::blocks>, "With -target, a block shape that launches may compute, such as 16,16"},

    // The host's compiler and linker
    {"optimize", "O", Value, [](Draft &d, StringRef v) { d.hostArguments.push_back("-O" + v.str()); },
     "Optimise host code; device code is always optimised"},
    {"debug", "g", Nothing, [](Draft &d, StringRef) { d.hostArguments.emplace_back("-g"); d.deviceLines = true; },
     "Add debug information to host code, and source lines to kernels on a CPU"},
    {"profile", "pg", Nothing, [](Draft &d, StringRef) { d.hostArguments.emplace_back("-pg"); }},
    {"compiler-bindir", "ccbin", Value, setHostCompiler, "The compiler that links, and compiles C and C++ (default: c++)"},
    {"compiler-options", "Xcompiler", List, [](Draft &d, StringRef v) { append_range(d.hostArguments, splitWords(v)); },
     "Arguments for host code"},
    {"linker-options", "Xlinker", List, addLinkerWords, "Arguments for the linker"},
    {"library", "l", List, add<&Draft::libraries>, "Link with a library"},
    {"library-path", "L", List, add<&Draft::libraryFolders>, "Search a folder for libraries"},
    {"forward-unknown-to-host-compiler", "forward-unknown-to-host-compiler", Nothing, enable<&Draft::forwardUnknown>},
    {"forward-unknown-to-host-linker", "forward-unknown-to-host-linker", Nothing, enable<&Draft::forwardUnknown>},
    {"forward-unknown-opts", "forward-unknown-opts", Nothing, enable<&Draft::forwardUnknown>},

    // The driver itself
    {"options-file", "optf", List, add<&Draft::optionFiles>, "Read more arguments from a file, as @file does"},
    {"verbose", "v", Nothing, enable<&Draft::verbose>, "Print each step"},
    {"version", "V", Nothing, choose<Action::PrintVersion>, "Print the version"},
    {"help", "h", Nothing, choose<Action::PrintHelp>, "Print this text"},
    {"list-gpu-arch", "arch-ls", Nothing, choose<Action::PrintGpuArchitectures>},
    {"list-gpu-code", "code-ls", Nothing, choose<Action::PrintGpuCodes>},

    // Permission to be less precise or less ordered than Weft is
    {"ftz", "ftz", Boolean, ignore},
    {"prec-div", "prec-div", Boolean, ignore},
    {"prec-sqrt", "prec-sqrt", Boolean, ignore},
    {"restrict", "restrict", Nothing, ignore},
    {"default-stream", "default-stream", Value, ignore},

    // Tuning, packaging and diagnostics of NVIDIA's own tools
    {"allow-unsupported-compiler", "allow-unsupported-compiler", Nothing, ignore},
    {"archive-options", "Xarchive", Value, ignore},
    {"brief-diagnostics", "brief-diag", Boolean, ignore},
    {"compress-mode", "compress-mode", Value, ignore},
    {"cudadevrt", "cudadevrt", Value, ignore},
    {"cudafe-options", "Xcudafe", Value, ignore},
    {"cudart", "cudart", Value, ignore},
    {"device-entity-has-hidden-visibility", "device-entity-has-hidden-visibility", Boolean, ignore},
    {"device-stack-protector", "device-stack-protector", Boolean, ignore},
    {"diag-error", "diag-error", Value, ignore},
    {"diag-suppress", "diag-suppress", Value, ignore},
    {"diag-warn", "diag-warn", Value, ignore},
    {"display-error-number", "err-no", Nothing, ignore},
    {"dlink-time-opt", "dlto", Nothing, ignore},
    {"dont-use-profile", "noprof", Nothing, ignore},
    {"dopt", "dopt", Value, ignore},
    {"extensible-whole-program", "ewp", Nothing, ignore},
    {"extra-device-vectorization", "extra-device-vectorization", Nothing, ignore},
    {"fatbin-options", "Xfatbin", Value, ignore},
    {"frandom-seed", "frandom-seed", Value, ignore},
    {"ftemplate-backtrace-limit", "ftemplate-backtrace-limit", Value, ignore},
    {"gen-opt-lto", "gen-opt-lto", Nothing, ignore},
    {"jobserver", "jobserver", Nothing, ignore},
    {"jump-table-density", "jtd", Value, ignore},
    {"keep", "keep", Nothing, ignore},
    {"keep-device-functions", "keep-device-functions", Nothing, ignore},
    {"keep-dir", "keep-dir", Value, ignore},
    {"libdevice-directory", "ldir", Value, ignore},
    {"maxrregcount", "maxrregcount", Value, ignore},
    {"no-compress", "no-compress", Nothing, ignore},
    {"no-display-error-number", "no-err-no", Nothing, ignore},
    {"no-host-device-initializer-list", "nohdinitlist", Nothing, ignore},
    {"no-host-device-move-forward", "nohdmoveforward", Nothing, ignore},
    {"nvlink-options", "Xnvlink", Value, ignore},
    {"objdir-as-tempdir", "objtemp", Nothing, ignore},
    {"Ofast-compile", "Ofc", Value, ignore},
    {"optimization-info", "opt-info", Value, ignore},
    {"resource-usage", "res-usage", Nothing, ignore},
    {"save-temps", "save-temps", Nothing, ignore},
    {"source-in-ptx", "src-in-ptx", Nothing, ignore},
    {"split-compile", "split-compile", Value, ignore},
    {"split-compile-extended", "split-compile-extended", Value, ignore},
    {"static-global-template-stub", "static-global-template-stub", Boolean, ignore},
    {"target-directory", "target-dir", Value, ignore},
    {"threads", "t", Value, ignore},
    {"use-local-env", "use-local-env", Nothing, ignore},
    {"Wdefault-stream-launch", "Wdefault-stream-launch", Nothing, ignore},
    {"Werror", "Werror", Value, ignore},
    {"Wext-lambda-captures-this", "Wext-lambda-captures-this", Nothing, ignore},
    {"Wmissing-launch-bounds", "Wmissing-launch-bounds", Nothing, ignore},
    {"Wno-deprecated-gpu-targets", "Wno-deprecated-gpu-targets", Nothing, ignore},
    {"Wreorder", "Wreorder", Nothing, ignore},

    // Outputs that only NVIDIA's compiler can make
    {"cubin", "cubin", Nothing, refuseOutput},
    {"cuda", "cuda", Nothing, refuseOutput},
    {"fatbin", "fatbin", Nothing, refuseOutput},
    {"ltoir", "ltoir", Nothing, refuseOutput},
    {"optix-ir", "optix-ir", Nothing, refuseOutput},
    {"ptx", "ptx", Nothing, refuseOutput},
};
// clang-format on

} // namespace

ArrayRef<Option> allOptions() {
  static const std::vector<Option> all = [] {
    std::vector<Option> rows(std::begin(options), std::end(options));
    auto describeBoard = [](Draft &draft, StringRef value) { draft.board[draft.option] = value; };
    for (const cpu::ProcessorFlag &flag : cpu::processorFlags())
      rows.push_back({flag.name, flag.name, Value, describeBoard, flag.help});
    return rows;
  }();
  return all;
}

void printOptions(raw_ostream &os) {
  for (const Option &option : allOptions()) {
    StringRef value = option.takes == Nothing ? "" : option.takes == Boolean ? "=BOOL" : " VALUE";
    if (!option.help.empty())
      os << formatv("  -{0,-18} {1}\n", option.shortName + value, option.help);
  }
}

} // namespace weft::nvcc
