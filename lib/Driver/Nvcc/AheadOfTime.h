//===- AheadOfTime.h - Compile a module's kernels with its program --------===//
#pragma once

#include "Request.h"

#include "weft/Driver/DeviceModule.h"
#include "weft/Target/CPU/Pack.h"

namespace weft::nvcc {

/// Notes in `device` how its file launches each kernel. The notes survive a device link.
llvm::Error recordLaunches(CudaSource &source, llvm::Module &device);

/// Compiles every kernel for any launch, and again for those that were recorded.
llvm::Expected<cpu::Pack> precompile(const DeviceModule &module, const CpuTarget &target);

} // namespace weft::nvcc
