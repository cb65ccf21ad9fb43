//===- Memory.cpp - Memory that graphs allocate ---------------------------===//
#include "Graph/Memory.h"

#include "Core/Immortal.h"
#include "cuda_runtime_api.h"

namespace weft::runtime {
namespace {

/// What launches have allocated and nothing has freed.
struct LiveMemory {
  std::mutex mutex;
  std::map<void *, std::shared_ptr<void>> byAddress;
};

bool isOfGraph(const Allocation &allocation) {
  return allocation.usage == &Context::at(allocation.deviceOrdinal).graphMemory;
}

bool isGraphMemory(void *pointer) {
  std::optional<Allocation> allocation = allocations().containing(pointer);
  return allocation && allocation->start == pointer && isOfGraph(*allocation);
}

/// A reset of the device may have come first.
void release(void *pointer) {
  apiCall([&] {
    if (std::optional<Allocation> allocation = allocations().remove(pointer, isOfGraph))
      Context::at(allocation->deviceOrdinal).release(*allocation);
  });
}

} // namespace

Work recordAllocation(Context &context, size_t bytes, void *&pointer) {
  pointer = bytes ? context.allocateForGraph(bytes) : nullptr;
  return [memory = std::shared_ptr<void>(pointer, release)](cudaStream_t) {
    auto &live = immortal<LiveMemory>();
    std::lock_guard lock(live.mutex);
    live.byAddress[memory.get()] = memory;
  };
}

Work recordFree(void *pointer) {
  if (!isGraphMemory(pointer))
    return recordOwnership(pointer);
  return [pointer](cudaStream_t) { freeGraphMemory(pointer); };
}

bool freeGraphMemory(void *pointer) {
  if (!isGraphMemory(pointer))
    return false;
  auto &live = immortal<LiveMemory>();
  std::lock_guard lock(live.mutex);
  live.byAddress.erase(pointer);
  return true;
}

Work recordOwnership(void *pointer) {
  return [memory = std::shared_ptr<void>(pointer, cudaFree)](cudaStream_t) {};
}

} // namespace weft::runtime
