//===- HostArguments.h - What each tool is told ---------------------------===//
#pragma once

#include "Request.h"

namespace weft::nvcc {

/// How Clang is to read the request's CUDA files.
FrontendOptions frontendOptions(const Request &request);

/// The host's compiler with the arguments for one file that is not CUDA, less the action.
Arguments hostCompileCommand(const Request &request, Language language);

/// Arguments that make a compiler write a rule for `target` into `file`, if the request wants one.
Arguments dependencyArguments(const DependencyOptions &options, llvm::StringRef target,
                              llvm::StringRef file);

/// Fails if this installation lacks the runtime, or a library that the request names, for
/// `--target`.
llvm::Error checkTargetLibraries(const Request &request);

Arguments linkCommand(const Request &request, const Arguments &objects, llvm::StringRef output);

/// Prints the lines of `-v` from which build systems learn where the toolkit is.
void printToolkit(llvm::raw_ostream &os);

/// Prints a line of `-v`, quoted for a shell.
void printCommand(const Arguments &command, llvm::raw_ostream &os);

} // namespace weft::nvcc
