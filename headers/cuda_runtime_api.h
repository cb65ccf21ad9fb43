/*===- cuda_runtime_api.h - The CUDA runtime's C interface ----------------===*
 *
 * Only what Weft implements is declared, so that any other call fails when the program is built.
 *
 *===----------------------------------------------------------------------===*/
#ifndef __CUDA_RUNTIME_API_H__
#define __CUDA_RUNTIME_API_H__

#include "builtin_types.h"
#include "weft/linkage.h"

#define CUDART_VERSION 12080

/* Declares `cudaError_t name(parameters...)`. */
#define __WEFT_API(name, ...) __WEFT_FUNCTION(cudaError_t, name, __VA_ARGS__)

/* With `-rdc`, kernels may call these too; cuda_device_runtime_api.h defines them for the device.
 */
#if defined(__CUDA__) && defined(__CUDACC_RDC__)
#define __WEFT_BOTH_SIDES __host__ __device__
#else
#define __WEFT_BOTH_SIDES
#endif
#define __WEFT_DEVICE_API(name, ...)                                                               \
  __WEFT_FUNCTION(__WEFT_BOTH_SIDES cudaError_t, name, __VA_ARGS__)

/* Errors */
__WEFT_FUNCTION(__WEFT_BOTH_SIDES const char *, cudaGetErrorName, cudaError_t error);
__WEFT_FUNCTION(__WEFT_BOTH_SIDES const char *, cudaGetErrorString, cudaError_t error);
__WEFT_DEVICE_API(cudaGetLastError, void);
__WEFT_DEVICE_API(cudaPeekAtLastError, void);

/* Devices */
__WEFT_API(cudaGetDeviceCount, int *count);
__WEFT_API(cudaGetDevice, int *device);
__WEFT_API(cudaSetDevice, int device);
__WEFT_API(cudaChooseDevice, int *device, const struct cudaDeviceProp *wanted);
__WEFT_API(cudaGetDeviceProperties, struct cudaDeviceProp *properties, int device);
__WEFT_API(cudaDeviceGetAttribute, int *value, enum cudaDeviceAttr attribute, int device);
__WEFT_API(cudaDeviceGetPCIBusId, char *text, int size, int device);
__WEFT_API(cudaDriverGetVersion, int *version);
__WEFT_API(cudaRuntimeGetVersion, int *version);
__WEFT_API(cudaDeviceSynchronize, void);
__WEFT_API(cudaDeviceReset, void);
__WEFT_API(cudaThreadSynchronize, void);
__WEFT_API(cudaThreadExit, void);
__WEFT_API(cudaThreadSetLimit, enum cudaLimit limit, size_t value);
__WEFT_API(cudaThreadGetLimit, size_t *value, enum cudaLimit limit);
__WEFT_API(cudaThreadSetCacheConfig, enum cudaFuncCache preference);
__WEFT_API(cudaSetDeviceFlags, unsigned flags);
__WEFT_API(cudaGetDeviceFlags, unsigned *flags);
__WEFT_API(cudaDeviceSetLimit, enum cudaLimit limit, size_t value);
__WEFT_API(cudaDeviceGetLimit, size_t *value, enum cudaLimit limit);
__WEFT_API(cudaDeviceSetCacheConfig, enum cudaFuncCache preference);
__WEFT_API(cudaDeviceGetCacheConfig, enum cudaFuncCache *preference);
__WEFT_API(cudaDeviceSetSharedMemConfig, enum cudaSharedMemConfig preference);
__WEFT_API(cudaDeviceCanAccessPeer, int *canAccess, int device, int peer);
__WEFT_API(cudaDeviceEnablePeerAccess, int peer, unsigned flags);
__WEFT_API(cudaDeviceDisablePeerAccess, int peer);
__WEFT_API(cudaDeviceGetP2PAttribute, int *value, enum cudaDeviceP2PAttr attribute, int device,
           int peer);
__WEFT_API(cudaCtxResetPersistingL2Cache, void);

/* Allocation */
__WEFT_DEVICE_API(cudaMalloc, void **pointer, size_t bytes);
__WEFT_API(cudaMallocPitch, void **pointer, size_t *pitch, size_t widthBytes, size_t height);
__WEFT_API(cudaMalloc3D, struct cudaPitchedPtr *pointer, struct cudaExtent extent);
__WEFT_API(cudaMallocManaged, void **pointer, size_t bytes,
           unsigned flags __WEFT_DEFAULT(cudaMemAttachGlobal));
