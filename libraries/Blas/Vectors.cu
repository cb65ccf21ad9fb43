//===- Vectors.cu - cuBLAS's operations on each element of a vector -------===//
#include "Vector.h"

using namespace weft::blas;

namespace {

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
cublasStatus_t exchange(cublasHandle_t handle, int n, T *x, int incx, T *y, int incy) {
  return forEach(handle, n,
                 [left = Vector(x, n, incx), right = Vector(y, n, incy)] __device__(int index) {
                   T kept = left[index];
                   left[index] = right[index];
                   right[index] = kept;
                 });
}

} // namespace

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
  cublasStatus_t cublas##letter##swap(cublasHandle_t handle, int n, T *x, int incx, T *y,          \
                                      int incy) {                                                  \
    WEFT_CALL(exchange, n, x, incx, y, incy);                                                      \
  }
WEFT_VECTOR_FUNCTIONS(S, float)
WEFT_VECTOR_FUNCTIONS(D, double)
