//===- Pools.cpp - The API for memory pools -------------------------------===//
//
// A device has one real pool. Those that a program sees all draw on it, and only keep their own
// settings and counts. What the device holds for reuse is not counted.
//
//===----------------------------------------------------------------------===//
#include "Core/Immortal.h"
#include "Graph/Capture.h"
#include "Graph/Memory.h"
#include "cuda_runtime_api.h"

using namespace weft::runtime;

namespace {

struct Pool {
  Context &context;
  /// Zero for no limit.
  size_t maxBytes = 0;
  PoolUsage usage = {};
  std::atomic<uint64_t> releaseThreshold = 0;
  /// Permissions, which need not be used. Indexed by `cudaMemPoolAttr`.
  std::array<std::atomic<int>, cudaMemPoolAttrReleaseThreshold> mayReuse = {1, 1, 1, 1};
  bool isDestroyed = false;
};

class Pools {
public:
  struct OfDevice {
    Pool *initial = nullptr;
    std::atomic<Pool *> current = nullptr;
  };

  Pools() {
    for (int ordinal = 0; ordinal < Context::count(); ++ordinal)
      devices[ordinal].current = devices[ordinal].initial = &create(ordinal, 0);
  }

  /// A pool stays in memory, since its allocations may outlive it.
  Pool &create(int ordinal, size_t maxBytes) {
    std::lock_guard lock(mutex);
    return all.emplace_back(Context::at(ordinal), maxBytes);
  }
  OfDevice &of(int ordinal) { return devices[Context::at(ordinal).ordinal]; }

private:
  std::mutex mutex;
  std::deque<Pool> all;
  std::array<OfDevice, maxDevices> devices;
};

Pools &pools() { return immortal<Pools>(); }
cudaMemPool_t handleOf(Pool *pool) { return reinterpret_cast<cudaMemPool_t>(pool); }

Pool &poolOf(cudaMemPool_t handle) {
  Pool &pool = checked(reinterpret_cast<Pool *>(handle));
  require(!pool.isDestroyed);
  return pool;
}

Device &activeDevice(Pool &pool) {
  pool.context.device.activate();
  return pool.context.device;
}

void allocateFrom(Pool &pool, void *&pointer, size_t bytes, cudaStream_t stream) {
  pointer = nullptr;
  Context::current();
  if (captures().isCapturing(stream))
    return captures().add(stream, cudaGraphNodeTypeMemAlloc,
                          recordAllocation(pool.context, bytes, pointer));
  require(!pool.maxBytes || bytes <= pool.maxBytes - pool.usage.bytes, cudaErrorMemoryAllocation);
  if (bytes)
    pointer = pool.context.allocateInStream(bytes, stream, pool.usage);
}

bool isPermission(cudaMemPoolAttr attribute) {
  return attribute >= cudaMemPoolReuseFollowEventDependencies &&
         attribute < cudaMemPoolAttrReleaseThreshold;
}
bool isPeak(cudaMemPoolAttr attribute) {
  return attribute == cudaMemPoolAttrReservedMemHigh || attribute == cudaMemPoolAttrUsedMemHigh;
}

} // namespace

cudaError_t cudaMallocAsync(void **pointer, size_t bytes, cudaStream_t stream) {
  return apiCall([&] {
    allocateFrom(*pools().of(Context::current().ordinal).current, checked(pointer), bytes, stream);
  });
}

cudaError_t cudaMallocFromPoolAsync(void **pointer, size_t bytes, cudaMemPool_t pool,
                                    cudaStream_t stream) {
  return apiCall([&] { allocateFrom(poolOf(pool), checked(pointer), bytes, stream); });
}

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t *pool, int ordinal) {
  return apiCall([&] { checked(pool) = handleOf(pools().of(ordinal).initial); });
}

cudaError_t cudaDeviceGetMemPool(cudaMemPool_t *pool, int ordinal) {
  return apiCall([&] { checked(pool) = handleOf(pools().of(ordinal).current); });
}

