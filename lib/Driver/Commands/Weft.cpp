//===- Weft.cpp - The `weft` program --------------------------------------===//
//
// Each command is a subcommand of LLVM's option library, which keeps its flags apart from the
// thousands that LLVM declares at the top level. Those are never parsed.
//
//===----------------------------------------------------------------------===//

#include "Check.h"
#include "Choose.h"
#include "CompileFlags.h"
#include "Runtime.h"
#include "weft/Driver/Diagnostics.h"
#include "weft/Driver/Programs.h"
#include "weft/Support/Installation.h"

#include "llvm/Config/llvm-config.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace weft {
namespace {

constexpr StringLiteral overview = R"(Weft compiles CUDA kernels for GPUs, CPUs and OpenCL devices.

USAGE: weft <command> [options]

COMMANDS:
  compile    Compile the kernels of one file
  check      List which kernels of a project run on which back end
  choose     Choose among the block sizes of a Triton kernel, for a CPU
  devices    List the devices of each back end, or why it cannot start
  cache      Show or clear the cache of compiled kernels

OPTIONS:
  --version  Print the release
  --prefix   Print the folder that holds bin/, include/, lib/ and toolkit/

EXAMPLES:
  weft compile app.cu --kernel saxpy
  weft check src

Run 'weft <command> --help' for a command's options. To build a whole program, use 'weftcc' as you
would use nvcc.
)";

constexpr const char *compileExamples = R"(
EXAMPLES:
  weft compile saxpy.cu
      Print the Triton IR of every kernel.
  weft compile mm.cu --kernel 'matmul<float>' --block 16,16 --align 16 -o matmul.ttir
      Write one kernel, with its manifest in matmul.json.
  weft compile mm.cu --target hip:gfx942 -o kernels
      Write every kernel and its manifest into a folder.
  weft compile mm.cu --kernel transpose --emit asm --target cpu:haswell
      Print a kernel's AVX2 code.
)";

constexpr const char *checkExamples = R"(
EXAMPLES:
  weft check src -I include
      Check every CUDA file under a folder.
  weft check build/compile_commands.json
      Check a project's CUDA files, each with its own options.
)";

void printVersion(raw_ostream &os) {
  os << "weft " WEFT_VERSION " (LLVM " LLVM_VERSION_STRING ")\n";
}

/// Exits after `--help`, and with a message if a flag is unknown or malformed.
void parse(ArrayRef<const char *> arguments) {
  cl::SetVersionPrinter(printVersion);
  cl::ParseCommandLineOptions(static_cast<int>(arguments.size()), arguments.data());
}

Error runCompile(ArrayRef<const char *> arguments) {
  static cl::SubCommand command("compile", "Compile the kernels of one file");
  static CompileFlags flags(command);
  static const cl::extrahelp examples(compileExamples);
  parse(arguments);
  Expected<CompileRequest> request = flags.read();
  return request ? compile(*request) : request.takeError();
}

Error runCheck(ArrayRef<const char *> arguments) {
  static cl::SubCommand command("check", "List which kernels of a project run on which back end");
  static cl::list<std::string> paths(cl::Positional, cl::OneOrMore, cl::sub(command),
                                     cl::desc("<file.cu|folder|compile_commands.json>..."));
  static SourceFlags flags(command);
  static const cl::extrahelp examples(checkExamples);
  parse(arguments);
  Expected<FrontendOptions> options = flags.read();
  return options ? check(paths, *options) : options.takeError();
}

Error runChoose(ArrayRef<const char *> arguments) {
  static cl::SubCommand command("choose", "Choose among the block sizes of a Triton kernel");
  static ChooseCommand choose(command);
  parse(arguments);
  return choose.run();
}

Error runDevices(ArrayRef<const char *> arguments) {
  static cl::SubCommand command("devices", "List the devices of each back end");
  parse(arguments);
  return listDevices();
}

Error runCache(ArrayRef<const char *> arguments) {
  static cl::SubCommand command("cache", "Show or clear the cache of compiled kernels");
  static cl::opt<bool> clear("clear", cl::sub(command),
                             cl::desc("Remove everything but the tuning records"));
  static cl::opt<bool> clearTuning("clear-tuning", cl::sub(command),
                                   cl::desc("Remove the records that WEFT_TUNE=1 made"));
  parse(arguments);
  return manageCache(clear, clearTuning);
}

Error run(ArrayRef<const char *> arguments) {
  if (arguments.size() < 2)
    return createStringError("no command; see 'weft --help'");
  StringRef command = arguments[1];
  if (command == "compile")
    return runCompile(arguments);
  if (command == "check")
    return runCheck(arguments);
  if (command == "choose")
    return runChoose(arguments);
  if (command == "devices")
    return runDevices(arguments);
  if (command == "cache")
    return runCache(arguments);
  if (is_contained({"--help", "-h", "help"}, command))
    outs() << overview;
  else if (command == "--version")
    printVersion(outs());
  else if (command == "--prefix")
    outs() << sys::path::parent_path(installedPath("bin")) << '\n';
  else
    return createStringError("unknown command '" + command + "'; see 'weft --help'");
  return Error::success();
}

} // namespace

int runWeft(ArrayRef<const char *> arguments) { return reportErrors(run(arguments), "weft"); }

} // namespace weft
