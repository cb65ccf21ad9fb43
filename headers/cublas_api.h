/*===- cublas_api.h - The part of cuBLAS that Weft has --------------------===*
 *
 * Matrices are column-major. Only what is implemented is declared.
 *
 *===----------------------------------------------------------------------===*/
#ifndef CUBLAS_API_H_
#define CUBLAS_API_H_

#include "cuComplex.h"
#include "driver_types.h"
#include "library_types.h"
#include "weft/linkage.h"

#ifdef __cplusplus
extern "C++" {
#include "cuda_bf16.h"
#include "cuda_fp16.h"
}
#endif

#define CUBLAS_VER_MAJOR 12
#define CUBLAS_VER_MINOR 8
#define CUBLAS_VER_PATCH 0
#define CUBLAS_VERSION 120800

typedef enum {
  CUBLAS_STATUS_SUCCESS = 0,
  CUBLAS_STATUS_NOT_INITIALIZED = 1,
  CUBLAS_STATUS_ALLOC_FAILED = 3,
  CUBLAS_STATUS_INVALID_VALUE = 7,
  CUBLAS_STATUS_ARCH_MISMATCH = 8,
  CUBLAS_STATUS_MAPPING_ERROR = 11,
  CUBLAS_STATUS_EXECUTION_FAILED = 13,
  CUBLAS_STATUS_INTERNAL_ERROR = 14,
  CUBLAS_STATUS_NOT_SUPPORTED = 15,
  CUBLAS_STATUS_LICENSE_ERROR = 16
} cublasStatus_t;

typedef enum { CUBLAS_OP_N = 0, CUBLAS_OP_T = 1, CUBLAS_OP_C = 2 } cublasOperation_t;

typedef enum { CUBLAS_POINTER_MODE_HOST = 0, CUBLAS_POINTER_MODE_DEVICE = 1 } cublasPointerMode_t;

/* These, and the `FAST` compute types, allow less precision. Weft always gives the full precision.
 */
typedef enum {
  CUBLAS_DEFAULT_MATH = 0,
  CUBLAS_TENSOR_OP_MATH = 1,
  CUBLAS_PEDANTIC_MATH = 2,
  CUBLAS_TF32_TENSOR_OP_MATH = 3,
  CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION = 16
} cublasMath_t;

typedef enum {
  CUBLAS_COMPUTE_16F = 64,
  CUBLAS_COMPUTE_16F_PEDANTIC = 65,
  CUBLAS_COMPUTE_32F = 68,
  CUBLAS_COMPUTE_32F_PEDANTIC = 69,
  CUBLAS_COMPUTE_64F = 70,
  CUBLAS_COMPUTE_64F_PEDANTIC = 71,
  CUBLAS_COMPUTE_32F_FAST_16F = 74,
  CUBLAS_COMPUTE_32F_FAST_16BF = 75,
  CUBLAS_COMPUTE_32F_FAST_TF32 = 77
} cublasComputeType_t;

typedef enum {
  CUBLAS_GEMM_DFALT = -1,
  CUBLAS_GEMM_DEFAULT = -1,
  CUBLAS_GEMM_DFALT_TENSOR_OP = 99,
  CUBLAS_GEMM_DEFAULT_TENSOR_OP = 99
} cublasGemmAlgo_t;

typedef cudaDataType cublasDataType_t;
typedef struct cublasContext *cublasHandle_t;

#define __WEFT_BLAS(name, ...) __WEFT_FUNCTION(cublasStatus_t, name, __VA_ARGS__)

__WEFT_FUNCTION(const char *, cublasGetStatusName, cublasStatus_t status);
__WEFT_FUNCTION(const char *, cublasGetStatusString, cublasStatus_t status);

__WEFT_BLAS(cublasCreate, cublasHandle_t *handle);
__WEFT_BLAS(cublasDestroy, cublasHandle_t handle);
__WEFT_BLAS(cublasGetVersion, cublasHandle_t handle, int *version);
__WEFT_BLAS(cublasSetStream, cublasHandle_t handle, cudaStream_t stream);
__WEFT_BLAS(cublasGetStream, cublasHandle_t handle, cudaStream_t *stream);
__WEFT_BLAS(cublasSetMathMode, cublasHandle_t handle, cublasMath_t mode);
__WEFT_BLAS(cublasGetMathMode, cublasHandle_t handle, cublasMath_t *mode);
__WEFT_BLAS(cublasSetPointerMode, cublasHandle_t handle, cublasPointerMode_t mode);
__WEFT_BLAS(cublasGetPointerMode, cublasHandle_t handle, cublasPointerMode_t *mode);
__WEFT_BLAS(cublasSetWorkspace, cublasHandle_t handle, void *workspace, size_t bytes);

__WEFT_BLAS(cublasSetVector, int n, int elementBytes, const void *from, int fromStep, void *to,
            int toStep);
__WEFT_BLAS(cublasGetVector, int n, int elementBytes, const void *from, int fromStep, void *to,
            int toStep);
__WEFT_BLAS(cublasSetMatrix, int rows, int columns, int elementBytes, const void *from,
            int fromLeading, void *to, int toLeading);
__WEFT_BLAS(cublasGetMatrix, int rows, int columns, int elementBytes, const void *from,
            int fromLeading, void *to, int toLeading);

