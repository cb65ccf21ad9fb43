//===- Memory.cpp - The API for allocating memory -------------------------===//
#include "Graph/Memory.h"
#include "Graph/Capture.h"
#include "cuda_runtime_api.h"

#include <algorithm>

using namespace weft::runtime;

namespace {

constexpr size_t pitchAlignment = 512;

void allocate(void **pointer, MemoryKind kind, size_t bytes, unsigned hostFlags = 0) {
  Context &context = Context::current();
  checked(pointer) = nullptr;
  if (bytes)
    *pointer = context.allocate(kind, bytes, Allocation::Owner::Program, hostFlags);
}

/// Frees the program's allocation at `pointer`, which must be of one of these kinds.
void release(void *pointer, std::initializer_list<MemoryKind> kinds,
             cudaError_t otherwise = cudaErrorInvalidValue) {
  Context &context = Context::current();
  if (!pointer || (std::ranges::count(kinds, MemoryKind::Device) && freeGraphMemory(pointer)))
    return;
  std::optional<Allocation> allocation =
      allocations().remove(pointer, [&](const Allocation &found) {
        return found.owner == Allocation::Owner::Program && std::ranges::count(kinds, found.kind);
      });
  require(allocation.has_value(), otherwise);
  Context::at(allocation->deviceOrdinal).release(*allocation);
  context.device.activate();
}

/// Some devices treat the host's own memory as managed too.
void requireManaged(const void *pointer, size_t bytes) {
  if (std::optional<Allocation> allocation = allocations().containing(pointer))
    require(allocation->kind == MemoryKind::Managed && bytes <= allocation->bytesFrom(pointer));
  else
    require(pointer && Context::current().device.attribute(cudaDevAttrPageableMemoryAccess));
}

void requireLocation(int ordinal) {
  if (ordinal != cudaCpuDeviceId)
    Context::at(ordinal);
}

} // namespace

cudaError_t cudaMalloc(void **pointer, size_t bytes) {
  return apiCall([&] { allocate(pointer, MemoryKind::Device, bytes); });
}

cudaError_t cudaMallocPitch(void **pointer, size_t *pitch, size_t widthBytes, size_t height) {
  return apiCall([&] {
    size_t bytes = 0;
    checked(pitch) = roundUp(widthBytes, pitchAlignment);
    require(*pitch >= widthBytes && !__builtin_mul_overflow(*pitch, height, &bytes),
            cudaErrorMemoryAllocation);
    allocate(pointer, MemoryKind::Device, bytes);
  });
}

cudaError_t cudaMalloc3D(cudaPitchedPtr *pointer, cudaExtent extent) {
  return apiCall([&] {
    size_t rows = 0;
    require(!__builtin_mul_overflow(extent.height, extent.depth, &rows), cudaErrorMemoryAllocation);
    checked(pointer) = {nullptr, 0, extent.width, extent.height};
    check(cudaMallocPitch(&pointer->ptr, &pointer->pitch, extent.width, rows));
  });
}

cudaError_t cudaMallocManaged(void **pointer, size_t bytes, unsigned flags) {
  return apiCall([&] {
    require(flags == cudaMemAttachGlobal || flags == cudaMemAttachHost);
    allocate(pointer, MemoryKind::Managed, bytes);
  });
}

cudaError_t cudaFree(void *pointer) {
  return apiCall([&] {
    release(pointer, {MemoryKind::Device, MemoryKind::Managed});
    if (pointer)
      Context::current().afterWait();
  });
}

cudaError_t cudaFreeAsync(void *pointer, cudaStream_t stream) {
  return apiCall([&] {
    if (captures().isCapturing(stream))
      return captures().add(stream, cudaGraphNodeTypeMemFree, recordFree(pointer));
    Device &device = Context::current().device;
    if (auto allocation = allocations().remove(pointer, &Allocation::pooled))
      return device.releaseInStream(pointer, allocation->sizeBytes + Allocations::paddingBytes,
                                    stream);
    device.synchronize(stream);
    release(pointer, {MemoryKind::Device});
  });
}

