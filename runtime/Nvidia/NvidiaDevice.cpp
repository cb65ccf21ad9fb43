//===- NvidiaDevice.cpp - The back ends on NVIDIA's GPUs ------------------===//
//
// Work goes to the GPU's primary context, and pointers, streams and events are the driver's own, so
// that PyTorch and NVIDIA's libraries can work beside Weft in one process.
//
//===----------------------------------------------------------------------===//
#include "Nvidia/NvidiaDevice.h"

#include "Nvidia/NvidiaProgram.h"
#include "Nvidia/SassProgram.h"

namespace weft::runtime {
namespace {

bool isLinear(const Copy &copy) { return copy.extent.height == 1 && copy.extent.depth == 1; }

DriverCopy describe(const Copy &copy) {
  auto side = [&](const Pitched &memory, bool onDevice) {
    DriverCopy::Side side;
    if (onDevice || copy.kind == cudaMemcpyDefault) {
      side.deviceAddress = memory.start;
    } else {
      side.memory = DriverCopy::Memory::Host;
      side.hostAddress = memory.start;
    }
    side.pitch = memory.rowPitch;
    side.height = std::max(memory.rowsPerSlice, copy.extent.height);
    return side;
  };
  return {side(copy.from, copy.fromDevice()), side(copy.to, copy.toDevice()), copy.extent.width,
          copy.extent.height, copy.extent.depth};
}

bool isReady(cudaError_t result) {
  if (result != cudaErrorNotReady)
    check(result);
  return result == cudaSuccess;
}

class NvidiaInterprocess : public Interprocess {
public:
  cudaIpcMemHandle_t share(std::span<char> memory) override {
    return query(driver().cuIpcGetMemHandle, memory.data());
  }
  std::span<char> open(const cudaIpcMemHandle_t &handle) override {
    void *start = query(driver().cuIpcOpenMemHandle, handle, cudaIpcMemLazyEnablePeerAccess);
    size_t bytes = 0;
    query(driver().cuMemGetAddressRange, &bytes, start);
    return {static_cast<char *>(start), bytes};
  }
  void close(std::span<char> memory) override {
    check(driver().cuIpcCloseMemHandle(memory.data()));
  }
  cudaIpcEventHandle_t share(cudaEvent_t event) override {
    return query(driver().cuIpcGetEventHandle, event);
  }
  cudaEvent_t open(const cudaIpcEventHandle_t &handle) override {
    return query(driver().cuIpcOpenEventHandle, handle);
  }
};

class NvidiaDevice : public Device {
public:
  NvidiaDevice(int ordinal, CompileTarget::Product product)
      : handle(query(cu.cuDeviceGet, ordinal)), product(product) {}

  std::string name() override {
    std::array<char, 256> text{};
    check(cu.cuDeviceGetName(text.data(), text.size() - 1, handle));
    return text.data();
  }
  cudaUUID_t uuid() override { return query(cu.cuDeviceGetUuid, handle); }
  int attribute(cudaDeviceAttr attribute) override {
    return query(cu.cuDeviceGetAttribute, attribute, handle);
  }
  size_t totalMemoryBytes() override { return query(cu.cuDeviceTotalMem, handle); }
  bool canAccessPeer(Device &peer) override {
    return query(cu.cuDeviceCanAccessPeer, handle, static_cast<NvidiaDevice &>(peer).handle);
  }
  int peerAttribute(cudaDeviceP2PAttr attribute, Device &peer) override {
    return query(cu.cuDeviceGetP2PAttribute, attribute, handle,
                 static_cast<NvidiaDevice &>(peer).handle);
  }

  void activate() override {
    // Another library may have switched this thread to another context since the last call.
    DriverContext own = context();
    if (query(cu.cuCtxGetCurrent) != own)
      check(cu.cuCtxSetCurrent(own));
  }
  void synchronize() override { check(cu.cuCtxSynchronize()); }
  // Only destroying the context would clear a fault, and other libraries have their state in it.
  void reset() override {}
  void setPeerAccess(Device &peer, bool enabled) override {
    DriverContext other = static_cast<NvidiaDevice &>(peer).context();
    check(enabled ? cu.cuCtxEnablePeerAccess(other, 0) : cu.cuCtxDisablePeerAccess(other));
  }

