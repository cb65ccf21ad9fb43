//===- Subprocess.h - Run the host's tools --------------------------------===//
#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

#include <string>

namespace weft {

/// Runs a program, found on `PATH` unless it names a folder, with no shell. If it exits with a
/// failure it is taken to have said why, and the result is a `ReportedError`.
llvm::Error runProgram(llvm::ArrayRef<std::string> command);

/// As `runProgram`, but returns what the program wrote to standard output.
llvm::Expected<std::string> readProgramOutput(llvm::ArrayRef<std::string> command);

/// The same for standard error.
llvm::Expected<std::string> readProgramMessages(llvm::ArrayRef<std::string> command);

} // namespace weft
