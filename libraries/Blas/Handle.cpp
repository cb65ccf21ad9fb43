//===- Handle.cpp - cuBLAS's handles, statuses and copies -----------------===//
#include "Handle.h"

#include <algorithm>
#include <iterator>

namespace {

struct StatusText {
  cublasStatus_t status;
  const char *name, *message;
};

#define WEFT_STATUS(name, message) {CUBLAS_STATUS_##name, "CUBLAS_STATUS_" #name, message}
constexpr StatusText statusTexts[] = {
    WEFT_STATUS(SUCCESS, "success"),
    WEFT_STATUS(NOT_INITIALIZED, "the handle is not initialized"),
    WEFT_STATUS(ALLOC_FAILED, "out of memory"),
    WEFT_STATUS(INVALID_VALUE, "invalid argument"),
    WEFT_STATUS(ARCH_MISMATCH, "the device lacks a feature"),
    WEFT_STATUS(MAPPING_ERROR, "a copy to or from the device failed"),
    WEFT_STATUS(EXECUTION_FAILED, "a kernel could not be run"),
    WEFT_STATUS(INTERNAL_ERROR, "internal error"),
    WEFT_STATUS(NOT_SUPPORTED, "not supported"),
    WEFT_STATUS(LICENSE_ERROR, "license error")};
#undef WEFT_STATUS

StatusText describe(cublasStatus_t status) {
  const auto *found = std::ranges::find(statusTexts, status, &StatusText::status);
  return found == std::end(statusTexts) ? StatusText{status, "<unknown>", "<unknown>"} : *found;
}

template <typename T>
cublasStatus_t set(cublasHandle_t handle, T cublasContext::*field, T value) {
  if (!handle)
    return CUBLAS_STATUS_NOT_INITIALIZED;
  handle->*field = value;
  return CUBLAS_STATUS_SUCCESS;
}

template <typename T>
cublasStatus_t get(cublasHandle_t handle, T cublasContext::*field, T *value) {
  if (!handle)
    return CUBLAS_STATUS_NOT_INITIALIZED;
  if (!value)
    return CUBLAS_STATUS_INVALID_VALUE;
  *value = handle->*field;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t copyMatrix(int rows, int columns, int elementBytes, const void *from,
                          int fromLeading, void *to, int toLeading) {
  if (rows < 0 || columns < 0 || elementBytes <= 0 || fromLeading <= 0 || toLeading <= 0)
    return CUBLAS_STATUS_INVALID_VALUE;
  size_t bytes = elementBytes;
  bool contiguous = fromLeading == rows && toLeading == rows;
  cudaError_t error = contiguous ? cudaMemcpy(to, from, bytes * rows * columns, cudaMemcpyDefault)
                                 : cudaMemcpy2D(to, bytes * toLeading, from, bytes * fromLeading,
                                                bytes * rows, columns, cudaMemcpyDefault);
  return error == cudaSuccess ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_MAPPING_ERROR;
}

} // namespace

const char *cublasGetStatusName(cublasStatus_t status) { return describe(status).name; }
const char *cublasGetStatusString(cublasStatus_t status) { return describe(status).message; }

cublasStatus_t cublasCreate(cublasHandle_t *handle) {
  if (!handle)
    return CUBLAS_STATUS_INVALID_VALUE;
  cublasContext context;
  if (cudaError_t error = cudaMalloc(&context.partialSums, cublasContext::allSumsBytes))
    return error == cudaErrorMemoryAllocation ? CUBLAS_STATUS_ALLOC_FAILED
                                              : CUBLAS_STATUS_NOT_INITIALIZED;
  *handle = new cublasContext(context);
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasDestroy(cublasHandle_t handle) {
  if (!handle)
    return CUBLAS_STATUS_NOT_INITIALIZED;
  cudaFree(handle->partialSums);
  delete handle;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasGetVersion(cublasHandle_t, int *version) {
  if (!version)
    return CUBLAS_STATUS_INVALID_VALUE;
  *version = CUBLAS_VERSION;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetStream(cublasHandle_t handle, cudaStream_t stream) {
  return set(handle, &cublasContext::stream, stream);
}
cublasStatus_t cublasGetStream(cublasHandle_t handle, cudaStream_t *stream) {
  return get(handle, &cublasContext::stream, stream);
}
cublasStatus_t cublasSetMathMode(cublasHandle_t handle, cublasMath_t mode) {
  return set(handle, &cublasContext::mathMode, mode);
}
cublasStatus_t cublasGetMathMode(cublasHandle_t handle, cublasMath_t *mode) {
  return get(handle, &cublasContext::mathMode, mode);
}
cublasStatus_t cublasSetPointerMode(cublasHandle_t handle, cublasPointerMode_t mode) {
  return set(handle, &cublasContext::pointerMode, mode);
}
cublasStatus_t cublasGetPointerMode(cublasHandle_t handle, cublasPointerMode_t *mode) {
  return get(handle, &cublasContext::pointerMode, mode);
}

// No call needs a workspace of the program's.
cublasStatus_t cublasSetWorkspace(cublasHandle_t handle, void *, size_t) {
  return handle ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_NOT_INITIALIZED;
}

cublasStatus_t cublasSetMatrix(int rows, int columns, int elementBytes, const void *from,
                               int fromLeading, void *to, int toLeading) {
  return copyMatrix(rows, columns, elementBytes, from, fromLeading, to, toLeading);
}
cublasStatus_t cublasGetMatrix(int rows, int columns, int elementBytes, const void *from,
                               int fromLeading, void *to, int toLeading) {
  return copyMatrix(rows, columns, elementBytes, from, fromLeading, to, toLeading);
}
cublasStatus_t cublasSetVector(int n, int elementBytes, const void *from, int fromStep, void *to,
                               int toStep) {
  return copyMatrix(1, n, elementBytes, from, fromStep, to, toStep);
}
cublasStatus_t cublasGetVector(int n, int elementBytes, const void *from, int fromStep, void *to,
                               int toStep) {
  return copyMatrix(1, n, elementBytes, from, fromStep, to, toStep);
}
