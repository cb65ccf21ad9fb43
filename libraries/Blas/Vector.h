//===- Vector.h - What the kernels on vectors share -----------------------===//
#pragma once

#include "Handle.h"

#include "../Launch.h"

namespace weft::blas {

constexpr int blockThreads = 256;

template <typename T>
struct Vector {
  /// With a negative step, BLAS starts at the far end.
  Vector(T *data, int length, int step)
      : first(step < 0 ? data + (1LL - length) * step : data), step(step) {}

  __device__ T &operator[](long long index) const { return first[index * step]; }

  T *first;
  int step;
};

template <typename Body>
__global__ void forEachIndex(int count, Body body) {
  int index = blockIdx.x * blockDim.x + threadIdx.x;
  if (index < count)
    body(index);
}

template <typename Body>
cublasStatus_t forEach(cublasHandle_t handle, int count, Body body) {
  if (count <= 0)
    return CUBLAS_STATUS_SUCCESS;
  return statusOf(launchOver(count, blockThreads, handle->stream, forEachIndex<Body>, count, body));
}

} // namespace weft::blas

/// The body of a public function whose `handle` may be null.
#define WEFT_CALL(function, ...)                                                                   \
  return handle ? function(handle, __VA_ARGS__) : CUBLAS_STATUS_NOT_INITIALIZED