cudaError_t cudaDeviceSetMemPool(int ordinal, cudaMemPool_t pool) {
  return apiCall([&] {
    require(poolOf(pool).context.ordinal == ordinal, cudaErrorInvalidDevice);
    pools().of(ordinal).current = &poolOf(pool);
  });
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t *pool, const cudaMemPoolProps *properties) {
  return apiCall([&] {
    require(pool && checked(properties).allocType == cudaMemAllocationTypePinned);
    require(properties->location.type == cudaMemLocationTypeDevice &&
                properties->handleTypes == cudaMemHandleTypeNone,
            cudaErrorNotSupported);
    *pool = handleOf(&pools().create(properties->location.id, properties->maxSize));
  });
}

cudaError_t cudaMemPoolDestroy(cudaMemPool_t handle) {
  return apiCall([&] {
    Pool *pool = &poolOf(handle);
    Pools::OfDevice &device = pools().of(pool->context.ordinal);
    require(pool != device.initial);
    pool->isDestroyed = true;
    device.current.compare_exchange_strong(pool, device.initial);
  });
}

cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t handle, cudaMemPoolAttr attribute, void *value) {
  return apiCall([&] {
    Pool &pool = poolOf(handle);
    if (isPermission(attribute)) {
      checked(static_cast<int *>(value)) = pool.mayReuse[attribute];
      return;
    }
    require(attribute >= cudaMemPoolAttrReleaseThreshold &&
            attribute <= cudaMemPoolAttrUsedMemHigh);
    uint64_t &bytes = checked(static_cast<uint64_t *>(value));
    if (attribute == cudaMemPoolAttrReleaseThreshold)
      bytes = pool.releaseThreshold;
    else
      bytes = isPeak(attribute) ? pool.usage.peakBytes : pool.usage.bytes;
  });
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t handle, cudaMemPoolAttr attribute, void *value) {
  return apiCall([&] {
    Pool &pool = poolOf(handle);
    if (isPermission(attribute)) {
      pool.mayReuse[attribute] = checked(static_cast<int *>(value));
      return;
    }
    uint64_t bytes = checked(static_cast<uint64_t *>(value));
    if (attribute == cudaMemPoolAttrReleaseThreshold)
      return activeDevice(pool).setPoolThreshold(pool.releaseThreshold = bytes);
    require(isPeak(attribute) && bytes == 0);
    pool.usage.peakBytes = pool.usage.bytes.load();
  });
}

cudaError_t cudaMemPoolSetAccess(cudaMemPool_t pool, const cudaMemAccessDesc *access,
                                 size_t count) {
  return apiCall([&] {
    require(access || !count);
    Device &owner = activeDevice(poolOf(pool));
    for (const cudaMemAccessDesc &each : std::span(access, count)) {
      require(each.location.type == cudaMemLocationTypeDevice, cudaErrorNotSupported);
      Device &user = Context::at(each.location.id).device;
      // Access is never withdrawn, since another pool may need it.
      if (&user == &owner || each.flags == cudaMemAccessFlagsProtNone)
        continue;
      require(user.canAccessPeer(owner), cudaErrorInvalidDevice);
      owner.setPoolAccess(each);
    }
  });
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t pool, size_t keptBytes) {
  return apiCall([&] { activeDevice(poolOf(pool)).trimPool(keptBytes); });
}

cudaError_t cudaDeviceGetGraphMemAttribute(int ordinal, cudaGraphMemAttributeType attribute,
                                           void *value) {
  return apiCall([&] {
    require(static_cast<unsigned>(attribute) <= cudaGraphMemAttrReservedMemHigh);
    const PoolUsage &usage = Context::at(ordinal).graphMemory;
    bool wantsPeak =
        attribute == cudaGraphMemAttrUsedMemHigh || attribute == cudaGraphMemAttrReservedMemHigh;
    checked(static_cast<uint64_t *>(value)) = wantsPeak ? usage.peakBytes : usage.bytes;
  });
}

// Graphs keep no memory for reuse.
cudaError_t cudaDeviceGraphMemTrim(int ordinal) {
  return apiCall([&] { Context::at(ordinal); });
}