__WEFT_DEVICE_API(cudaFree, void *pointer);
__WEFT_API(cudaMallocHost, void **pointer, size_t bytes);
__WEFT_API(cudaHostAlloc, void **pointer, size_t bytes, unsigned flags);
__WEFT_API(cudaFreeHost, void *pointer);
__WEFT_API(cudaHostRegister, void *pointer, size_t bytes, unsigned flags);
__WEFT_API(cudaHostUnregister, void *pointer);
__WEFT_API(cudaHostGetDevicePointer, void **devicePointer, void *hostPointer, unsigned flags);
__WEFT_API(cudaPointerGetAttributes, struct cudaPointerAttributes *attributes, const void *pointer);
__WEFT_API(cudaMemGetInfo, size_t *freeBytes, size_t *totalBytes);
__WEFT_API(cudaMemAdvise, const void *pointer, size_t bytes, enum cudaMemoryAdvise advice,
           int device);
__WEFT_API(cudaMemPrefetchAsync, const void *pointer, size_t bytes, int device,
           cudaStream_t stream __WEFT_DEFAULT(0));
__WEFT_API(cudaStreamAttachMemAsync, cudaStream_t stream, void *pointer,
           size_t bytes __WEFT_DEFAULT(0), unsigned flags __WEFT_DEFAULT(cudaMemAttachSingle));

/* Allocation in a stream */
__WEFT_API(cudaMallocAsync, void **pointer, size_t bytes, cudaStream_t stream);
__WEFT_API(cudaMallocFromPoolAsync, void **pointer, size_t bytes, cudaMemPool_t pool,
           cudaStream_t stream);
__WEFT_API(cudaFreeAsync, void *pointer, cudaStream_t stream);
__WEFT_API(cudaDeviceGetDefaultMemPool, cudaMemPool_t *pool, int device);
__WEFT_API(cudaDeviceGetMemPool, cudaMemPool_t *pool, int device);
__WEFT_API(cudaDeviceSetMemPool, int device, cudaMemPool_t pool);
__WEFT_API(cudaMemPoolCreate, cudaMemPool_t *pool, const struct cudaMemPoolProps *properties);
__WEFT_API(cudaMemPoolDestroy, cudaMemPool_t pool);
__WEFT_API(cudaMemPoolGetAttribute, cudaMemPool_t pool, enum cudaMemPoolAttr attribute,
           void *value);
__WEFT_API(cudaMemPoolSetAttribute, cudaMemPool_t pool, enum cudaMemPoolAttr attribute,
           void *value);
__WEFT_API(cudaMemPoolSetAccess, cudaMemPool_t pool, const struct cudaMemAccessDesc *access,
           size_t count);
__WEFT_API(cudaMemPoolTrimTo, cudaMemPool_t pool, size_t keptBytes);
__WEFT_API(cudaDeviceGetGraphMemAttribute, int device, enum cudaGraphMemAttributeType attribute,
           void *value);
__WEFT_API(cudaDeviceGraphMemTrim, int device);

/* Sharing between processes */
__WEFT_API(cudaIpcGetMemHandle, cudaIpcMemHandle_t *handle, void *pointer);
__WEFT_API(cudaIpcOpenMemHandle, void **pointer, cudaIpcMemHandle_t handle, unsigned flags);
__WEFT_API(cudaIpcCloseMemHandle, void *pointer);
__WEFT_API(cudaIpcGetEventHandle, cudaIpcEventHandle_t *handle, cudaEvent_t event);
__WEFT_API(cudaIpcOpenEventHandle, cudaEvent_t *event, cudaIpcEventHandle_t handle);

/* Copies and fills */
__WEFT_API(cudaMemcpy, void *to, const void *from, size_t bytes, enum cudaMemcpyKind kind);
__WEFT_DEVICE_API(cudaMemcpyAsync, void *to, const void *from, size_t bytes,
                  enum cudaMemcpyKind kind, cudaStream_t stream __WEFT_DEFAULT(0));
__WEFT_API(cudaMemcpyPeer, void *to, int toDevice, const void *from, int fromDevice, size_t bytes);
__WEFT_API(cudaMemcpyPeerAsync, void *to, int toDevice, const void *from, int fromDevice,
           size_t bytes, cudaStream_t stream __WEFT_DEFAULT(0));
