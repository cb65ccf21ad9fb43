//===- Print.h - Write a kernel as a file of OpenCL C ---------------------===//
#pragma once

#include "weft/Target/OpenCL/Translate.h"

namespace weft::opencl {

/// Takes a kernel that is converged, and whose generic pointers all lead to global memory.
mlir::FailureOr<Translation> print(simt::Kernel kernel, const Assumptions &assumptions,
                                   const SourceNames &names);

} // namespace weft::opencl
