//===- cuda_device_runtime_api.h - The runtime calls that kernels can make ===//
//
// CUDA lets a child grid wait until its parent has ended, and so it does here: a launch only joins
// a queue, which the runtime then works through in order, a child's own children first. That order
// respects whatever streams and events can express, so they stand for nothing. A launch that is not
// valid fails the host's launch.
//
//===----------------------------------------------------------------------===//
#ifndef __CUDA_DEVICE_RUNTIME_API_H__
#define __CUDA_DEVICE_RUNTIME_API_H__

#include "cuda_runtime.h"

#ifdef __CUDA__
#pragma clang system_header

__WEFT_DEVICE void cudaGraphSetConditional(cudaGraphConditionalHandle handle, unsigned value) {
  *(unsigned *)handle = value;
}

// A kernel starts only when the one before it has ended, so there is nothing to allow or wait for.
__WEFT_DEVICE void cudaTriggerProgrammaticLaunchCompletion() {}
__WEFT_DEVICE void cudaGridDependencySynchronize() {}

#ifdef __CUDACC_RDC__
extern "C" {

inline __device__ __weft_launch_queue_state __weft_launch_queue;

// Clang turns `<<<...>>>` in device code into calls of these two.

__WEFT_DEVICE void *cudaGetParameterBuffer(size_t /*alignment*/, size_t argumentBytes) {
  constexpr size_t unit = sizeof(__weft_queued_work);
  const unsigned long long bytes = unit + (argumentBytes + unit - 1) / unit * unit;
  const unsigned long long start =
      __atomic_fetch_add(&__weft_launch_queue.usedBytes, bytes, __ATOMIC_RELAXED);
  if (start + bytes > __weft_launch_queue.capacityBytes)
    return nullptr;
  auto *work = (__weft_queued_work *)(__weft_launch_queue.buffer + start);
  work->kind = __weft_queued_nothing;
  work->argumentBytes = argumentBytes;
  return work + 1;
}

__WEFT_DEVICE cudaError_t cudaLaunchDevice(void *kernel, void *arguments, dim3 grid, dim3 block,
                                           unsigned sharedBytes = 0,
                                           cudaStream_t stream = nullptr) {
  __weft_queued_work &work = ((__weft_queued_work *)arguments)[-1];
  work.kind = stream == cudaStreamTailLaunch ? __weft_queued_tail_launch : __weft_queued_launch;
  work.kernel = (const char *)kernel;
  work.grid[0] = grid.x, work.grid[1] = grid.y, work.grid[2] = grid.z;
  work.block[0] = block.x, work.block[1] = block.y, work.block[2] = block.z;
  work.sharedBytes = sharedBytes;
  return cudaSuccess;
}

#ifdef __CUDA_ARCH__
__WEFT_DEVICE cudaError_t __weft_queue_transfer(__weft_queued_kind kind,
                                                __weft_queued_transfer transfer) {
  void *arguments = cudaGetParameterBuffer(alignof(__weft_queued_transfer), sizeof transfer);
  if (!arguments)
    return cudaErrorLaunchPendingCountExceeded;
  *(__weft_queued_transfer *)arguments = transfer;
  ((__weft_queued_work *)arguments)[-1].kind = kind;
  return cudaSuccess;
}

__WEFT_HOST_DEVICE cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t bytes,
                                               cudaMemcpyKind, cudaStream_t) {
  return __weft_queue_transfer(__weft_queued_copy, {to, from, bytes, 0});
}
__WEFT_HOST_DEVICE cudaError_t cudaMemsetAsync(void *to, int value, size_t bytes, cudaStream_t) {
  return __weft_queue_transfer(__weft_queued_fill, {to, nullptr, bytes, value});
}

__WEFT_HOST_DEVICE cudaError_t cudaMalloc(void **pointer, size_t bytes) {
  *pointer = malloc(bytes);
  return *pointer ? cudaSuccess : cudaErrorMemoryAllocation;
}
__WEFT_HOST_DEVICE cudaError_t cudaFree(void *pointer) {
  free(pointer);
  return cudaSuccess;
}

__WEFT_HOST_DEVICE cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned) {
  *stream = nullptr;
  return cudaSuccess;
}
__WEFT_HOST_DEVICE cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned) {
  *event = nullptr;
  return cudaSuccess;
}
__WEFT_HOST_DEVICE cudaError_t cudaStreamDestroy(cudaStream_t) { return cudaSuccess; }
__WEFT_HOST_DEVICE cudaError_t cudaEventDestroy(cudaEvent_t) { return cudaSuccess; }
__WEFT_HOST_DEVICE cudaError_t cudaEventRecord(cudaEvent_t, cudaStream_t) { return cudaSuccess; }
__WEFT_HOST_DEVICE cudaError_t cudaStreamWaitEvent(cudaStream_t, cudaEvent_t, unsigned) {
  return cudaSuccess;
}

/// A full queue is the one failure of a launch that is known before its parent ends.
__WEFT_HOST_DEVICE cudaError_t cudaPeekAtLastError() {
  return __atomic_load_n(&__weft_launch_queue.usedBytes, __ATOMIC_RELAXED) >
                 __weft_launch_queue.capacityBytes
             ? cudaErrorLaunchPendingCountExceeded
             : cudaSuccess;
}
__WEFT_HOST_DEVICE cudaError_t cudaGetLastError() { return cudaPeekAtLastError(); }

/// Describing only these keeps the other texts out of every kernel.
constexpr bool __weft_arises_on_device(cudaError_t error) {
  return error == cudaSuccess || error == cudaErrorMemoryAllocation ||
         error == cudaErrorLaunchPendingCountExceeded;
}
__WEFT_HOST_DEVICE const char *cudaGetErrorName(cudaError_t error) {
#define WEFT_ERROR(name, value, message) __WEFT_DESCRIBE(name, #name)
#define __WEFT_DESCRIBE(name, text)                                                                \
  if (__weft_arises_on_device(name) && error == name)                                              \
    return text;
#include "weft/errors.def"
  return "unrecognized error code";
}
__WEFT_HOST_DEVICE const char *cudaGetErrorString(cudaError_t error) {
#define WEFT_ERROR(name, value, message) __WEFT_DESCRIBE(name, message)
#include "weft/errors.def"
#undef __WEFT_DESCRIBE
  return "unrecognized error code";
}
#endif
}
#endif
#endif
#endif
