/*===- runtime_overloads.h - The CUDA runtime's C++ interface -------------===*
 *
 * Overloads that take typed pointers, variables and kernels, and that let code written for older
 * and newer CUDA releases build side by side. Each forwards to the C interface.
 *
 *===----------------------------------------------------------------------===*/
#pragma once

#include "../cuda_runtime_api.h"

/* Allocation */

template <class T>
__WEFT_BOTH_SIDES inline cudaError_t cudaMalloc(T **pointer, size_t bytes) {
  return ::cudaMalloc((void **)pointer, bytes);
}
template <class T>
inline cudaError_t cudaMallocPitch(T **pointer, size_t *pitch, size_t widthBytes, size_t height) {
  return ::cudaMallocPitch((void **)pointer, pitch, widthBytes, height);
}
template <class T>
inline cudaError_t cudaMallocManaged(T **pointer, size_t bytes,
                                     unsigned flags = cudaMemAttachGlobal) {
  return ::cudaMallocManaged((void **)pointer, bytes, flags);
}
template <class T>
inline cudaError_t cudaMallocAsync(T **pointer, size_t bytes, cudaStream_t stream) {
  return ::cudaMallocAsync((void **)pointer, bytes, stream);
}
template <class T>
inline cudaError_t cudaMallocFromPoolAsync(T **pointer, size_t bytes, cudaMemPool_t pool,
                                           cudaStream_t stream) {
  return ::cudaMallocFromPoolAsync((void **)pointer, bytes, pool, stream);
}
template <class T>
inline cudaError_t cudaMallocAsync(T **pointer, size_t bytes, cudaMemPool_t pool,
                                   cudaStream_t stream) {
  return ::cudaMallocFromPoolAsync((void **)pointer, bytes, pool, stream);
}
template <class T>
inline cudaError_t cudaMallocHost(T **pointer, size_t bytes, unsigned flags = 0) {
  return ::cudaHostAlloc((void **)pointer, bytes, flags);
}
template <class T>
inline cudaError_t cudaHostAlloc(T **pointer, size_t bytes, unsigned flags) {
  return ::cudaHostAlloc((void **)pointer, bytes, flags);
}
template <class T>
inline cudaError_t cudaHostGetDevicePointer(T **devicePointer, void *hostPointer, unsigned flags) {
  return ::cudaHostGetDevicePointer((void **)devicePointer, hostPointer, flags);
}

inline int __weft_device_at(cudaMemLocation location) {
  if (location.type == cudaMemLocationTypeHost)
    return cudaCpuDeviceId;
  return location.type == cudaMemLocationTypeDevice ? location.id : cudaInvalidDeviceId;
}
inline cudaError_t cudaMemAdvise(const void *pointer, size_t bytes, cudaMemoryAdvise advice,
                                 cudaMemLocation location) {
  return ::cudaMemAdvise(pointer, bytes, advice, __weft_device_at(location));
}
inline cudaError_t cudaMemPrefetchAsync(const void *pointer, size_t bytes, cudaMemLocation location,
                                        unsigned /*flags*/, cudaStream_t stream = 0) {
  return ::cudaMemPrefetchAsync(pointer, bytes, __weft_device_at(location), stream);
}

/* `__device__` and `__constant__` variables */