  size_t freeMemoryBytes() override {
    size_t totalBytes = 0;
    return query(cu.cuMemGetInfo, &totalBytes);
  }
  void *allocate(MemoryKind kind, size_t bytes, unsigned hostFlags) override {
    if (kind == MemoryKind::Device)
      return query(cu.cuMemAlloc, bytes);
    if (kind == MemoryKind::Managed)
      return query(cu.cuMemAllocManaged, bytes, cudaMemAttachGlobal);
    return query(cu.cuMemHostAlloc, bytes, hostFlags | cudaHostAllocMapped);
  }
  void *registerHostMemory(void *pointer, size_t bytes, unsigned flags) override {
    check(cu.cuMemHostRegister(pointer, bytes, flags | cudaHostRegisterMapped));
    return query(cu.cuMemHostGetDevicePointer, pointer, 0);
  }
  void release(MemoryKind kind, void *pointer, size_t) override {
    if (kind == MemoryKind::RegisteredHost)
      check(cu.cuMemHostUnregister(pointer));
    else
      check(kind == MemoryKind::PinnedHost ? cu.cuMemFreeHost(pointer) : cu.cuMemFree(pointer));
  }
  void *allocateInStream(size_t bytes, cudaStream_t stream) override {
    return query(cu.cuMemAllocAsync, bytes, stream);
  }
  void releaseInStream(void *pointer, size_t, cudaStream_t stream) override {
    check(cu.cuMemFreeAsync(pointer, stream));
  }
  void setPoolThreshold(uint64_t bytes) override {
    DriverPool pool = query(cu.cuDeviceGetDefaultMemPool, handle);
    check(cu.cuMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &bytes));
  }
  void trimPool(size_t keptBytes) override {
    check(cu.cuMemPoolTrimTo(query(cu.cuDeviceGetDefaultMemPool, handle), keptBytes));
  }
  void setPoolAccess(const cudaMemAccessDesc &access) override {
    check(cu.cuMemPoolSetAccess(query(cu.cuDeviceGetDefaultMemPool, handle), &access, 1));
  }
  Interprocess *interprocess() override { return &sharing; }
  bool isShared() override { return true; }
  void advise(const void *pointer, size_t bytes, cudaMemoryAdvise advice, int ordinal) override {
    check(cu.cuMemAdvise(pointer, bytes, advice, handleOf(ordinal)));
  }
  void prefetch(const void *pointer, size_t bytes, int ordinal, cudaStream_t stream) override {
    check(cu.cuMemPrefetchAsync(pointer, bytes, handleOf(ordinal), stream));
  }

  void copy(const Copy &copy) override {
    if (isLinear(copy))
      return check(cu.cuMemcpy(copy.to.start, copy.from.start, copy.extent.width));
    DriverCopy description = describe(copy);
    check(cu.cuMemcpy3D(&description));
  }
  void copyAsync(const Copy &copy, cudaStream_t stream) override {
    if (isLinear(copy))
      return check(cu.cuMemcpyAsync(copy.to.start, copy.from.start, copy.extent.width, stream));
    DriverCopy description = describe(copy);
    check(cu.cuMemcpy3DAsync(&description, stream));
  }
  void fill(const Fill &fill, cudaStream_t stream) override {
    auto fillRows = [&](auto function) {
      check(function(fill.to.start, fill.to.rowPitch, fill.value, fill.widthBytes / fill.valueBytes,
                     fill.height, stream));
    };
    if (fill.valueBytes == 4)
      fillRows(cu.cuMemsetD2D32Async);
    else if (fill.valueBytes == 2)
      fillRows(cu.cuMemsetD2D16Async);
    else if (fill.height > 1)
      fillRows(cu.cuMemsetD2D8Async);
    else
      check(cu.cuMemsetD8Async(fill.to.start, fill.value, fill.widthBytes, stream));
  }

