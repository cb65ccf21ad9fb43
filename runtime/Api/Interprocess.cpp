//===- Interprocess.cpp - The API for sharing memory and events between processes ===//
#include "Core/Context.h"
#include "cuda_runtime_api.h"

using namespace weft::runtime;

namespace {

Interprocess &interprocess() {
  Interprocess *sharing = Context::current().device.interprocess();
  require(sharing, cudaErrorNotSupported);
  return *sharing;
}

std::span<char> withPadding(const Allocation &allocation) {
  return {allocation.start, allocation.sizeBytes + Allocations::paddingBytes};
}

} // namespace

cudaError_t cudaIpcGetMemHandle(cudaIpcMemHandle_t *handle, void *pointer) {
  return apiCall([&] {
    std::optional<Allocation> allocation = allocations().containing(pointer);
    require(handle && allocation && allocation->isIsolated() &&
            allocation->kind == MemoryKind::Device && !allocation->pooled);
    *handle = interprocess().share(withPadding(*allocation));
  });
}

cudaError_t cudaIpcOpenMemHandle(void **pointer, cudaIpcMemHandle_t handle, unsigned flags) {
  return apiCall([&] {
    require(pointer && flags == cudaIpcMemLazyEnablePeerAccess);
    std::span<char> memory = interprocess().open(handle);
    allocations().add({memory.data(), memory.size() - Allocations::paddingBytes, MemoryKind::Device,
                       Allocation::Owner::OtherProcess, Context::current().ordinal, memory.data()});
    *pointer = memory.data();
  });
}

cudaError_t cudaIpcCloseMemHandle(void *pointer) {
  return apiCall([&] {
    std::optional<Allocation> allocation =
        allocations().remove(pointer, [](const Allocation &found) {
          return found.owner == Allocation::Owner::OtherProcess;
        });
    require(allocation.has_value());
    interprocess().close(withPadding(*allocation));
  });
}

cudaError_t cudaIpcGetEventHandle(cudaIpcEventHandle_t *handle, cudaEvent_t event) {
  return apiCall([&] { checked(handle) = interprocess().share(event); });
}

cudaError_t cudaIpcOpenEventHandle(cudaEvent_t *event, cudaIpcEventHandle_t handle) {
  return apiCall([&] { checked(event) = interprocess().open(handle); });
}