cudaError_t cudaHostAlloc(void **pointer, size_t bytes, unsigned flags) {
  return apiCall([&] {
    require(flags <= (cudaHostAllocPortable | cudaHostAllocMapped | cudaHostAllocWriteCombined));
    allocate(pointer, MemoryKind::PinnedHost, bytes, flags);
  });
}

cudaError_t cudaMallocHost(void **pointer, size_t bytes) {
  return cudaHostAlloc(pointer, bytes, cudaHostAllocDefault);
}

cudaError_t cudaFreeHost(void *pointer) {
  return apiCall([&] { release(pointer, {MemoryKind::PinnedHost}); });
}

cudaError_t cudaHostRegister(void *pointer, size_t bytes, unsigned flags) {
  return apiCall([&] {
    Context &context = Context::current();
    require(pointer && bytes);
    auto *start = static_cast<char *>(pointer);
    require(!allocations().containing(start) && !allocations().containing(start + bytes - 1),
            cudaErrorHostMemoryAlreadyRegistered);
    auto *onDevice = static_cast<char *>(context.device.registerHostMemory(pointer, bytes, flags));
    allocations().add({start, bytes, MemoryKind::RegisteredHost, Allocation::Owner::Program,
                       context.ordinal, onDevice});
  });
}

cudaError_t cudaHostUnregister(void *pointer) {
  return apiCall(
      [&] { release(pointer, {MemoryKind::RegisteredHost}, cudaErrorHostMemoryNotRegistered); });
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes *attributes, const void *pointer) {
  return apiCall([&] {
    Context::current();
    checked(attributes) = {cudaMemoryTypeUnregistered, cudaInvalidDeviceId, nullptr,
                           const_cast<void *>(pointer)};
    std::optional<Allocation> allocation = allocations().containing(pointer);
    if (!allocation)
      return;
    attributes->device = allocation->deviceOrdinal;
    attributes->devicePointer =
        allocation->startOnDevice + (static_cast<const char *>(pointer) - allocation->start);
    attributes->type =
        allocation->kind == MemoryKind::Managed ? cudaMemoryTypeManaged : cudaMemoryTypeHost;
    if (allocation->kind == MemoryKind::Device) {
      attributes->type = cudaMemoryTypeDevice;
      attributes->hostPointer = nullptr;
    }
  });
}

cudaError_t cudaHostGetDevicePointer(void **devicePointer, void *hostPointer, unsigned flags) {
  return apiCall([&] {
    cudaPointerAttributes attributes{};
    check(cudaPointerGetAttributes(&attributes, hostPointer));
    require(flags == 0 && attributes.hostPointer && attributes.devicePointer);
    checked(devicePointer) = attributes.devicePointer;
  });
}

cudaError_t cudaMemGetInfo(size_t *freeBytes, size_t *totalBytes) {
  return apiCall([&] {
    Device &device = Context::current().device;
    if (freeBytes)
      *freeBytes = device.freeMemoryBytes();
    if (totalBytes)
      *totalBytes = device.totalMemoryBytes();
  });
}

cudaError_t cudaMemAdvise(const void *pointer, size_t bytes, cudaMemoryAdvise advice, int ordinal) {
  return apiCall([&] {
    requireManaged(pointer, bytes);
    bool namesLocation =
        advice == cudaMemAdviseSetPreferredLocation || advice >= cudaMemAdviseSetAccessedBy;
    int location = namesLocation ? ordinal : cudaCpuDeviceId;
    requireLocation(location);
    Context::current().device.advise(pointer, bytes, advice, location);
  });
}

cudaError_t cudaMemPrefetchAsync(const void *pointer, size_t bytes, int ordinal,
                                 cudaStream_t stream) {
  return apiCall([&] {
    requireManaged(pointer, bytes);
    requireLocation(ordinal);
    captures().forbid(stream);
    Context::current().device.prefetch(pointer, bytes, ordinal, stream);
  });
}

// This is a promise by the program, which devices with concurrent managed access do not need.
cudaError_t cudaStreamAttachMemAsync(cudaStream_t stream, void *pointer, size_t bytes, unsigned) {
  return apiCall([&] {
    requireManaged(pointer, bytes);
    Context::current().device.streamOptions(stream);
  });
}