#define __WEFT_SYMBOL(symbol) ((const void *)__builtin_addressof(symbol))
template <class T>
inline cudaError_t cudaGetSymbolAddress(void **pointer, const T &symbol) {
  return ::cudaGetSymbolAddress(pointer, __WEFT_SYMBOL(symbol));
}
template <class T>
inline cudaError_t cudaGetSymbolSize(size_t *bytes, const T &symbol) {
  return ::cudaGetSymbolSize(bytes, __WEFT_SYMBOL(symbol));
}
template <class T>
inline cudaError_t cudaMemcpyToSymbol(const T &symbol, const void *from, size_t bytes,
                                      size_t offset = 0,
                                      cudaMemcpyKind kind = cudaMemcpyHostToDevice) {
  return ::cudaMemcpyToSymbol(__WEFT_SYMBOL(symbol), from, bytes, offset, kind);
}
template <class T>
inline cudaError_t
cudaMemcpyToSymbolAsync(const T &symbol, const void *from, size_t bytes, size_t offset = 0,
                        cudaMemcpyKind kind = cudaMemcpyHostToDevice, cudaStream_t stream = 0) {
  return ::cudaMemcpyToSymbolAsync(__WEFT_SYMBOL(symbol), from, bytes, offset, kind, stream);
}
template <class T>
inline cudaError_t cudaMemcpyFromSymbol(void *to, const T &symbol, size_t bytes, size_t offset = 0,
                                        cudaMemcpyKind kind = cudaMemcpyDeviceToHost) {
  return ::cudaMemcpyFromSymbol(to, __WEFT_SYMBOL(symbol), bytes, offset, kind);
}
template <class T>
inline cudaError_t
cudaMemcpyFromSymbolAsync(void *to, const T &symbol, size_t bytes, size_t offset = 0,
                          cudaMemcpyKind kind = cudaMemcpyDeviceToHost, cudaStream_t stream = 0) {
  return ::cudaMemcpyFromSymbolAsync(to, __WEFT_SYMBOL(symbol), bytes, offset, kind, stream);
}
#undef __WEFT_SYMBOL

/* Events and graphs */

inline cudaError_t cudaEventCreate(cudaEvent_t *event, unsigned flags) {
  return ::cudaEventCreateWithFlags(event, flags);
}
inline cudaError_t cudaGraphInstantiate(cudaGraphExec_t *executable, cudaGraph_t graph,
                                        cudaGraphNode_t * /*errorNode*/, char *log,
                                        size_t logBytes) {
  if (log && logBytes)
    *log = 0;
  return ::cudaGraphInstantiateWithFlags(executable, graph, 0);
}
inline cudaError_t cudaGraphExecUpdate(cudaGraphExec_t executable, cudaGraph_t graph,
                                       cudaGraphNode_t *errorNode,
                                       cudaGraphExecUpdateResult *result) {
  cudaGraphExecUpdateResultInfo outcome = {cudaGraphExecUpdateError, 0, 0};
  cudaError_t status = ::cudaGraphExecUpdate(executable, graph, &outcome);
  if (errorNode)
    *errorNode = outcome.errorNode;
  if (result)
    *result = outcome.result;
  return status;
}

/* CUDA 13 describes each edge. */
inline cudaError_t cudaGraphAddNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                    const cudaGraphNode_t *dependencies, const cudaGraphEdgeData *,
                                    size_t dependencyCount, cudaGraphNodeParams *parameters) {
  return ::cudaGraphAddNode(node, graph, dependencies, dependencyCount, parameters);
}
inline cudaError_t cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t *from,
                                            const cudaGraphNode_t *to, const cudaGraphEdgeData *,
                                            size_t count) {
  return ::cudaGraphAddDependencies(graph, from, to, count);
}
inline cudaError_t cudaStreamUpdateCaptureDependencies(cudaStream_t stream,
                                                       cudaGraphNode_t *dependencies,
                                                       const cudaGraphEdgeData *,
                                                       size_t dependencyCount, unsigned flags) {
  return ::cudaStreamUpdateCaptureDependencies(stream, dependencies, dependencyCount, flags);
}
inline cudaError_t cudaStreamGetCaptureInfo(cudaStream_t stream, cudaStreamCaptureStatus *status,
                                            unsigned long long *id, cudaGraph_t *graph,
                                            const cudaGraphNode_t **dependencies,
                                            const cudaGraphEdgeData **edges,
                                            size_t *dependencyCount) {
  if (edges)
    *edges = 0;
  return ::cudaStreamGetCaptureInfo(stream, status, id, graph, dependencies, dependencyCount);
}

/* Kernels */

