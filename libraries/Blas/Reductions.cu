//===- Reductions.cu - cuBLAS's operations that reduce a vector to a number ===//
//
// Terms are joined in `double`, in three steps of fixed shape, so a result is the same on every run
// and every back end. A partial result is a type with `+`, whose `{}` stands for no terms.
//
//===----------------------------------------------------------------------===//
#include "Vector.h"

#include "cuda_bf16.h"
#include "cuda_fp16.h"

using namespace weft::blas;

namespace {

/// Cuts `count` terms into `slices` interleaved slices, and stores the sum of each.
template <typename Partial, typename Term>
cublasStatus_t sumSlices(cublasHandle_t handle, int slices, Partial *sums, int count, Term term) {
  return forEach(handle, slices, [=] __device__(int slice) {
    Partial sum = {};
    for (long long index = slice; index < count; index += slices)
      sum = sum + term(index);
    sums[slice] = sum;
  });
}

/// The second step, which is one kernel for each type of partial result.
template <typename Partial>
cublasStatus_t sumAgain(cublasHandle_t handle, Partial *second, const Partial *first) {
  return sumSlices(handle, cublasContext::secondPartialSums, second,
                   cublasContext::firstPartialSums,
                   [=] __device__(long long index) { return first[index]; });
}

/// Stores the sum of the terms in `result`, to whose type it converts.
template <typename Partial, typename Result, typename Term>
cublasStatus_t sum(cublasHandle_t handle, Result *result, int count, Term term) {
  static_assert(sizeof(Partial) <= cublasContext::partialSumBytes);
  if (!result)
    return CUBLAS_STATUS_INVALID_VALUE;
  constexpr int firstCount = cublasContext::firstPartialSums,
                secondCount = cublasContext::secondPartialSums;
  if (!handle->summingStream)
    handle->summingStream = handle->stream;
  void *memory = handle->partialSums;
  if (handle->summingStream != handle->stream)
    if (cudaError_t error = cudaMallocAsync(&memory, cublasContext::allSumsBytes, handle->stream))
      return statusOf(error);
  Partial *first = static_cast<Partial *>(memory), *second = first + firstCount;
  bool toHost = handle->pointerMode == CUBLAS_POINTER_MODE_HOST;
  Result *total = toHost ? reinterpret_cast<Result *>(second + secondCount) : result;
  cublasStatus_t status = sumSlices(handle, firstCount, first, count, term);
  if (!status)
    status = sumAgain(handle, second, first);
  if (!status)
    status = forEach(handle, 1, [=] __device__(int) {
      Partial sum = {};
      for (int index = 0; index < secondCount; ++index)
        sum = sum + second[index];
      *total = Result(sum);
    });
  if (!status && toHost)
    status = statusOf(
        cudaMemcpyAsync(result, total, sizeof(Result), cudaMemcpyDeviceToHost, handle->stream));
  if (memory != handle->partialSums)
    cudaFreeAsync(memory, handle->stream);
  return !status && toHost ? statusOf(cudaStreamSynchronize(handle->stream)) : status;
}

template <typename T>
cublasStatus_t dot(cublasHandle_t handle, int n, const void *x, int incx, const void *y, int incy,
                   void *result) {
  Vector left(static_cast<const T *>(x), n, incx), right(static_cast<const T *>(y), n, incy);
  return sum<double>(handle, static_cast<T *>(result), n, [=] __device__(long long index) {
    return double(left[index]) * double(right[index]);
  });
}

template <typename T>
cublasStatus_t asum(cublasHandle_t handle, int n, const T *x, int incx, T *result) {
  return sum<double>(handle, result, incx > 0 ? n : 0,
                     [values = Vector(x, n, incx)] __device__(long long index) {
                       return fabs(double(values[index]));
                     });
}

/// Blue's method: numbers whose squares would overflow or vanish are scaled, and summed apart.
struct Squares {
  static constexpr double limit = 0x1p450, scale = 0x1p600;

