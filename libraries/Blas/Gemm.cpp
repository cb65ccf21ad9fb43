//===- Gemm.cpp - cuBLAS's matrix products --------------------------------===//
#include "Product.h"

#include <optional>

using namespace weft::blas;

namespace {

/// The type of `alpha` and `beta`, for a `cublasComputeType_t` or a `cudaDataType`.
std::optional<cudaDataType> scaleTypeFor(int computeType) {
  switch (computeType) {
  case CUDA_R_16F:
  case CUBLAS_COMPUTE_16F:
  case CUBLAS_COMPUTE_16F_PEDANTIC:
    return CUDA_R_16F;
  case CUDA_R_32F:
  case CUBLAS_COMPUTE_32F:
  case CUBLAS_COMPUTE_32F_PEDANTIC:
  case CUBLAS_COMPUTE_32F_FAST_16F:
  case CUBLAS_COMPUTE_32F_FAST_16BF:
  case CUBLAS_COMPUTE_32F_FAST_TF32:
    return CUDA_R_32F;
  case CUDA_R_64F:
  case CUBLAS_COMPUTE_64F:
  case CUBLAS_COMPUTE_64F_PEDANTIC:
    return CUDA_R_64F;
  default:
    return std::nullopt;
  }
}

} // namespace

cublasStatus_t cublasGemmStridedBatchedEx(
    cublasHandle_t handle, cublasOperation_t opA, cublasOperation_t opB, int m, int n, int k,
    const void *alpha, const void *a, cudaDataType typeA, int lda, long long strideA, const void *b,
    cudaDataType typeB, int ldb, long long strideB, const void *beta, void *c, cudaDataType typeC,
    int ldc, long long strideC, int batchCount, int computeType, cublasGemmAlgo_t) {
  if (!handle)
    return CUBLAS_STATUS_NOT_INITIALIZED;
  std::optional<cudaDataType> scaleType = scaleTypeFor(computeType);
  if (!scaleType)
    return CUBLAS_STATUS_NOT_SUPPORTED;
  Matrices result = {c, typeC, ldc, strideC};
  return multiply({.m = m,
                   .n = n,
                   .k = k,
                   .batchCount = batchCount,
                   .opA = opA,
                   .opB = opB,
                   .a = {a, typeA, lda, strideA},
                   .b = {b, typeB, ldb, strideB},
                   .c = result,
                   .d = result,
                   .alpha = alpha,
                   .beta = beta,
                   .scaleType = *scaleType,
                   .pointerMode = handle->pointerMode,
                   .geluInput = {}},
                  handle->stream);
}

cublasStatus_t cublasGemmEx(cublasHandle_t handle, cublasOperation_t opA, cublasOperation_t opB,
                            int m, int n, int k, const void *alpha, const void *a,
                            cudaDataType typeA, int lda, const void *b, cudaDataType typeB, int ldb,
                            const void *beta, void *c, cudaDataType typeC, int ldc, int computeType,
                            cublasGemmAlgo_t algorithm) {
  return cublasGemmStridedBatchedEx(handle, opA, opB, m, n, k, alpha, a, typeA, lda, 0, b, typeB,
                                    ldb, 0, beta, c, typeC, ldc, 0, 1, computeType, algorithm);
}

#define WEFT_TYPED_PRODUCTS(letter, T, type)                                                       \
  cublasStatus_t cublas##letter##gemmStridedBatched(                                               \
      cublasHandle_t handle, cublasOperation_t opA, cublasOperation_t opB, int m, int n, int k,    \
      const T *alpha, const T *a, int lda, long long strideA, const T *b, int ldb,                 \
      long long strideB, const T *beta, std::add_pointer_t<T> c, int ldc, long long strideC,       \
      int batchCount) {                                                                            \
    return cublasGemmStridedBatchedEx(handle, opA, opB, m, n, k, alpha, a, type, lda, strideA, b,  \
                                      type, ldb, strideB, beta, c, type, ldc, strideC, batchCount, \
                                      type, CUBLAS_GEMM_DEFAULT);                                  \
  }                                                                                                \
  cublasStatus_t cublas##letter##gemm(cublasHandle_t handle, cublasOperation_t opA,                \
                                      cublasOperation_t opB, int m, int n, int k, const T *alpha,  \
                                      const T *a, int lda, const T *b, int ldb, const T *beta,     \
                                      std::add_pointer_t<T> c, int ldc) {                          \
    return cublas##letter##gemmStridedBatched(handle, opA, opB, m, n, k, alpha, a, lda, 0, b, ldb, \
                                              0, beta, c, ldc, 0, 1);                              \
  }
WEFT_TYPED_PRODUCTS(S, float, CUDA_R_32F)
WEFT_TYPED_PRODUCTS(D, double, CUDA_R_64F)
WEFT_TYPED_PRODUCTS(H, __half, CUDA_R_16F)
