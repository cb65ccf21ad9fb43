//===- launches.cpp - Failed kernels as exceptions ------------------------===//
//
// Every extension is linked with this, and the linker sends its launches here. Few extensions check
// them, and PyTorch never asks Weft's runtime, so a kernel that cannot be compiled, fails an
// assertion or faults would go unnoticed. A launch that is merely not valid returns its error code,
// as in CUDA: extensions launch empty grids for empty tensors.
//
//===----------------------------------------------------------------------===//
#include <weft/embed.h>

#include <stdexcept>

namespace {

template <typename Launch>
cudaError_t supervise(cudaStream_t stream, Launch launch) {
  auto call = [](void *state) { return (*static_cast<Launch *>(state))(); };
  __weft_outcome outcome = __cudaGuestSupervise(call, &launch, stream);
  if (outcome.message)
    throw std::runtime_error(outcome.message);
  return outcome.code;
}

} // namespace

#define WEFT_SUPERVISE(name, parameters, arguments, stream)                                        \
  extern "C" cudaError_t __real_weft_##name parameters;                                            \
  extern "C" __attribute__((visibility("hidden"))) cudaError_t __wrap_weft_##name parameters {     \
    return supervise(stream, [&] { return __real_weft_##name arguments; });                        \
  }

// clang-format off
WEFT_SUPERVISE(cudaLaunchKernel,
  (const void *kernel, dim3 grid, dim3 block, void **arguments, size_t bytes, cudaStream_t stream),
  (kernel, grid, block, arguments, bytes, stream), stream)
WEFT_SUPERVISE(cudaLaunchCooperativeKernel,
  (const void *kernel, dim3 grid, dim3 block, void **arguments, size_t bytes, cudaStream_t stream),
  (kernel, grid, block, arguments, bytes, stream), stream)
WEFT_SUPERVISE(cudaLaunchKernelExC,
  (const cudaLaunchConfig_t *config, const void *kernel, void **arguments),
  (config, kernel, arguments), config ? config->stream : nullptr)
// clang-format on
