//===- CUDAContextLight.h - Device properties and cuBLAS, from Weft -------===//
//
// PyTorch's own versions of these return NVIDIA's handles, and a `cudaDeviceProp` of another CUDA
// release. The inline namespace keeps the two sets of symbols apart. Weft has no cuSPARSE or
// cuSOLVER, so their handles are not declared.
//
//===----------------------------------------------------------------------===//
#pragma once

#include <ATen/cuda/Exceptions.h>
#include <c10/core/Allocator.h>
#include <c10/cuda/CUDAFunctions.h>
#include <c10/cuda/CUDAStream.h>
#include <cublasLt.h>
#include <cublas_v2.h>

#include <map>
#include <vector>

// <ATen/cuda/CUDABlas.h> mentions these, which Weft's cuBLAS has no use for.
enum cublasDiagType_t : int;
enum cublasFillMode_t : int;
enum cublasSideMode_t : int;

namespace at::cuda {
inline namespace from_weft {

inline int64_t getNumGPUs() { return c10::cuda::device_count(); }
inline bool is_available() { return getNumGPUs() > 0; }

inline cudaDeviceProp *getDeviceProperties(c10::DeviceIndex device) {
  static std::vector<cudaDeviceProp> all = [] {
    std::vector<cudaDeviceProp> properties(getNumGPUs());
    for (size_t index = 0; index < properties.size(); ++index)
      C10_CUDA_CHECK(cudaGetDeviceProperties(&properties[index], static_cast<int>(index)));
    return properties;
  }();
  return &all.at(device < 0 ? c10::cuda::current_device() : device);
}
inline cudaDeviceProp *getCurrentDeviceProperties() { return getDeviceProperties(-1); }
inline int warp_size() { return getCurrentDeviceProperties()->warpSize; }

inline cublasHandle_t getCurrentCUDABlasHandle() {
  thread_local std::map<int, cublasHandle_t> byDevice;
  cublasHandle_t &handle = byDevice[c10::cuda::current_device()];
  if (!handle)
    TORCH_CUDABLAS_CHECK(cublasCreate(&handle));
  TORCH_CUDABLAS_CHECK(cublasSetStream(handle, c10::cuda::getCurrentCUDAStream()));
  return handle;
}

} // namespace from_weft
} // namespace at::cuda
