//===- Compile.h - From Triton IR to code for a CPU -----------------------===//
#pragma once

#include "weft/Target/CPU/Processor.h"

#include "mlir/IR/BuiltinOps.h"

#include <cstdint>
#include <string>

namespace weft::cpu {

enum class Output : uint8_t { LlvmIr, Assembly, Object, SharedObject };

constexpr const char *workspaceSuffix = ".workspace";

struct CompileOptions {
  Processor processor;
  Output output = Output::SharedObject;
  /// Off keeps every access where and as the Triton IR has it.
  bool optimize = true;
  /// Emit a remark with the width of the strips.
  bool explain = false;
  /// Instrument the kernel to report what would go wrong if Triton compiled it for an NVIDIA GPU.
  bool check = false;
  /// The `num_warps` of that GPU launch.
  uint32_t warps = 4;
  /// For code that is linked with other kernels: the entry's name, in place of the usual one. That
  /// of the workspace's size adds `workspaceSuffix`.
  std::string linkName;
  /// Unless it is empty, the code has a table of source lines, whose relative paths start here.
  std::string sourceFolder;
};

/// Compiles the one `tt.func` in `ttir`, which is left as it is, and returns the bytes of the
/// output. The code exports what Format/CpuKernel.h describes. Errors go to the context's
/// diagnostic engine.
mlir::FailureOr<std::string> compile(mlir::ModuleOp ttir, const CompileOptions &options);

} // namespace weft::cpu
