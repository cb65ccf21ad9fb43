//===- Handle.h - What all of Weft's cuBLAS shares ------------------------===//
#pragma once

#include "cublas_v2.h"
#include "cuda_runtime.h"

// NOLINTNEXTLINE(readability-identifier-naming): cuBLAS names this type.
#include <optional>

struct cublasContext {
  /// A long sum is first cut into this many partial sums, and those into that many.
  static constexpr int firstPartialSums = 16384, secondPartialSums = 128;
  static constexpr size_t partialSumBytes = 24;
  static constexpr size_t allSumsBytes =
      (firstPartialSums + secondPartialSums + 1) * partialSumBytes;

  cudaStream_t stream = nullptr;
  cublasMath_t mathMode = CUBLAS_DEFAULT_MATH;
  cublasPointerMode_t pointerMode = CUBLAS_POINTER_MODE_HOST;
  /// Device memory for both sets of partial sums, and then the result.
  void *partialSums = nullptr;
  /// The stream of the first sum, which alone uses that memory.
  std::optional<cudaStream_t> summingStream;
};

namespace weft::blas {

/// A grid is short along y and z, so one launch takes at most this many columns and matrices.
constexpr long long maxColumns = 1 << 19, maxBatches = 32768;

/// An `alpha` or `beta`, which the program keeps on the host or on the device.
template <typename T>
struct Scalar {
  Scalar(const T *source, cublasPointerMode_t mode) {
    if (mode == CUBLAS_POINTER_MODE_DEVICE)
      onDevice = source;
    else
      value = *source;
  }
  explicit Scalar(T value) : value(value) {}

  __device__ T get() const { return onDevice ? *onDevice : value; }

  T value = 0;
  const T *onDevice = nullptr;
};

inline cublasStatus_t statusOf(cudaError_t error) {
  return error == cudaSuccess ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_EXECUTION_FAILED;
}

inline bool isOperation(int operation) {
  return operation >= CUBLAS_OP_N && operation <= CUBLAS_OP_C;
}

} // namespace weft::blas