__WEFT_API(cudaMemcpy2D, void *to, size_t toPitch, const void *from, size_t fromPitch,
           size_t widthBytes, size_t height, enum cudaMemcpyKind kind);
__WEFT_API(cudaMemcpy2DAsync, void *to, size_t toPitch, const void *from, size_t fromPitch,
           size_t widthBytes, size_t height, enum cudaMemcpyKind kind,
           cudaStream_t stream __WEFT_DEFAULT(0));
__WEFT_API(cudaMemcpy3D, const struct cudaMemcpy3DParms *copy);
__WEFT_API(cudaMemcpy3DAsync, const struct cudaMemcpy3DParms *copy,
           cudaStream_t stream __WEFT_DEFAULT(0));
__WEFT_API(cudaMemset, void *to, int value, size_t bytes);
__WEFT_DEVICE_API(cudaMemsetAsync, void *to, int value, size_t bytes,
                  cudaStream_t stream __WEFT_DEFAULT(0));
__WEFT_API(cudaMemset2D, void *to, size_t pitch, int value, size_t widthBytes, size_t height);
__WEFT_API(cudaMemset2DAsync, void *to, size_t pitch, int value, size_t widthBytes, size_t height,
           cudaStream_t stream __WEFT_DEFAULT(0));
__WEFT_API(cudaMemset3D, struct cudaPitchedPtr to, int value, struct cudaExtent extent);
__WEFT_API(cudaMemset3DAsync, struct cudaPitchedPtr to, int value, struct cudaExtent extent,
           cudaStream_t stream __WEFT_DEFAULT(0));

/* `__device__` and `__constant__` variables */
__WEFT_API(cudaGetSymbolAddress, void **pointer, const void *symbol);
__WEFT_API(cudaGetSymbolSize, size_t *bytes, const void *symbol);
__WEFT_API(cudaMemcpyToSymbol, const void *symbol, const void *from, size_t bytes,
           size_t offset __WEFT_DEFAULT(0),
           enum cudaMemcpyKind kind __WEFT_DEFAULT(cudaMemcpyHostToDevice));
__WEFT_API(cudaMemcpyToSymbolAsync, const void *symbol, const void *from, size_t bytes,
           size_t offset, enum cudaMemcpyKind kind, cudaStream_t stream __WEFT_DEFAULT(0));
__WEFT_API(cudaMemcpyFromSymbol, void *to, const void *symbol, size_t bytes,
           size_t offset __WEFT_DEFAULT(0),
           enum cudaMemcpyKind kind __WEFT_DEFAULT(cudaMemcpyDeviceToHost));
__WEFT_API(cudaMemcpyFromSymbolAsync, void *to, const void *symbol, size_t bytes, size_t offset,
           enum cudaMemcpyKind kind, cudaStream_t stream __WEFT_DEFAULT(0));

/* Streams */
__WEFT_API(cudaStreamCreate, cudaStream_t *stream);
__WEFT_DEVICE_API(cudaStreamCreateWithFlags, cudaStream_t *stream, unsigned flags);
__WEFT_API(cudaStreamCreateWithPriority, cudaStream_t *stream, unsigned flags, int priority);
__WEFT_API(cudaDeviceGetStreamPriorityRange, int *least, int *greatest);
__WEFT_API(cudaStreamGetFlags, cudaStream_t stream, unsigned *flags);
__WEFT_API(cudaStreamGetPriority, cudaStream_t stream, int *priority);
__WEFT_API(cudaStreamSetAttribute, cudaStream_t stream, cudaStreamAttrID attribute,
           const cudaStreamAttrValue *value);
__WEFT_DEVICE_API(cudaStreamDestroy, cudaStream_t stream);
__WEFT_API(cudaStreamSynchronize, cudaStream_t stream);
__WEFT_API(cudaStreamQuery, cudaStream_t stream);
__WEFT_DEVICE_API(cudaStreamWaitEvent, cudaStream_t stream, cudaEvent_t event,
                  unsigned flags __WEFT_DEFAULT(0));
__WEFT_API(cudaStreamAddCallback, cudaStream_t stream, cudaStreamCallback_t callback,
           void *userData, unsigned flags);
