//===- Vectors.cu - cuBLAS's operations on vectors ------------------------===//
//
// Sums over a whole vector are made in `double`, in three steps of fixed shape, so they come out
// the same on every run and every back end.
//
//===----------------------------------------------------------------------===//
#include "Handle.h"

#include "../Launch.h"

#include <algorithm>

using namespace weft;
using namespace weft::blas;

namespace {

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

/// Cuts `count` terms into `slices` interleaved slices, and stores the sum of each.
template <typename Term>
cublasStatus_t sumSlices(cublasHandle_t handle, int slices, double *sums, int count, Term term) {
  return forEach(handle, slices, [=] __device__(int slice) {
    double sum = 0;
    for (long long index = slice; index < count; index += slices)
      sum += term(index);
    sums[slice] = sum;
  });
}

template <typename T, typename Term>
cublasStatus_t sum(cublasHandle_t handle, T *result, int count, Term term, bool takeRoot = false) {
  if (!result)
    return CUBLAS_STATUS_INVALID_VALUE;
  constexpr int firstCount = cublasContext::firstPartialSums,
                secondCount = cublasContext::secondPartialSums;
  double *first = handle->partialSums, *second = first + firstCount;
  bool toHost = handle->pointerMode == CUBLAS_POINTER_MODE_HOST;
  T *total = toHost ? reinterpret_cast<T *>(second + secondCount) : result;
  cublasStatus_t status = sumSlices(handle, firstCount, first, count, term);
  if (!status)
    status = sumSlices(handle, secondCount, second, firstCount,
                       [=] __device__(long long index) { return first[index]; });
  if (!status)
    status = forEach(handle, 1, [=] __device__(int) {
      double sum = 0;
      for (int index = 0; index < secondCount; ++index)
        sum += second[index];
      *total = T(takeRoot ? sqrt(sum) : sum);
    });
  if (!status && toHost)
    status =
        statusOf(cudaMemcpyAsync(result, total, sizeof(T), cudaMemcpyDeviceToHost, handle->stream));
  return !status && toHost ? statusOf(cudaStreamSynchronize(handle->stream)) : status;
}

template <typename T>
cublasStatus_t axpy(cublasHandle_t handle, int n, const T *alpha, const T *x, int incx, T *y,
                    int incy) {
  if (!alpha)
    return CUBLAS_STATUS_INVALID_VALUE;
  return forEach(handle, n,
                 [factor = Scalar(alpha, handle->pointerMode), from = Vector(x, n, incx),
                  to = Vector(y, n, incy)] __device__(int index) {
                   if (factor.get() != 0)
                     to[index] += factor.get() * from[index];
                 });
}

template <typename T>
cublasStatus_t scal(cublasHandle_t handle, int n, const T *alpha, T *x, int incx) {
  if (!alpha)
    return CUBLAS_STATUS_INVALID_VALUE;
  return forEach(
      handle, incx > 0 ? n : 0,
      [factor = Scalar(alpha, handle->pointerMode),
       values = Vector(x, n, incx)] __device__(int index) { values[index] *= factor.get(); });
}

template <typename T>
cublasStatus_t copy(cublasHandle_t handle, int n, const T *x, int incx, T *y, int incy) {
  return forEach(handle, n,
                 [from = Vector(x, n, incx), to = Vector(y, n, incy)] __device__(int index) {
                   to[index] = from[index];
                 });
}

template <typename T>
cublasStatus_t dot(cublasHandle_t handle, int n, const T *x, int incx, const T *y, int incy,
                   T *result) {
  return sum(handle, result, n,
             [left = Vector(x, n, incx), right = Vector(y, n, incy)] __device__(long long index) {
               return double(left[index]) * right[index];
             });
}

template <typename T>
cublasStatus_t asum(cublasHandle_t handle, int n, const T *x, int incx, T *result) {
  return sum(handle, result, incx > 0 ? n : 0,
             [values = Vector(x, n, incx)] __device__(long long index) {
               return fabs(double(values[index]));
             });
}

template <typename T, bool Transposed>
cublasStatus_t multiplyVector(cublasHandle_t handle, int rows, int columns, Scalar<T> alpha,
                              const T *a, int lda, Vector<const T> x, Scalar<T> beta, Vector<T> y) {
  return forEach(handle, rows, [=] __device__(int row) {
    T sum = 0;
    for (int column = 0; column < columns; ++column)
      sum += a[Transposed ? 1LL * row * lda + column : 1LL * column * lda + row] * x[column];
    y[row] =
        (alpha.get() == 0 ? 0 : alpha.get() * sum) + (beta.get() == 0 ? 0 : beta.get() * y[row]);
  });
}

template <typename T>
cublasStatus_t gemv(cublasHandle_t handle, cublasOperation_t operation, int m, int n,
                    const T *alpha, const T *a, int lda, const T *x, int incx, const T *beta, T *y,
                    int incy) {
  if (!isOperation(operation) || m < 0 || n < 0 || lda < std::max(m, 1) || !incx || !incy ||
      !alpha || !beta)
    return CUBLAS_STATUS_INVALID_VALUE;
  if (m == 0 || n == 0)
    return CUBLAS_STATUS_SUCCESS;
  bool transposed = operation != CUBLAS_OP_N;
  int rows = transposed ? n : m, columns = transposed ? m : n;
  return (transposed ? multiplyVector<T, true>
                     : multiplyVector<T, false>)(handle, rows, columns,
                                                 {alpha, handle->pointerMode}, a, lda,
                                                 {x, columns, incx}, {beta, handle->pointerMode},
                                                 {y, rows, incy});
}

} // namespace