#define __WEFT_BLAS_VECTORS(letter, lowerLetter, T)                                                \
  __WEFT_BLAS(cublas##letter##axpy, cublasHandle_t handle, int n, const T *alpha, const T *x,      \
              int incx, T *y, int incy);                                                           \
  __WEFT_BLAS(cublas##letter##scal, cublasHandle_t handle, int n, const T *alpha, T *x, int incx); \
  __WEFT_BLAS(cublas##letter##copy, cublasHandle_t handle, int n, const T *x, int incx, T *y,      \
              int incy);                                                                           \
  __WEFT_BLAS(cublas##letter##dot, cublasHandle_t handle, int n, const T *x, int incx, const T *y, \
              int incy, T *result);                                                                \
  __WEFT_BLAS(cublas##letter##asum, cublasHandle_t handle, int n, const T *x, int incx,            \
              T *result);                                                                          \
  __WEFT_BLAS(cublas##letter##nrm2, cublasHandle_t handle, int n, const T *x, int incx,            \
              T *result);                                                                          \
  __WEFT_BLAS(cublasI##lowerLetter##amax, cublasHandle_t handle, int n, const T *x, int incx,      \
              int *result);                                                                        \
  __WEFT_BLAS(cublasI##lowerLetter##amin, cublasHandle_t handle, int n, const T *x, int incx,      \
              int *result);                                                                        \
  __WEFT_BLAS(cublas##letter##swap, cublasHandle_t handle, int n, T *x, int incx, T *y, int incy); \
  __WEFT_BLAS(cublas##letter##ger, cublasHandle_t handle, int m, int n, const T *alpha,            \
              const T *x, int incx, const T *y, int incy, T *a, int lda);                          \
  __WEFT_BLAS(cublas##letter##geam, cublasHandle_t handle, cublasOperation_t opA,                  \
              cublasOperation_t opB, int m, int n, const T *alpha, const T *a, int lda,            \
              const T *beta, const T *b, int ldb, T *c, int ldc);                                  \
  __WEFT_BLAS(cublas##letter##gemv, cublasHandle_t handle, cublasOperation_t operation, int m,     \
              int n, const T *alpha, const T *a, int lda, const T *x, int incx, const T *beta,     \
              T *y, int incy)
__WEFT_BLAS_VECTORS(S, s, float);
__WEFT_BLAS_VECTORS(D, d, double);
#undef __WEFT_BLAS_VECTORS
__WEFT_BLAS(cublasDotEx, cublasHandle_t handle, int n, const void *x, cudaDataType typeX, int incx,
            const void *y, cudaDataType typeY, int incy, void *result, cudaDataType resultType,
            cudaDataType executionType);

#define __WEFT_BLAS_PRODUCTS(letter, T)                                                            \
  __WEFT_BLAS(cublas##letter##gemm, cublasHandle_t handle, cublasOperation_t opA,                  \
              cublasOperation_t opB, int m, int n, int k, const T *alpha, const T *a, int lda,     \
              const T *b, int ldb, const T *beta, T *c, int ldc);                                  \
  __WEFT_BLAS(cublas##letter##gemmBatched, cublasHandle_t handle, cublasOperation_t opA,           \
              cublasOperation_t opB, int m, int n, int k, const T *alpha, const T *const a[],      \
              int lda, const T *const b[], int ldb, const T *beta, T *const c[], int ldc,          \
              int batchCount);                                                                     \
  __WEFT_BLAS(cublas##letter##gemmStridedBatched, cublasHandle_t handle, cublasOperation_t opA,    \
              cublasOperation_t opB, int m, int n, int k, const T *alpha, const T *a, int lda,     \
              long long strideA, const T *b, int ldb, long long strideB, const T *beta, T *c,      \
              int ldc, long long strideC, int batchCount)
__WEFT_BLAS_PRODUCTS(S, float);
__WEFT_BLAS_PRODUCTS(D, double);
#ifdef __cplusplus
__WEFT_BLAS_PRODUCTS(H, __half);
#endif
#undef __WEFT_BLAS_PRODUCTS
__WEFT_BLAS(cublasSgemmEx, cublasHandle_t handle, cublasOperation_t opA, cublasOperation_t opB,
            int m, int n, int k, const float *alpha, const void *a, cudaDataType typeA, int lda,
            const void *b, cudaDataType typeB, int ldb, const float *beta, void *c,
            cudaDataType typeC, int ldc);

/* Older programs give a `cudaDataType` for the compute type, which these take too. */
__WEFT_BLAS(cublasGemmEx, cublasHandle_t handle, cublasOperation_t opA, cublasOperation_t opB,
            int m, int n, int k, const void *alpha, const void *a, cudaDataType typeA, int lda,
            const void *b, cudaDataType typeB, int ldb, const void *beta, void *c,
            cudaDataType typeC, int ldc, int computeType, cublasGemmAlgo_t algorithm);
__WEFT_BLAS(cublasGemmBatchedEx, cublasHandle_t handle, cublasOperation_t opA,
            cublasOperation_t opB, int m, int n, int k, const void *alpha, const void *const a[],
            cudaDataType typeA, int lda, const void *const b[], cudaDataType typeB, int ldb,
            const void *beta, void *const c[], cudaDataType typeC, int ldc, int batchCount,
            int computeType, cublasGemmAlgo_t algorithm);
__WEFT_BLAS(cublasGemmStridedBatchedEx, cublasHandle_t handle, cublasOperation_t opA,
            cublasOperation_t opB, int m, int n, int k, const void *alpha, const void *a,
            cudaDataType typeA, int lda, long long strideA, const void *b, cudaDataType typeB,
            int ldb, long long strideB, const void *beta, void *c, cudaDataType typeC, int ldc,
            long long strideC, int batchCount, int computeType, cublasGemmAlgo_t algorithm);

#endif