  __device__ static Squares of(double value) {
    double size = fabs(value), up = size * scale, down = size / scale;
    if (size > limit)
      return {0, 0, down * down};
    return size < 1 / limit ? Squares{up * up, 0, 0} : Squares{0, size * size, 0};
  }
  __device__ Squares operator+(const Squares &other) const {
    return {small + other.small, medium + other.medium, large + other.large};
  }
  /// The root of the whole sum.
  __device__ operator double() const {
    if (large != 0)
      return sqrt(large + medium / scale / scale) * scale;
    return medium != 0 ? sqrt(medium + small / scale / scale) : sqrt(small) / scale;
  }

  double small, medium, large;
};

template <typename T>
cublasStatus_t nrm2(cublasHandle_t handle, int n, const T *x, int incx, T *result) {
  return sum<Squares>(handle, result, incx > 0 ? n : 0,
                      [values = Vector(x, n, incx)] __device__(long long index) {
                        return Squares::of(values[index]);
                      });
}

/// The first element with the largest key.
struct Leader {
  __device__ Leader operator+(const Leader &other) const {
    bool stays = !other.number || key > other.key || (key == other.key && number < other.number);
    return number && stays ? *this : other;
  }
  __device__ operator int() const { return number; }

  double key;
  /// From 1, as BLAS counts.
  int number;
};

/// `sign` is 1 for the largest magnitude, and -1 for the smallest.
template <typename T>
cublasStatus_t findExtreme(cublasHandle_t handle, double sign, int n, const T *x, int incx,
                           int *result) {
  return sum<Leader>(handle, result, incx > 0 ? n : 0,
                     [sign, values = Vector(x, n, incx)] __device__(long long index) {
                       return Leader{sign * fabs(double(values[index])), int(index) + 1};
                     });
}

} // namespace

#define WEFT_REDUCTIONS(letter, lowerLetter, T)                                                    \
  cublasStatus_t cublas##letter##dot(cublasHandle_t handle, int n, const T *x, int incx,           \
                                     const T *y, int incy, T *result) {                            \
    WEFT_CALL(dot<T>, n, x, incx, y, incy, result);                                                \
  }                                                                                                \
  cublasStatus_t cublas##letter##asum(cublasHandle_t handle, int n, const T *x, int incx,          \
                                      T *result) {                                                 \
    WEFT_CALL(asum, n, x, incx, result);                                                           \
  }                                                                                                \
  cublasStatus_t cublas##letter##nrm2(cublasHandle_t handle, int n, const T *x, int incx,          \
                                      T *result) {                                                 \
    WEFT_CALL(nrm2, n, x, incx, result);                                                           \
  }                                                                                                \
  cublasStatus_t cublasI##lowerLetter##amax(cublasHandle_t handle, int n, const T *x, int incx,    \
                                            int *result) {                                         \
    WEFT_CALL(findExtreme, 1, n, x, incx, result);                                                 \
  }                                                                                                \
  cublasStatus_t cublasI##lowerLetter##amin(cublasHandle_t handle, int n, const T *x, int incx,    \
                                            int *result) {                                         \
    WEFT_CALL(findExtreme, -1, n, x, incx, result);                                                \
  }
WEFT_REDUCTIONS(S, s, float)
WEFT_REDUCTIONS(D, d, double)

cublasStatus_t cublasDotEx(cublasHandle_t handle, int n, const void *x, cudaDataType typeX,
                           int incx, const void *y, cudaDataType typeY, int incy, void *result,
                           cudaDataType resultType, cudaDataType executionType) {
  auto *typed = typeX == CUDA_R_64F    ? dot<double>
                : typeX == CUDA_R_32F  ? dot<float>
                : typeX == CUDA_R_16F  ? dot<__half>
                : typeX == CUDA_R_16BF ? dot<__nv_bfloat16>
                                       : nullptr;
  if (!typed || typeY != typeX || resultType != typeX ||
      executionType != (typeX == CUDA_R_64F ? CUDA_R_64F : CUDA_R_32F))
    return CUBLAS_STATUS_NOT_SUPPORTED;
  WEFT_CALL(typed, n, x, incx, y, incy, result);
}
