//===- Streams.cpp - The API for streams and events -----------------------===//
#include "Graph/Capture.h"
#include "cuda_runtime_api.h"

using namespace weft::runtime;

namespace {

Device &device() { return Context::current().device; }

template <typename Handle>
void await(Handle handle) {
  Context &context = Context::current();
  context.device.synchronize(handle);
  context.afterWait();
}

/// Not being ready is an answer, so it does not become the last error.
template <typename Handle>
cudaError_t poll(Handle handle) {
  bool done = false;
  cudaError_t status = apiCall([&] {
    if constexpr (std::is_same_v<Handle, cudaStream_t>)
      captures().forbid(handle);
    done = device().isDone(handle);
    if (done)
      Context::current().afterWait();
  });
  return status == cudaSuccess && !done ? cudaErrorNotReady : status;
}

} // namespace

cudaError_t cudaStreamCreateWithPriority(cudaStream_t *stream, unsigned flags, int priority) {
  return apiCall([&] {
    require(stream && flags <= cudaStreamNonBlocking);
    *stream = device().createStream({flags, priority});
  });
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned flags) {
  return cudaStreamCreateWithPriority(stream, flags, 0);
}

cudaError_t cudaStreamCreate(cudaStream_t *stream) {
  return cudaStreamCreateWithFlags(stream, cudaStreamDefault);
}

cudaError_t cudaDeviceGetStreamPriorityRange(int *least, int *greatest) {
  return apiCall([&] {
    Device::PriorityRange range = device().streamPriorities();
    if (least)
      *least = range.least;
    if (greatest)
      *greatest = range.greatest;
  });
}

cudaError_t cudaStreamGetFlags(cudaStream_t stream, unsigned *flags) {
  return apiCall([&] { checked(flags) = device().streamOptions(stream).flags; });
}

cudaError_t cudaStreamGetPriority(cudaStream_t stream, int *priority) {
  return apiCall([&] { checked(priority) = device().streamOptions(stream).priority; });
}

// The window is a hint to the cache, which CUDA may disregard too.
cudaError_t cudaStreamSetAttribute(cudaStream_t stream, cudaStreamAttrID attribute,
                                   const cudaStreamAttrValue *value) {
  return apiCall([&] {
    require(value && attribute == cudaStreamAttributeAccessPolicyWindow);
    device().streamOptions(stream);
  });
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  return apiCall([&] {
    device().destroyStream(stream);
    Context::current().timeline.forget(stream);
  });
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  return apiCall([&] {
    captures().forbid(stream);
    await(stream);
  });
}

cudaError_t cudaStreamQuery(cudaStream_t stream) { return poll(stream); }

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags) {
  return apiCall([&] {
    require(flags == cudaEventWaitDefault);
    if (!captures().waitEvent(stream, event))
      device().waitEvent(stream, event);
  });
}

cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback,
                                  void *userData, unsigned flags) {
  return apiCall([&] {
    require(callback && flags == 0);
    captures().forbid(stream);
    device().callHost(stream, [=] { callback(stream, cudaSuccess, userData); });
  });
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void *userData) {
  return apiCall(
      [&] { enqueue(stream, cudaGraphNodeTypeHost, recordHostCall({function, userData})); });
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags) {
  return apiCall([&] {
    require(event &&
            flags <= (cudaEventBlockingSync | cudaEventDisableTiming | cudaEventInterprocess));
    *event = device().createEvent(flags);
  });
}

cudaError_t cudaEventCreate(cudaEvent_t *event) {
  return cudaEventCreateWithFlags(event, cudaEventDefault);
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  return apiCall([&] {
    Context::current().timeline.forget(event);
    device().destroyEvent(event);
  });
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return apiCall([&] {
    if (!captures().recordEvent(event, stream))
      Context::current().timeline.record(event, stream);
  });
}

cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream, unsigned flags) {
  return apiCall([&] {
    require(flags == cudaEventRecordDefault);
    check(cudaEventRecord(event, stream));
  });
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  return apiCall([&] { await(event); });
}

cudaError_t cudaEventQuery(cudaEvent_t event) { return poll(event); }

cudaError_t cudaEventElapsedTime(float *milliseconds, cudaEvent_t start, cudaEvent_t end) {
  return apiCall(
      [&] { checked(milliseconds) = Context::current().timeline.elapsedMilliseconds(start, end); });
}
