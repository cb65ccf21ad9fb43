//===- Gemm.cpp - cuBLAS's matrix products --------------------------------===//
#include "Product.h"

#include <algorithm>
#include <array>
#include <optional>
#include <span>
#include <vector>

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

/// The distance in elements from each matrix to the next, if it is always the same.
std::optional<long long> findStride(std::span<char *const> matrices, cudaDataType type) {
  const long long elementBytes = type == CUDA_R_64F ? 8 : type == CUDA_R_32F ? 4 : 2;
  const long long strideBytes = matrices.size() > 1 ? matrices[1] - matrices[0] : 0;
  auto isUneven = [&](const char *first, const char *next) { return next - first != strideBytes; };
  if (strideBytes % elementBytes ||
      std::ranges::adjacent_find(matrices, isUneven) != matrices.end())
    return std::nullopt;
  return strideBytes / elementBytes;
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

// Matrices whose addresses the host knows can share the kernel that is tiled for strided batches.
cublasStatus_t cublasGemmBatchedEx(cublasHandle_t handle, cublasOperation_t opA,
                                   cublasOperation_t opB, int m, int n, int k, const void *alpha,
                                   const void *const a[], cudaDataType typeA, int lda,
                                   const void *const b[], cudaDataType typeB, int ldb,
                                   const void *beta, void *const c[], cudaDataType typeC, int ldc,
                                   int batchCount, int computeType, cublasGemmAlgo_t algorithm) {
  auto multiplyFrom = [&](std::array<char *, 3> first, std::array<long long, 3> strides,
                          int count) {
    return cublasGemmStridedBatchedEx(handle, opA, opB, m, n, k, alpha, first[0], typeA, lda,
                                      strides[0], first[1], typeB, ldb, strides[1], beta, first[2],
                                      typeC, ldc, strides[2], count, computeType, algorithm);
  };
  if (!handle || batchCount <= 0)
    return multiplyFrom({}, {}, batchCount);
  // The wait comes first, since it fails in a stream that is being captured.
  cudaError_t error = cudaStreamSynchronize(handle->stream);
  auto fetch = [&](const void *list) {
    std::vector<char *> matrices(batchCount);
    if (!error)
      error = cudaMemcpy(static_cast<void *>(matrices.data()), list, sizeof(char *) * batchCount,
                         cudaMemcpyDefault);
    return matrices;
  };
  const std::vector<char *> allA = fetch(a), allB = fetch(b), allC = fetch(c);
  if (error)
    return statusOf(error);

  auto strideA = findStride(allA, typeA), strideB = findStride(allB, typeB),
       strideC = findStride(allC, typeC);
  if (strideA && strideB && strideC)
    return multiplyFrom({allA[0], allB[0], allC[0]}, {*strideA, *strideB, *strideC}, batchCount);
  cublasStatus_t status = CUBLAS_STATUS_SUCCESS;
  for (int index = 0; index < batchCount && !status; ++index)
    status = multiplyFrom({allA[index], allB[index], allC[index]}, {}, 1);
  return status;
}

cublasStatus_t cublasSgemmEx(cublasHandle_t handle, cublasOperation_t opA, cublasOperation_t opB,
                             int m, int n, int k, const float *alpha, const void *a,
                             cudaDataType typeA, int lda, const void *b, cudaDataType typeB,
                             int ldb, const float *beta, void *c, cudaDataType typeC, int ldc) {
  return cublasGemmEx(handle, opA, opB, m, n, k, alpha, a, typeA, lda, b, typeB, ldb, beta, c,
                      typeC, ldc, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT);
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
  cublasStatus_t cublas##letter##gemmBatched(                                                      \
      cublasHandle_t handle, cublasOperation_t opA, cublasOperation_t opB, int m, int n, int k,    \
      const T *alpha, const T *const a[], int lda, const T *const b[], int ldb, const T *beta,     \
      const std::add_pointer_t<T> c[], int ldc, int batchCount) {                                  \
    return cublasGemmBatchedEx(                                                                    \
        handle, opA, opB, m, n, k, alpha, reinterpret_cast<const void *const *>(a), type, lda,     \
        reinterpret_cast<const void *const *>(b), type, ldb, beta,                                 \
        reinterpret_cast<void *const *>(c), type, ldc, batchCount, type, CUBLAS_GEMM_DEFAULT);     \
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
