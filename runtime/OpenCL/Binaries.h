//===- Binaries.h - Building OpenCL C, and keeping what the driver makes of it ===//
#pragma once

#include "Compile/CompiledKernel.h"
#include "OpenCL/Hardware.h"

namespace weft::runtime::opencl {

/// Builds the kernel, from a binary in the kernel cache if there is one. On an error it fails with
/// the driver's log.
Function buildKernel(cl_context context, const Hardware &hardware, const CompiledKernel &kernel);

} // namespace weft::runtime::opencl