  PriorityRange streamPriorities() override {
    PriorityRange range;
    check(cu.cuCtxGetStreamPriorityRange(&range.least, &range.greatest));
    return range;
  }
  cudaStream_t createStream(StreamOptions options) override {
    return query(cu.cuStreamCreateWithPriority, options.flags, options.priority);
  }
  StreamOptions streamOptions(cudaStream_t stream) override {
    StreamOptions options;
    check(cu.cuStreamGetFlags(stream, &options.flags));
    check(cu.cuStreamGetPriority(stream, &options.priority));
    return options;
  }
  void destroyStream(cudaStream_t stream) override {
    scratch.forget(stream);
    check(cu.cuStreamDestroy(stream));
  }
  void synchronize(cudaStream_t stream) override { check(cu.cuStreamSynchronize(stream)); }
  bool isDone(cudaStream_t stream) override { return isReady(cu.cuStreamQuery(stream)); }
  void waitEvent(cudaStream_t stream, cudaEvent_t event) override {
    check(cu.cuStreamWaitEvent(stream, event, 0));
  }
  void callHost(cudaStream_t stream, std::function<void()> function) override {
    using Function = std::function<void()>;
    auto callOnce = [](void *owned) {
      (*std::unique_ptr<Function>(static_cast<Function *>(owned)))();
    };
    auto *owned = new Function(std::move(function));
    cudaError_t result = cu.cuLaunchHostFunc(stream, callOnce, owned);
    if (result != cudaSuccess)
      delete owned;
    check(result);
  }

  cudaEvent_t createEvent(unsigned flags) override { return query(cu.cuEventCreate, flags); }
  void destroyEvent(cudaEvent_t event) override { check(cu.cuEventDestroy(event)); }
  void recordEvent(cudaEvent_t event, cudaStream_t stream) override {
    check(cu.cuEventRecord(event, stream));
  }
  void synchronize(cudaEvent_t event) override { check(cu.cuEventSynchronize(event)); }
  bool isDone(cudaEvent_t event) override { return isReady(cu.cuEventQuery(event)); }
  float elapsedMilliseconds(cudaEvent_t start, cudaEvent_t end) override {
    return query(cu.cuEventElapsedTime, start, end);
  }

  CompileTarget compileTarget() override {
    int capability = 10 * attribute(cudaDevAttrComputeCapabilityMajor) +
                     attribute(cudaDevAttrComputeCapabilityMinor);
    return {product, "cuda:" + std::to_string(capability), {}};
  }
  std::unique_ptr<Program> load(const CompiledKernel &kernel) override {
    if (product == CompileTarget::Product::Cubin)
      return std::make_unique<SassProgram>(kernel, *this);
    return std::make_unique<NvidiaProgram>(kernel, *this, scratch);
  }

private:
  /// Creating a context takes time and memory, so it waits until the device is used.
  DriverContext context() {
    if (!primaryContext.load())
      primaryContext = query(cu.cuDevicePrimaryCtxRetain, handle);
    return primaryContext.load();
  }
  int handleOf(int ordinal) {
    return ordinal == cudaCpuDeviceId ? ordinal : query(cu.cuDeviceGet, ordinal);
  }

  const Driver &cu = driver();
  const int handle;
  const CompileTarget::Product product;
  std::atomic<DriverContext> primaryContext = nullptr;
  GpuScratch scratch;
  NvidiaInterprocess sharing;
};

} // namespace

Devices openNvidiaDevices(CompileTarget::Product product) {
  Devices devices;
  for (int ordinal = 0, count = query(driver().cuDeviceGetCount); ordinal < count; ++ordinal)
    devices.push_back(std::make_unique<NvidiaDevice>(ordinal, product));
  return devices;
}

} // namespace weft::runtime
