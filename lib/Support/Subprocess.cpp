//===- Subprocess.cpp - Run the host's tools ------------------------------===//
//
// Children inherit the environment and standard error, so their diagnostics reach the user as is.
//
//===----------------------------------------------------------------------===//

#include "weft/Support/Subprocess.h"

#include "weft/Support/InputFiles.h"
#include "weft/Support/ReportedError.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/Program.h"

#include <unistd.h>

using namespace llvm;

namespace weft {

static Error run(ArrayRef<std::string> command, ArrayRef<std::optional<StringRef>> redirects) {
  ErrorOr<std::string> program = sys::findProgramByName(command.front());
  if (!program)
    return createStringError("cannot find the program '" + command.front() + "' on PATH");
  SmallVector<StringRef> arguments(command);
  std::string reason;
  int status = sys::ExecuteAndWait(*program, arguments, std::nullopt, redirects, 0, 0, &reason);
  if (status < 0)
    return createStringError("cannot run '" + command.front() + "': " + reason);
  return status == 0 ? Error::success() : make_error<ReportedError>();
}

Error runProgram(ArrayRef<std::string> command) { return run(command, {}); }

static Expected<std::string> capture(ArrayRef<std::string> command, int descriptor) {
  SmallString<128> path;
  if (std::error_code code = sys::fs::createTemporaryFile("weft", "txt", path))
    return createStringError("cannot create a temporary file: " + code.message());
  FileRemover remover(path);
  std::array<std::optional<StringRef>, 3> redirects;
  redirects[descriptor] = path.str();
  if (Error error = run(command, redirects))
    return error;
  return readFile(path);
}

Expected<std::string> readProgramOutput(ArrayRef<std::string> command) {
  return capture(command, STDOUT_FILENO);
}

Expected<std::string> readProgramMessages(ArrayRef<std::string> command) {
  return capture(command, STDERR_FILENO);
}

} // namespace weft
