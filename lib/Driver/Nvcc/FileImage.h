//===- FileImage.h - The device code that one object stores ---------------===//
#pragma once

#include "Request.h"

namespace weft::nvcc {

struct FileImage {
  std::string bytes;
  /// Kernels that Weft cannot run and that the file does not launch. Each has had a warning.
  std::vector<std::string> omittedKernels;
};

/// Without `-rdc`, fails if the file launches a kernel that Weft cannot run.
llvm::Expected<FileImage> buildImage(CudaSource &source, const Request &request);

} // namespace weft::nvcc