template <class T>
inline cudaError_t cudaLaunchKernel(T *kernel, dim3 grid, dim3 block, void **arguments,
                                    size_t sharedBytes = 0, cudaStream_t stream = 0) {
  return ::cudaLaunchKernel((const void *)kernel, grid, block, arguments, sharedBytes, stream);
}
template <class T>
inline cudaError_t cudaLaunchCooperativeKernel(T *kernel, dim3 grid, dim3 block, void **arguments,
                                               size_t sharedBytes = 0, cudaStream_t stream = 0) {
  return ::cudaLaunchCooperativeKernel((const void *)kernel, grid, block, arguments, sharedBytes,
                                       stream);
}
template <class... Parameters, class... Arguments>
inline cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t *config,
                                      void (*kernel)(Parameters...), Arguments &&...arguments) {
  return [&](Parameters... converted) {
    void *addresses[] = {(void *)__builtin_addressof(converted)..., 0};
    return ::cudaLaunchKernelExC(config, (const void *)kernel, addresses);
  }(static_cast<Arguments &&>(arguments)...);
}
template <class T>
inline cudaError_t cudaFuncGetAttributes(cudaFuncAttributes *attributes, T *kernel) {
  return ::cudaFuncGetAttributes(attributes, (const void *)kernel);
}
template <class T>
inline cudaError_t cudaFuncSetAttribute(T *kernel, cudaFuncAttribute attribute, int value) {
  return ::cudaFuncSetAttribute((const void *)kernel, attribute, value);
}
template <class T>
inline cudaError_t cudaFuncSetCacheConfig(T *kernel, cudaFuncCache preference) {
  return ::cudaFuncSetCacheConfig((const void *)kernel, preference);
}
template <class T>
inline cudaError_t cudaFuncSetSharedMemConfig(T *kernel, cudaSharedMemConfig preference) {
  return ::cudaFuncSetSharedMemConfig((const void *)kernel, preference);
}

/* Occupancy */

template <class T>
inline cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, T kernel,
                                                                 int blockThreads,
                                                                 size_t sharedBytes) {
  return ::cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, (const void *)kernel, blockThreads,
                                                         sharedBytes);
}
template <class T>
inline cudaError_t
cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *blocks, T kernel, int blockThreads,
                                                       size_t sharedBytes, unsigned /*flags*/) {
  return ::cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, kernel, blockThreads, sharedBytes);
}

/* Finds the largest of the block sizes that keep the most threads resident. */
template <class T, class SharedBytesForThreads>
inline cudaError_t
cudaOccupancyMaxPotentialBlockSizeVariableSMem(int *minGridBlocks, int *blockThreads, T kernel,
                                               SharedBytesForThreads sharedBytesFor,
                                               int limit = 0) {
  int device = 0, multiprocessors = 0, mostResident = 0;
  cudaFuncAttributes attributes;
  cudaError_t status = ::cudaFuncGetAttributes(&attributes, (const void *)kernel);
  if (status != cudaSuccess || (status = ::cudaGetDevice(&device)) != cudaSuccess ||
      (status = ::cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount,
                                         device)) != cudaSuccess)
    return status;
  if (limit <= 0 || limit > attributes.maxThreadsPerBlock)
    limit = attributes.maxThreadsPerBlock;
  *minGridBlocks = *blockThreads = 0;
  for (int threads = limit; threads > 0 && status == cudaSuccess;
       threads = (threads - 1) / 32 * 32) {
    int blocks = 0;
    status = ::cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, threads,
                                                             sharedBytesFor(threads));
    if (blocks * threads > mostResident) {
      mostResident = blocks * threads;
      *minGridBlocks = blocks * multiprocessors;
      *blockThreads = threads;
    }
  }
  return status;
}
template <class T>
inline cudaError_t cudaOccupancyMaxPotentialBlockSize(int *minGridBlocks, int *blockThreads,
                                                      T kernel, size_t sharedBytes = 0,
                                                      int limit = 0) {
  return ::cudaOccupancyMaxPotentialBlockSizeVariableSMem(
      minGridBlocks, blockThreads, kernel, [=](int) { return sharedBytes; }, limit);
}
