//===- Launch.h - Launching a kernel from inside a library ----------------===//
#pragma once

#include "cuda_runtime.h"

namespace weft {

/// Covers `threads` with blocks. Unlike `<<<...>>>`, this returns the launch's own error and leaves
/// an earlier one for the program to find.
template <typename Kernel, typename... Arguments>
cudaError_t launchOver(dim3 threads, dim3 block, cudaStream_t stream, Kernel kernel,
                       Arguments... arguments) {
  dim3 grid((threads.x + block.x - 1) / block.x, (threads.y + block.y - 1) / block.y, threads.z);
  cudaLaunchConfig_t config = {grid, block, 0, stream, nullptr, 0};
  return cudaLaunchKernelEx(&config, kernel, arguments...);
}

} // namespace weft