#define WEFT_CALL(function, ...)                                                                   \
  return handle ? function(handle, __VA_ARGS__) : CUBLAS_STATUS_NOT_INITIALIZED

#define WEFT_VECTOR_FUNCTIONS(letter, T)                                                           \
  cublasStatus_t cublas##letter##axpy(cublasHandle_t handle, int n, const T *alpha, const T *x,    \
                                      int incx, T *y, int incy) {                                  \
    WEFT_CALL(axpy, n, alpha, x, incx, y, incy);                                                   \
  }                                                                                                \
  cublasStatus_t cublas##letter##scal(cublasHandle_t handle, int n, const T *alpha, T *x,          \
                                      int incx) {                                                  \
    WEFT_CALL(scal, n, alpha, x, incx);                                                            \
  }                                                                                                \
  cublasStatus_t cublas##letter##copy(cublasHandle_t handle, int n, const T *x, int incx, T *y,    \
                                      int incy) {                                                  \
    WEFT_CALL(copy, n, x, incx, y, incy);                                                          \
  }                                                                                                \
  cublasStatus_t cublas##letter##dot(cublasHandle_t handle, int n, const T *x, int incx,           \
                                     const T *y, int incy, T *result) {                            \
    WEFT_CALL(dot, n, x, incx, y, incy, result);                                                   \
  }                                                                                                \
  cublasStatus_t cublas##letter##asum(cublasHandle_t handle, int n, const T *x, int incx,          \
                                      T *result) {                                                 \
    WEFT_CALL(asum, n, x, incx, result);                                                           \
  }                                                                                                \
  cublasStatus_t cublas##letter##gemv(cublasHandle_t handle, cublasOperation_t operation, int m,   \
                                      int n, const T *alpha, const T *a, int lda, const T *x,      \
                                      int incx, const T *beta, T *y, int incy) {                   \
    WEFT_CALL(gemv, operation, m, n, alpha, a, lda, x, incx, beta, y, incy);                       \
  }
WEFT_VECTOR_FUNCTIONS(S, float)
WEFT_VECTOR_FUNCTIONS(D, double)

// The square of a float cannot overflow a double, so no scaling is needed.
cublasStatus_t cublasSnrm2(cublasHandle_t handle, int n, const float *x, int incx, float *result) {
  auto square = [values = Vector(x, n, incx)] __device__(long long index) {
    return double(values[index]) * values[index];
  };
  WEFT_CALL(sum, result, incx > 0 ? n : 0, square, /*takeRoot=*/true);
}
