//===- Translate.h - From Triton IR to a standalone Python module ---------===//
#pragma once

#include "weft/Analysis/SourceNames.h"
#include "weft/Format/Manifest.h"
#include "weft/Format/ModuleImage.h"

#include "mlir/IR/BuiltinOps.h"
#include "llvm/Support/JSON.h"

namespace weft::python {

/// What the module says about a kernel, beyond its Triton IR.
struct Source {
  /// As a user would call it, with no scope or template arguments.
  std::string name;
  /// The demangled list, as in `(float const*, int)`. Empty for an `extern "C"` kernel.
  std::string parameterTypes;
  /// The "scalars" of lib/Frontend/Interface.cpp. Empty for a stored module.
  const llvm::json::Object &scalarTypes;
  const KernelSignature &signature;
  const ModuleImage &image;
  const SourceNames &names;
};

/// Refuses a prepared kernel that needs Weft's runtime, as `printf` does. Errors are
/// `SourceError`s.
llvm::Error checkStandsAlone(const llvm::Module &prepared);

/// Prints the module of one kernel that Weft has lowered. What Python cannot say is an error at its
/// CUDA line.
std::optional<std::string> translate(mlir::ModuleOp module, const Manifest &manifest,
                                     const Source &source);

} // namespace weft::python