__WEFT_API(cudaLaunchHostFunc, cudaStream_t stream, cudaHostFn_t function, void *userData);

/* Events */
__WEFT_API(cudaEventCreate, cudaEvent_t *event);
__WEFT_DEVICE_API(cudaEventCreateWithFlags, cudaEvent_t *event, unsigned flags);
__WEFT_DEVICE_API(cudaEventDestroy, cudaEvent_t event);
__WEFT_DEVICE_API(cudaEventRecord, cudaEvent_t event, cudaStream_t stream __WEFT_DEFAULT(0));
__WEFT_API(cudaEventRecordWithFlags, cudaEvent_t event, cudaStream_t stream __WEFT_DEFAULT(0),
           unsigned flags __WEFT_DEFAULT(0));
__WEFT_API(cudaEventSynchronize, cudaEvent_t event);
__WEFT_API(cudaEventQuery, cudaEvent_t event);
__WEFT_API(cudaEventElapsedTime, float *milliseconds, cudaEvent_t start, cudaEvent_t end);

/* Kernels */
__WEFT_API(cudaLaunchKernel, const void *kernel, dim3 grid, dim3 block, void **arguments,
           size_t sharedBytes, cudaStream_t stream);
__WEFT_API(cudaLaunchCooperativeKernel, const void *kernel, dim3 grid, dim3 block, void **arguments,
           size_t sharedBytes, cudaStream_t stream);
__WEFT_API(cudaLaunchKernelExC, const cudaLaunchConfig_t *config, const void *kernel,
           void **arguments);
__WEFT_API(cudaFuncGetAttributes, struct cudaFuncAttributes *attributes, const void *kernel);
__WEFT_API(cudaFuncSetAttribute, const void *kernel, enum cudaFuncAttribute attribute, int value);
__WEFT_API(cudaFuncSetCacheConfig, const void *kernel, enum cudaFuncCache preference);
__WEFT_API(cudaFuncSetSharedMemConfig, const void *kernel, enum cudaSharedMemConfig preference);
__WEFT_API(cudaOccupancyMaxActiveBlocksPerMultiprocessor, int *blocks, const void *kernel,
           int blockThreads, size_t sharedBytes);

/* Graphs */
__WEFT_API(cudaStreamBeginCapture, cudaStream_t stream, enum cudaStreamCaptureMode mode);
__WEFT_API(cudaStreamBeginCaptureToGraph, cudaStream_t stream, cudaGraph_t graph,
           const cudaGraphNode_t *dependencies, const cudaGraphEdgeData *edges,
           size_t dependencyCount, enum cudaStreamCaptureMode mode);
__WEFT_API(cudaStreamEndCapture, cudaStream_t stream, cudaGraph_t *graph);
__WEFT_API(cudaStreamIsCapturing, cudaStream_t stream, enum cudaStreamCaptureStatus *status);
__WEFT_API(cudaStreamGetCaptureInfo, cudaStream_t stream, enum cudaStreamCaptureStatus *status,
           unsigned long long *id __WEFT_DEFAULT(0), cudaGraph_t *graph __WEFT_DEFAULT(0),
           const cudaGraphNode_t **dependencies __WEFT_DEFAULT(0),
           size_t *dependencyCount __WEFT_DEFAULT(0));
__WEFT_API(cudaStreamUpdateCaptureDependencies, cudaStream_t stream, cudaGraphNode_t *dependencies,
           size_t dependencyCount, unsigned flags __WEFT_DEFAULT(0));
__WEFT_API(cudaGraphCreate, cudaGraph_t *graph, unsigned flags);
__WEFT_API(cudaGraphClone, cudaGraph_t *clone, cudaGraph_t graph);
__WEFT_API(cudaGraphDestroy, cudaGraph_t graph);
__WEFT_API(cudaGraphGetNodes, cudaGraph_t graph, cudaGraphNode_t *nodes, size_t *count);
__WEFT_API(cudaGraphGetRootNodes, cudaGraph_t graph, cudaGraphNode_t *nodes, size_t *count);
__WEFT_API(cudaGraphGetEdges, cudaGraph_t graph, cudaGraphNode_t *from, cudaGraphNode_t *to,
           size_t *count);
__WEFT_API(cudaGraphNodeGetDependencies, cudaGraphNode_t node, cudaGraphNode_t *dependencies,
           size_t *count);
