// Checks and times cuBLAS on a row-major C = A * B, with float sums and no TF32.
#pragma once
#include "../../bench.h"

#include <cublas_v2.h>

template <class T>
int reportProduct(const Benchmark &bench, cudaDataType type, int m, int n, int k, double relative) {
  Input<T> a(m * k, 1), b(k * n, 2);
  Buffer<float> c(m * n);
  cublasHandle_t handle;
  EXPECT(cublasCreate(&handle) == CUBLAS_STATUS_SUCCESS);

  // cuBLAS is column-major, so it computes the transpose of C as B' * A'.
  const float one = 1, zero = 0;
  auto launch = [&] {
    EXPECT(cublasGemmEx(handle, CUBLAS_OP_N, CUBLAS_OP_N, n, m, k, &one, b.get(), type, n, a.get(),
                        type, k, &zero, c.get(), CUDA_R_32F, n, CUBLAS_COMPUTE_32F,
                        CUBLAS_GEMM_DEFAULT) == CUBLAS_STATUS_SUCCESS);
  };
  auto expected = [&](size_t index) {
    size_t row = index / n, column = index % n;
    double sum = 0;
    for (int i = 0; i < k; ++i)
      sum += a[row * k + i] * b[i * n + column];
    return sum;
  };

  launch();
  bench.check("c", c, expected, relative, sumTolerance(k));
  return bench.reportFlops(2.0 * m * n * k, launch);
}
