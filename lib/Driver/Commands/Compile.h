//===- Compile.h - `weft compile` -----------------------------------------===//
#pragma once

#include "weft/Driver/KernelCompiler.h"
#include "weft/Frontend/CudaSource.h"
#include "weft/Frontend/LaunchShapes.h"

namespace weft {

/// What the flags let a kernel assume, before it is known which slots the kernel has.
struct AssumptionFlags {
  /// From `--assume`, `--block`, `--small-grid` and `--min-threads`.
  Assumptions stated;
  /// Whether the block shape is to come from the file's launches.
  bool inferBlock = true;
  uint32_t pointerAlignment = 1;
  bool noAlias = false;
};

struct CompileRequest {
  std::string input;
  /// Empty means all kernels, and then `output` is a folder.
  std::string kernel;
  std::string output;
  /// Other files that were read, which an output must not replace.
  std::vector<std::string> otherInputs;
  /// Write the file's stored module instead of compiling its kernels.
  bool emitModule = false;
  /// Where to describe the source's kernels for the Python package, if anywhere.
  std::string interfaceOutput;
  /// For the Python package: mark the module as `weftcc --sanitize` does.
  bool sanitize = false;
  /// For files in a folder.
  std::string extension;
  FrontendOptions frontend;
  /// Complete but for the assumptions and the order of sums.
  KernelOptions options;
  AssumptionFlags assumptions;
  std::optional<FpOrder> fpOrder;
};

llvm::Error compile(const CompileRequest &request);

} // namespace weft