__WEFT_API(cudaGraphNodeGetType, cudaGraphNode_t node, enum cudaGraphNodeType *type);
__WEFT_API(cudaGraphConditionalHandleCreate, cudaGraphConditionalHandle *handle, cudaGraph_t graph,
           unsigned valueAtLaunch __WEFT_DEFAULT(0), unsigned flags __WEFT_DEFAULT(0));
__WEFT_API(cudaGraphAddNode, cudaGraphNode_t *node, cudaGraph_t graph,
           const cudaGraphNode_t *dependencies, size_t dependencyCount,
           struct cudaGraphNodeParams *parameters);
__WEFT_API(cudaGraphAddEmptyNode, cudaGraphNode_t *node, cudaGraph_t graph,
           const cudaGraphNode_t *dependencies, size_t dependencyCount);
__WEFT_API(cudaGraphAddKernelNode, cudaGraphNode_t *node, cudaGraph_t graph,
           const cudaGraphNode_t *dependencies, size_t dependencyCount,
           const struct cudaKernelNodeParams *launch);
__WEFT_API(cudaGraphAddMemcpyNode, cudaGraphNode_t *node, cudaGraph_t graph,
           const cudaGraphNode_t *dependencies, size_t dependencyCount,
           const struct cudaMemcpy3DParms *copy);
__WEFT_API(cudaGraphAddMemcpyNode1D, cudaGraphNode_t *node, cudaGraph_t graph,
           const cudaGraphNode_t *dependencies, size_t dependencyCount, void *to, const void *from,
           size_t bytes, enum cudaMemcpyKind kind);
__WEFT_API(cudaGraphAddMemsetNode, cudaGraphNode_t *node, cudaGraph_t graph,
           const cudaGraphNode_t *dependencies, size_t dependencyCount,
           const struct cudaMemsetParams *fill);
__WEFT_API(cudaGraphAddHostNode, cudaGraphNode_t *node, cudaGraph_t graph,
           const cudaGraphNode_t *dependencies, size_t dependencyCount,
           const struct cudaHostNodeParams *call);
__WEFT_API(cudaGraphAddChildGraphNode, cudaGraphNode_t *node, cudaGraph_t graph,
           const cudaGraphNode_t *dependencies, size_t dependencyCount, cudaGraph_t child);
__WEFT_API(cudaGraphAddMemAllocNode, cudaGraphNode_t *node, cudaGraph_t graph,
           const cudaGraphNode_t *dependencies, size_t dependencyCount,
           struct cudaMemAllocNodeParams *allocation);
__WEFT_API(cudaGraphAddMemFreeNode, cudaGraphNode_t *node, cudaGraph_t graph,
           const cudaGraphNode_t *dependencies, size_t dependencyCount, void *pointer);
__WEFT_API(cudaGraphAddDependencies, cudaGraph_t graph, const cudaGraphNode_t *from,
           const cudaGraphNode_t *to, size_t count);
__WEFT_API(cudaGraphKernelNodeGetParams, cudaGraphNode_t node, struct cudaKernelNodeParams *launch);
__WEFT_API(cudaGraphKernelNodeSetParams, cudaGraphNode_t node,
           const struct cudaKernelNodeParams *launch);
__WEFT_API(cudaGraphMemcpyNodeSetParams, cudaGraphNode_t node,
           const struct cudaMemcpy3DParms *copy);
__WEFT_API(cudaGraphMemsetNodeSetParams, cudaGraphNode_t node, const struct cudaMemsetParams *fill);
__WEFT_API(cudaGraphHostNodeSetParams, cudaGraphNode_t node, const struct cudaHostNodeParams *call);
__WEFT_API(cudaGraphInstantiate, cudaGraphExec_t *executable, cudaGraph_t graph,
           unsigned long long flags __WEFT_DEFAULT(0));
__WEFT_API(cudaGraphInstantiateWithFlags, cudaGraphExec_t *executable, cudaGraph_t graph,
           unsigned long long flags __WEFT_DEFAULT(0));
__WEFT_API(cudaGraphExecKernelNodeSetParams, cudaGraphExec_t executable, cudaGraphNode_t node,
           const struct cudaKernelNodeParams *launch);
