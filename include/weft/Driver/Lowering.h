//===- Lowering.h - From a prepared kernel to Triton IR -------------------===//
#pragma once

#include "weft/Format/Manifest.h"
#include "weft/Prepare/Prepare.h"
#include "weft/Support/Target.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"

namespace weft {

enum class FpOrder : uint8_t { Default, Fast, Strict };

/// How much of Triton IR a kernel may use. With a portable profile the target is the default one.
enum class Profile : uint8_t { Full, Portable, PortableWithBarriers };

struct LoweringOptions {
  Target target;
  Profile profile = Profile::Full;
  Assumptions assumptions;
  FpOrder fpOrder = FpOrder::Default;
  /// Off gives the plain lowering.
  bool optimize = true;
  /// Emit a remark for each optimisation that was made or blocked.
  bool explain = false;
  /// Which of the manifest's `Tuning::candidates` to compile.
  uint32_t candidate = 0;
};

struct LoweredKernel {
  mlir::OwningOpRef<mlir::ModuleOp> ttir;
  /// Complete but for `globals`, which belongs to the module.
  Manifest manifest;
};

/// Adds every dialect that Weft reads or writes.
void registerDialects(mlir::DialectRegistry &registry);

/// Translates a kernel to `simt`. Errors go to the context's diagnostic engine, at CUDA locations.
mlir::OwningOpRef<mlir::ModuleOp>
buildSimt(const PreparedKernel &kernel, mlir::MLIRContext &context, const LoweringOptions &options);

/// Optimises and lowers the result of `buildSimt`.
mlir::FailureOr<LoweredKernel> lowerToTriton(mlir::OwningOpRef<mlir::ModuleOp> simt,
                                             const LoweringOptions &options);

} // namespace weft
