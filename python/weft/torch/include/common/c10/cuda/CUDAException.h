//===- CUDAException.h - Checks of calls to Weft's runtime ----------------===//
//
// PyTorch's own would ask NVIDIA's runtime about the error.
//
//===----------------------------------------------------------------------===//
#pragma once

#include <c10/cuda/CUDAMacros.h>
#include <c10/util/Exception.h>
#include <c10/util/irange.h>
#include <cuda.h>
#include <cuda_runtime.h>

// PyTorch's headers for events, allocators and random numbers mention these, which Weft lacks. The
// runtime refuses the flags, and an extension that calls the function fails to load, by its name.
constexpr unsigned cudaEventRecordExternal = 1, cudaEventWaitExternal = 1;
cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode *mode);

// Each of these also clears the thread's last error.
#define WEFT_ON_CUDA_ERROR(call, action)                                                           \
  do {                                                                                             \
    if (const cudaError_t weftError = (call); weftError != cudaSuccess) {                          \
      cudaGetLastError();                                                                          \
      action;                                                                                      \
    }                                                                                              \
  } while (0)
#define C10_CUDA_CHECK(call)                                                                       \
  WEFT_ON_CUDA_ERROR(call, TORCH_CHECK(false, "CUDA error: ", cudaGetErrorString(weftError)))
#define C10_CUDA_CHECK_WARN(call)                                                                  \
  WEFT_ON_CUDA_ERROR(call, TORCH_WARN("CUDA warning: ", cudaGetErrorString(weftError)))
#define C10_CUDA_IGNORE_ERROR(call) WEFT_ON_CUDA_ERROR(call, )
#define C10_CUDA_CLEAR_ERROR() C10_CUDA_IGNORE_ERROR(cudaGetLastError())
#define C10_CUDA_KERNEL_LAUNCH_CHECK() C10_CUDA_CHECK(cudaGetLastError())
#define C10_CUDA_ERROR_HANDLED(call) call