__WEFT_API(cudaGraphExecMemcpyNodeSetParams, cudaGraphExec_t executable, cudaGraphNode_t node,
           const struct cudaMemcpy3DParms *copy);
__WEFT_API(cudaGraphExecMemsetNodeSetParams, cudaGraphExec_t executable, cudaGraphNode_t node,
           const struct cudaMemsetParams *fill);
__WEFT_API(cudaGraphExecHostNodeSetParams, cudaGraphExec_t executable, cudaGraphNode_t node,
           const struct cudaHostNodeParams *call);
__WEFT_API(cudaGraphExecUpdate, cudaGraphExec_t executable, cudaGraph_t graph,
           cudaGraphExecUpdateResultInfo *result);
__WEFT_API(cudaGraphUpload, cudaGraphExec_t executable, cudaStream_t stream);
__WEFT_API(cudaGraphLaunch, cudaGraphExec_t executable, cudaStream_t stream);
__WEFT_API(cudaGraphExecDestroy, cudaGraphExec_t executable);

/* Arrays, textures and surfaces */
__WEFT_FUNCTION(struct cudaChannelFormatDesc, cudaCreateChannelDesc, int x, int y, int z, int w,
                enum cudaChannelFormatKind kind);
__WEFT_API(cudaMallocArray, cudaArray_t *array, const struct cudaChannelFormatDesc *format,
           size_t width, size_t height __WEFT_DEFAULT(0), unsigned flags __WEFT_DEFAULT(0));
__WEFT_API(cudaMalloc3DArray, cudaArray_t *array, const struct cudaChannelFormatDesc *format,
           struct cudaExtent extent, unsigned flags __WEFT_DEFAULT(0));
__WEFT_API(cudaFreeArray, cudaArray_t array);
__WEFT_API(cudaGetChannelDesc, struct cudaChannelFormatDesc *format, cudaArray_const_t array);
__WEFT_API(cudaArrayGetInfo, struct cudaChannelFormatDesc *format, struct cudaExtent *extent,
           unsigned *flags, cudaArray_t array);
__WEFT_API(cudaMemcpyToArray, cudaArray_t to, size_t xBytes, size_t y, const void *from,
           size_t bytes, enum cudaMemcpyKind kind);
__WEFT_API(cudaMemcpyFromArray, void *to, cudaArray_const_t from, size_t xBytes, size_t y,
           size_t bytes, enum cudaMemcpyKind kind);
__WEFT_API(cudaMemcpy2DToArray, cudaArray_t to, size_t xBytes, size_t y, const void *from,
           size_t fromPitch, size_t widthBytes, size_t height, enum cudaMemcpyKind kind);
__WEFT_API(cudaMemcpy2DFromArray, void *to, size_t toPitch, cudaArray_const_t from, size_t xBytes,
           size_t y, size_t widthBytes, size_t height, enum cudaMemcpyKind kind);
__WEFT_API(cudaMemcpy2DToArrayAsync, cudaArray_t to, size_t xBytes, size_t y, const void *from,
           size_t fromPitch, size_t widthBytes, size_t height, enum cudaMemcpyKind kind,
           cudaStream_t stream __WEFT_DEFAULT(0));
__WEFT_API(cudaMemcpy2DFromArrayAsync, void *to, size_t toPitch, cudaArray_const_t from,
           size_t xBytes, size_t y, size_t widthBytes, size_t height, enum cudaMemcpyKind kind,
           cudaStream_t stream __WEFT_DEFAULT(0));
__WEFT_API(cudaMemcpy2DArrayToArray, cudaArray_t to, size_t toXBytes, size_t toY,
           cudaArray_const_t from, size_t fromXBytes, size_t fromY, size_t widthBytes,
           size_t height, enum cudaMemcpyKind kind __WEFT_DEFAULT(cudaMemcpyDeviceToDevice));
__WEFT_API(cudaCreateTextureObject, cudaTextureObject_t *texture,
           const struct cudaResourceDesc *resource, const struct cudaTextureDesc *sampling,
           const struct cudaResourceViewDesc *view);
__WEFT_API(cudaDestroyTextureObject, cudaTextureObject_t texture);
__WEFT_API(cudaCreateSurfaceObject, cudaSurfaceObject_t *surface,
           const struct cudaResourceDesc *resource);
__WEFT_API(cudaDestroySurfaceObject, cudaSurfaceObject_t surface);

#endif
