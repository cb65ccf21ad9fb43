//===- Matrices.cu - cuBLAS's operations that pass over a matrix once -----===//
#include "Vector.h"

#include <algorithm>

using namespace weft;
using namespace weft::blas;

namespace {

template <typename Body>
__global__ void forEachPlace(int rows, int columns, long long firstColumn, Body body) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  int column = blockIdx.y * blockDim.y + threadIdx.y;
  if (row < rows && column < columns)
    body(row, firstColumn + column);
}

template <typename Body>
cublasStatus_t forEachCell(cublasHandle_t handle, int rows, int columns, Body body) {
  cudaError_t error = cudaSuccess;
  for (long long first = 0; rows && first < columns && !error; first += maxColumns) {
    int count = std::min(maxColumns, columns - first);
    error = launchOver(dim3(rows, count), dim3(16, 16), handle->stream, forEachPlace<Body>, rows,
                       count, first, body);
  }
  return statusOf(error);
}

/// A matrix as it is or transposed, times a factor.
template <typename T>
struct Term {
  Term(Scalar<T> factor, const T *data, int leading, cublasOperation_t operation)
      : factor(factor), data(data), rowStep(operation == CUBLAS_OP_N ? 1 : leading),
        columnStep(operation == CUBLAS_OP_N ? leading : 1) {}

  /// With a zero factor the matrix need not exist.
  __device__ T operator()(long long row, long long column) const {
    return factor.get() == 0 ? 0 : factor.get() * data[row * rowStep + column * columnStep];
  }

  Scalar<T> factor;
  const T *data;
  int rowStep, columnStep;
};

template <typename T>
cublasStatus_t geam(cublasHandle_t handle, cublasOperation_t opA, cublasOperation_t opB, int m,
                    int n, const T *alpha, const T *a, int lda, const T *beta, const T *b, int ldb,
                    T *c, int ldc) {
  // The result may replace an operand only if each element stays in its place.
  auto fits = [&](cublasOperation_t operation, const T *data, int leading) {
    return isOperation(operation) && leading >= std::max(operation == CUBLAS_OP_N ? m : n, 1) &&
           (!data || data != c || (operation == CUBLAS_OP_N && leading == ldc));
  };
  if (m < 0 || n < 0 || !alpha || !beta || !fits(opA, a, lda) || !fits(opB, b, ldb) ||
      !fits(CUBLAS_OP_N, c, ldc))
    return CUBLAS_STATUS_INVALID_VALUE;
  Term<T> first({alpha, handle->pointerMode}, a, lda, opA);
  Term<T> second({beta, handle->pointerMode}, b, ldb, opB);
  return forEachCell(handle, m, n, [=] __device__(int row, long long column) {
    c[column * ldc + row] = first(row, column) + second(row, column);
  });
}

template <typename T>
cublasStatus_t ger(cublasHandle_t handle, int m, int n, const T *alpha, const T *x, int incx,
                   const T *y, int incy, T *a, int lda) {
  if (m < 0 || n < 0 || !alpha || !incx || !incy || lda < std::max(m, 1))
    return CUBLAS_STATUS_INVALID_VALUE;
  Scalar factor(alpha, handle->pointerMode);
  Vector left(x, m, incx), right(y, n, incy);
  return forEachCell(handle, m, n, [=] __device__(int row, long long column) {
    if (factor.get() != 0)
      a[column * lda + row] += factor.get() * right[column] * left[row];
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

#define WEFT_MATRIX_FUNCTIONS(letter, T)                                                           \
  cublasStatus_t cublas##letter##geam(                                                             \
      cublasHandle_t handle, cublasOperation_t opA, cublasOperation_t opB, int m, int n,           \
      const T *alpha, const T *a, int lda, const T *beta, const T *b, int ldb, T *c, int ldc) {    \
    WEFT_CALL(geam, opA, opB, m, n, alpha, a, lda, beta, b, ldb, c, ldc);                          \
  }                                                                                                \
  cublasStatus_t cublas##letter##ger(cublasHandle_t handle, int m, int n, const T *alpha,          \
                                     const T *x, int incx, const T *y, int incy, T *a, int lda) {  \
    WEFT_CALL(ger, m, n, alpha, x, incx, y, incy, a, lda);                                         \
  }                                                                                                \
  cublasStatus_t cublas##letter##gemv(cublasHandle_t handle, cublasOperation_t operation, int m,   \
                                      int n, const T *alpha, const T *a, int lda, const T *x,      \
                                      int incx, const T *beta, T *y, int incy) {                   \
    WEFT_CALL(gemv, operation, m, n, alpha, a, lda, x, incx, beta, y, incy);                       \
  }
WEFT_MATRIX_FUNCTIONS(S, float)
WEFT_MATRIX_FUNCTIONS(D, double)
