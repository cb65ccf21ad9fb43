//===- Devices.cpp - The API for choosing and controlling a device --------===//
#include "Core/Context.h"
#include "cuda_profiler_api.h"

using namespace weft::runtime;

namespace {

std::atomic<size_t> &resourceLimit(cudaLimit limit) {
  auto &limits = Context::current().resourceLimits;
  require(static_cast<size_t>(limit) < limits.size(), cudaErrorUnsupportedLimit);
  return limits[limit];
}

void setPeerAccess(int peer, bool enabled) {
  Context &context = Context::current();
  require(peer != context.ordinal, cudaErrorInvalidDevice);
  context.device.setPeerAccess(Context::at(peer).device, enabled);
}

} // namespace

cudaError_t cudaGetDevice(int *ordinal) {
  return apiCall([&] { checked(ordinal) = Context::selected().ordinal; });
}

cudaError_t cudaSetDevice(int ordinal) {
  return apiCall([&] { Context::select(ordinal); });
}

cudaError_t cudaDeviceSynchronize() {
  return apiCall([] { Context::current().synchronize(); });
}

cudaError_t cudaDeviceReset() {
  return apiCall([] {
    Context::selected().reset();
    lastError() = cudaSuccess;
  });
}

cudaError_t cudaThreadSynchronize() { return cudaDeviceSynchronize(); }
cudaError_t cudaThreadExit() { return cudaDeviceReset(); }

cudaError_t cudaThreadSetLimit(cudaLimit limit, size_t value) {
  return cudaDeviceSetLimit(limit, value);
}
cudaError_t cudaThreadGetLimit(size_t *value, cudaLimit limit) {
  return cudaDeviceGetLimit(value, limit);
}
cudaError_t cudaThreadSetCacheConfig(cudaFuncCache preference) {
  return cudaDeviceSetCacheConfig(preference);
}

cudaError_t cudaDeviceSetLimit(cudaLimit limit, size_t value) {
  return apiCall([&] {
    require(value <= Context::current().device.totalMemoryBytes(), cudaErrorMemoryAllocation);
    if (resourceLimit(limit) != value)
      Context::current().setLimit(limit, value);
  });
}

cudaError_t cudaDeviceGetLimit(size_t *value, cudaLimit limit) {
  return apiCall([&] { checked(value) = resourceLimit(limit); });
}

cudaError_t cudaDeviceEnablePeerAccess(int peer, unsigned flags) {
  return apiCall([&] {
    require(flags == 0);
    setPeerAccess(peer, true);
  });
}

cudaError_t cudaDeviceDisablePeerAccess(int peer) {
  return apiCall([&] { setPeerAccess(peer, false); });
}

// The rest are preferences, which cannot change a result and which CUDA may disregard too.

cudaError_t cudaSetDeviceFlags(unsigned flags) {
  return apiCall([&] {
    require(flags <= 0xff);
    Context::selected().flags = flags | cudaDeviceMapHost;
  });
}

cudaError_t cudaGetDeviceFlags(unsigned *flags) {
  return apiCall([&] { checked(flags) = Context::selected().flags; });
}

cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache preference) {
  return apiCall([&] { Context::current().cachePreference = preference; });
}

cudaError_t cudaDeviceGetCacheConfig(cudaFuncCache *preference) {
  return apiCall([&] { checked(preference) = Context::current().cachePreference; });
}

cudaError_t cudaDeviceSetSharedMemConfig(cudaSharedMemConfig) { return apiCall(Context::current); }
cudaError_t cudaCtxResetPersistingL2Cache() { return apiCall(Context::current); }

// A profiler sees the whole run.
cudaError_t cudaProfilerStart() { return apiCall(Context::current); }
cudaError_t cudaProfilerStop() { return apiCall(Context::current); }
