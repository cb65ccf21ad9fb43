//===- FileImage.h - The device code that one object stores ---------------===//
#pragma once

#include "Request.h"

#include "weft/Driver/DeviceModule.h"
#include "weft/Target/CPU/Pack.h"

namespace weft::nvcc {

struct FileImage {
  std::string bytes;
  /// Kernels that Weft cannot run and that the file does not launch. Each has had a warning.
  std::vector<std::string> omittedKernels;
  /// With `--target` and without `-rdc`, the kernels' code.
  std::optional<cpu::Pack> pack;
};

/// Fails if Weft cannot run one of the module's kernels. With `--target`, gives their code.
llvm::Expected<std::optional<cpu::Pack>> prepareKernels(const DeviceModule &module,
                                                        const Request &request);

/// Without `-rdc`, fails if the file launches a kernel that Weft cannot run.
llvm::Expected<FileImage> buildImage(CudaSource &source, const Request &request);

} // namespace weft::nvcc
