//===- KernelCompiler.h - Take a kernel through the stages ----------------===//
#pragma once

#include "weft/Analysis/SourceNames.h"
#include "weft/Driver/DeviceModule.h"
#include "weft/Target/CPU/Processor.h"

#include "weft/Target/SASS/Options.h"

#include "mlir/IR/MLIRContext.h"
#include "llvm/Support/JSON.h"

namespace weft {

/// The stage to stop after, in order. Those after `Ttir` come from the CPU back end.
enum class Stage : uint8_t {
  Llvm,
  Sass,
  Simt,
  OpenCl,
  TritonPython,
  Ttir,
  CpuLlvm,
  Assembly,
  Object,
  SharedObject
};

struct KernelOptions {
  Stage stage = Stage::Ttir;
  LoweringOptions lowering;
  /// The processor for the CPU back end.
  cpu::Processor processor;
  /// As in `cpu::CompileOptions`.
  std::string linkName;
  /// Instrument the CPU's code to check Triton IR that was made for a GPU.
  bool check = false;
  /// For the variables of OpenCL C and of Python.
  SourceNames names;
  /// For the launcher in Python: the types of the kernel's slots, if its source is at hand.
  llvm::json::Object scalarTypes;
  sass::Options sass;
};

struct CompiledKernel {
  std::string bytes;
  /// Present from `Stage::OpenCl` on, unless the input was Triton IR. It lacks `globals`.
  std::optional<Manifest> manifest;
};

/// MLIR's diagnostics are printed as they arise, and come back as a `ReportedError`.
class KernelCompiler {
public:
  KernelCompiler();

  llvm::Expected<CompiledKernel> compile(const DeviceModule &module, const KernelSignature &kernel,
                                         const KernelOptions &options);

  /// Starts from a file of Triton IR, so `options.stage` is `Stage::Ttir` or later.
  llvm::Expected<CompiledKernel> compileTritonFile(llvm::StringRef path,
                                                   const KernelOptions &options);

  /// Finds the constructs in `module`'s kernels that Weft refuses however they are launched.
  llvm::Error checkSupported(const DeviceModule &module);

  mlir::MLIRContext &getContext() { return context; }

private:
  mlir::MLIRContext context;
};

} // namespace weft
