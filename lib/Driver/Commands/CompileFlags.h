//===- CompileFlags.h - The command line of `weft compile` ----------------===//
#pragma once

#include "Compile.h"
#include "ProcessorFlags.h"
#include "SourceFlags.h"

namespace weft {

/// Declares the flags while it lives. Call `read` once the command line has been parsed.
class CompileFlags {
public:
  explicit CompileFlags(llvm::cl::SubCommand &command);
  llvm::Expected<CompileRequest> read() const;

private:
  llvm::Error readOutputKind(CompileRequest &request) const;
  llvm::Error readTarget(KernelOptions &options) const;
  llvm::Error readProcessor(KernelOptions &options) const;
  llvm::Error readSassOptions(KernelOptions &options) const;
  llvm::Error readAssumptions(AssumptionFlags &flags) const;

  llvm::cl::opt<std::string> input, output, interface, kernel, emit, target, block, assume, fpOrder,
      schedule;
  llvm::cl::opt<unsigned> align, candidate;
  llvm::cl::opt<uint64_t> minThreads;
  llvm::cl::opt<bool> noAlias, smallGrid, noOpt, check, explain, sanitize;
  SourceFlags source;
  ProcessorFlags board;
};

} // namespace weft
