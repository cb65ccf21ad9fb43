//===- Translate.h - From a `simt` kernel to OpenCL C ---------------------===//
#pragma once

#include "weft/Analysis/SourceNames.h"
#include "weft/Dialect/Simt/Kernel.h"

namespace weft::opencl {

struct Translation {
  /// One file of OpenCL C 1.2.
  std::string source;
  /// Complete but for `globals`.
  Manifest manifest;
};

/// Consumes a kernel in canonical form, whose target is an `OpenClTarget`. What the device lacks is
/// reported at its CUDA location.
mlir::FailureOr<Translation> translate(simt::Kernel kernel, const Assumptions &assumptions,
                                       const SourceNames &names);

} // namespace weft::opencl
