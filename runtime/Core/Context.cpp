//===- Context.cpp - The runtime's state for one device -------------------===//
#include "Core/Context.h"

#include "weft/runtime_state.h"

#include <utility>

namespace weft::runtime {

constexpr size_t heapHeaderBytes = roundUp(sizeof(__weft_heap_state), 256);

LaunchLimits::LaunchLimits(Device &device) {
  auto get = [&](cudaDeviceAttr attribute) {
    return static_cast<uint32_t>(device.attribute(attribute));
  };
  grid = {get(cudaDevAttrMaxGridDimX), get(cudaDevAttrMaxGridDimY), get(cudaDevAttrMaxGridDimZ)};
  block = {get(cudaDevAttrMaxBlockDimX), get(cudaDevAttrMaxBlockDimY),
           get(cudaDevAttrMaxBlockDimZ)};
  blockThreads = get(cudaDevAttrMaxThreadsPerBlock);
  sharedBytes = get(cudaDevAttrMaxSharedMemoryPerBlock);
  sharedBytesOptIn = get(cudaDevAttrMaxSharedMemoryPerBlockOptin);
  reservedSharedBytes = get(cudaDevAttrReservedSharedMemoryPerBlock);
  multiprocessors = get(cudaDevAttrMultiProcessorCount);
  multiprocessorBlocks = get(cudaDevAttrMaxBlocksPerMultiprocessor);
  multiprocessorThreads = get(cudaDevAttrMaxThreadsPerMultiProcessor);
  multiprocessorSharedBytes = get(cudaDevAttrMaxSharedMemoryPerMultiprocessor);
}

Context::Context(int ordinal, std::unique_ptr<Device> backend)
    : ordinal(ordinal), ownedDevice(std::move(backend)), device(*ownedDevice), limits(device),
      timeline(device), reports(*this) {
  resourceLimits[cudaLimitStackSize] = 1024;
  resourceLimits[cudaLimitPrintfFifoSize] = 8 << 20;
  resourceLimits[cudaLimitMallocHeapSize] = 8 << 20;
  resourceLimits[cudaLimitMaxL2FetchGranularity] = 64;
}

void Context::poison(cudaError_t error) {
  cudaError_t healthy = cudaSuccess;
  stickyError.compare_exchange_strong(healthy, error);
}

void Context::checkHealth() const { check(stickyError); }

void Context::forgive() {
  device.reset();
  stickyError = cudaSuccess;
}

void Context::reset() {
  device.reset();
  device.activate();
  reports.collectAll();
  for (const Allocation &allocation : allocations().removeAllOfProgram(ordinal))
    release(allocation);
  std::lock_guard lock(loading);
  if (heapStart)
    releaseOwn(std::exchange(heapStart, nullptr));
  for (auto &[module, segment] : segments)
    segment.initialise();
  stickyError = cudaSuccess;
}

void Context::synchronize() {
  reports.collectAll();
  checkHealth();
}

void Context::afterWait() {
  reports.collectIfAny();
  checkHealth();
}

void Context::compileFor(cudaStream_t on, const std::function<void()> &compile) {
  try {
    timeline.pause(on, compile);
  } catch (const Failure &failure) {
    // Many programs never check a launch. They must not go on to read results that were never
    // computed.
    if (failure.code != cudaErrorInvalidResourceHandle)
      poison(failure.code);
    throw;
  } catch (const std::exception &) {
    poison(cudaErrorOperatingSystem);
    throw;
  }
}

void *Context::allocate(MemoryKind kind, size_t bytes, Allocation::Owner owner,
                        unsigned hostFlags) {
  require(bytes <= PTRDIFF_MAX, cudaErrorMemoryAllocation);
  auto *start =
      static_cast<char *>(device.allocate(kind, bytes + Allocations::paddingBytes, hostFlags));
  allocations().add({start, bytes, kind, owner, ordinal, start});
  return start;
}

void *Context::allocateInStream(size_t bytes, cudaStream_t on, PoolUsage &usage) {
  require(bytes <= PTRDIFF_MAX, cudaErrorMemoryAllocation);
  auto *start = static_cast<char *>(device.allocateInStream(bytes + Allocations::paddingBytes, on));
  allocations().add({start, bytes, MemoryKind::Device, Allocation::Owner::Program, ordinal, start,
                     /*pooled=*/true, &usage});
  return start;
}

void *Context::allocateForGraph(size_t bytes) {
  void *start = allocate(MemoryKind::Device, bytes, Allocation::Owner::Program);
  Allocation allocation = allocations().remove(start, &Allocation::isIsolated).value();
  allocation.usage = &graphMemory;
  allocations().add(allocation);
  return start;
}

void Context::release(const Allocation &allocation) {
  device.activate();
  device.release(allocation.kind, allocation.start,
                 allocation.sizeBytes + Allocations::paddingBytes);
}

void Context::releaseOwn(void *start) {
  release(allocations().remove(start, [](const Allocation &) { return true; }).value());
}

cudaStream_t Context::ownStream() {
  std::call_once(streamCreated, [&] { stream = device.createStream({cudaStreamNonBlocking}); });
  return stream;
}

void Context::upload(void *to, const void *from, size_t bytes) {
  device.copyAsync(linearCopy(to, from, bytes, cudaMemcpyHostToDevice), ownStream());
  device.synchronize(ownStream());
}

void Context::download(void *to, const void *from, size_t bytes) {
  device.copyAsync(linearCopy(to, from, bytes, cudaMemcpyDeviceToHost), ownStream());
  device.synchronize(ownStream());
}

void Context::clear(void *to, size_t bytes) {
  device.fill({{static_cast<char *>(to), bytes}, bytes}, ownStream());
  device.synchronize(ownStream());
}

std::unique_lock<std::mutex> Context::beginCooperativeLaunch(cudaStream_t on) {
  std::unique_lock lock(cooperating);
  if (cooperativeStream && *cooperativeStream != StreamKey(on))
    device.synchronize();
  cooperativeStream = StreamKey(on);
  return lock;
}

void Context::clearGridBarriers() {
  std::lock_guard lock(loading);
  for (auto &[module, variables] : segments)
    if (const DataSymbol *barrier = module->findSymbol("__weft_grid_barrier"))
      clear(variables.start() + barrier->offsetBytes, barrier->sizeBytes);
}

DataSegment &Context::segment(Module &module) {
  std::lock_guard lock(loading);
  return segments.try_emplace(&module, *this, module).first->second;
}

void Context::setLimit(cudaLimit limit, size_t value) {
  const bool sizesBuffer = limit == cudaLimitMallocHeapSize || limit == cudaLimitPrintfFifoSize ||
                           limit == cudaLimitDevRuntimePendingLaunchCount;
  if (!sizesBuffer) {
    resourceLimits[limit] = value;
    return;
  }
  synchronize();
  std::lock_guard lock(loading);
  if (limit == cudaLimitMallocHeapSize && heapStart) {
    __weft_heap_state state = {};
    download(&state, heapStart, sizeof state);
    if (state.usedBytes != heapHeaderBytes)
      fail(cudaErrorInvalidValue, "the device heap cannot be resized once a kernel has used it");
    releaseOwn(std::exchange(heapStart, nullptr));
  }
  resourceLimits[limit] = value;
  for (auto &[module, segment] : segments)
    segment.applyLimits();
}

void *Context::heap() {
  std::lock_guard lock(loading);
  if (heapStart)
    return heapStart;
  // Blocks are rounded up to powers of two and keep their size once freed, so a program needs more
  // than it would under CUDA. Free lists can address 2^36 bytes.
  constexpr size_t slack = 4, addressableBytes = size_t{1} << 36;
  __weft_heap_state state = {};
  state.usedBytes = heapHeaderBytes;
  state.capacityBytes = std::min<size_t>(
      state.usedBytes + slack * resourceLimits[cudaLimitMallocHeapSize], addressableBytes);
  heapStart = allocate(MemoryKind::Device, state.capacityBytes, Allocation::Owner::Runtime);
  upload(heapStart, &state, sizeof state);
  return heapStart;
}

} // namespace weft::runtime
