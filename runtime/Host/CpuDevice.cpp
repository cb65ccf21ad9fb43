//===- CpuDevice.cpp - The CPU back end -----------------------------------===//
//
// Work runs when it is submitted, and has finished when the call returns. That order respects every
// dependency that streams and events can express, so a stream is only a handle and an event is only
// a time.
//
//===----------------------------------------------------------------------===//
#include "Host/CpuDevice.h"

#include "Core/Guest.h"
#include "Core/Handles.h"
#include "Core/Immortal.h"
#include "Core/Sanitizing.h"
#include "Core/Settings.h"
#include "Cpu/CpuInterprocess.h"
#include "Cpu/CpuProgram.h"
#include "Cpu/Faults.h"
#include "Cpu/KernelLibrary.h"
#include "Cpu/Pages.h"
#include "Cpu/Processor.h"
#include "Sanitize/GuardedHeap.h"
#include "Sanitize/SanitizedProgram.h"

#include <chrono>
#include <dlfcn.h>
#include <set>

namespace weft::runtime {
namespace {

/// Copies and fills are shared among threads in pieces of this size.
constexpr size_t pieceBytes = 256 << 10;

/// Checked kernels run on the launching thread, which may be capturing messages.
void failLaunch(const char *finding) {
  writeMessages(finding);
  abandonKernel();
}

struct Event {
  unsigned flags;
  std::optional<std::chrono::steady_clock::time_point> time;
};

class CpuDevice : public Device {
public:
  explicit CpuDevice(unsigned threads) : engine(threads, settings().check) {}

  std::string name() override { return processorName(); }
  cudaUUID_t uuid() override { return {}; }
  int attribute(cudaDeviceAttr attribute) override {
    // The sanitizer reports a kernel that reaches the host's memory, as most GPUs would.
    if (isGuarded && attribute == cudaDevAttrPageableMemoryAccess)
      return 0;
    return processorAttribute(attribute, engine.pool.size());
  }
  size_t totalMemoryBytes() override { return physicalMemoryBytes(); }
  bool canAccessPeer(Device &) override { return true; }

  void activate() override { check(reportedFault); }
  void synchronize() override {
    if (cudaError_t fault = engine.fault)
      fail(reportedFault = fault);
  }
  void reset() override { reportedFault = engine.fault = cudaSuccess; }
  bool continueAfterFork() override {
    // The old pool's threads are not in this process, so it cannot be destroyed.
    std::construct_at(&engine.pool, engine.pool.size());
    return true;
  }
  void setPeerAccess(Device &peer, bool enabled) override {
    std::lock_guard lock(peering);
    if (enabled)
      require(peers.insert(&peer).second, cudaErrorPeerAccessAlreadyEnabled);
    else
      require(peers.erase(&peer), cudaErrorPeerAccessNotEnabled);
  }

  // The system's own figure leaves out the file cache, which it gives up on demand.
  size_t freeMemoryBytes() override {
    return totalMemoryBytes() - std::min(totalMemoryBytes(), allocatedBytes.load());
  }
  void *allocate(MemoryKind, size_t bytes, unsigned) override {
    void *start = isGuarded ? guardedHeap().allocate(bytes) : allocatePages(bytes);
    require(start != nullptr, cudaErrorMemoryAllocation);
    allocatedBytes += bytes;
    return start;
  }
  void *registerHostMemory(void *pointer, size_t, unsigned) override { return pointer; }
  void release(MemoryKind kind, void *pointer, size_t bytes) override {
    if (kind == MemoryKind::RegisteredHost)
      return;
    sharing.withdraw(pointer);
    if (isGuarded)
      guardedHeap().release(pointer);
    else
      freePages(pointer, bytes);
    allocatedBytes -= bytes;
  }
  void *allocateInStream(size_t bytes, cudaStream_t stream) override {
    checkStream(stream);
    return allocate(MemoryKind::Device, bytes, 0);
  }
  void releaseInStream(void *pointer, size_t bytes, cudaStream_t stream) override {
    checkStream(stream);
    release(MemoryKind::Device, pointer, bytes);
  }
  void setPoolThreshold(uint64_t) override {} // It keeps none.
  Interprocess *interprocess() override { return &sharing; }
  bool isShared() override { return guest().usesHostMemory; }
  // All memory is in one place already.
  void advise(const void *, size_t, cudaMemoryAdvise, int) override {}
  void prefetch(const void *, size_t, int, cudaStream_t stream) override { checkStream(stream); }

  void copy(const Copy &copy) override {
    synchronize();
    copyAsync(copy, nullptr);
  }
  void copyAsync(const Copy &copy, cudaStream_t stream) override {
    checkStream(stream);
    forEachPiece(copy.extent, [&](size_t x, size_t y, size_t z, size_t bytes) {
      std::memmove(copy.to.row(y, z) + x, copy.from.row(y, z) + x, bytes);
    });
  }
  void fill(const Fill &fill, cudaStream_t stream) override {
    checkStream(stream);
    forEachPiece({fill.widthBytes, fill.height, 1}, [&](size_t x, size_t y, size_t, size_t bytes) {
      fill.write(fill.to.row(y, 0) + x, bytes);
    });
  }

  PriorityRange streamPriorities() override { return {}; }
  cudaStream_t createStream(StreamOptions options) override {
    return streams.create({options.flags, 0});
  }
  StreamOptions streamOptions(cudaStream_t stream) override {
    bool builtIn = !stream || stream == cudaStreamLegacy || stream == cudaStreamPerThread;
    return builtIn ? StreamOptions() : streams.get(stream);
  }
  void destroyStream(cudaStream_t stream) override { streams.destroy(stream); }
  void synchronize(cudaStream_t stream) override {
    checkStream(stream);
    synchronize();
  }
  bool isDone(cudaStream_t stream) override {
    synchronize(stream);
    return true;
  }
  void waitEvent(cudaStream_t stream, cudaEvent_t event) override {
    checkStream(stream);
    events.get(event);
  }
  void callHost(cudaStream_t stream, std::function<void()> function) override {
    synchronize(stream);
    function();
  }

  cudaEvent_t createEvent(unsigned flags) override { return events.create({flags, std::nullopt}); }
  void destroyEvent(cudaEvent_t event) override { events.destroy(event); }
  void recordEvent(cudaEvent_t event, cudaStream_t stream) override {
    checkStream(stream);
    events.set(event, {events.get(event).flags, std::chrono::steady_clock::now()});
  }
  void synchronize(cudaEvent_t event) override {
    events.get(event);
    synchronize();
  }
  bool isDone(cudaEvent_t event) override {
    synchronize(event);
    return true;
  }
  float elapsedMilliseconds(cudaEvent_t start, cudaEvent_t end) override {
    auto timeOf = [&](cudaEvent_t handle) {
      Event event = events.get(handle);
      require(event.time && !(event.flags & cudaEventDisableTiming),
              cudaErrorInvalidResourceHandle);
      return *event.time;
    };
    return std::chrono::duration<float, std::milli>(timeOf(end) - timeOf(start)).count();
  }

  CompileTarget compileTarget() override {
    using Product = CompileTarget::Product;
    return {engine.checking ? Product::CheckedCpuLibrary : Product::CpuLibrary, "cpu", identity};
  }
  std::unique_ptr<Program> load(const CompiledKernel &kernel) override {
    if (const PrecompiledVariant *linked = kernel.precompiled)
      return std::make_unique<CpuProgram>(kernel.manifest, linked->entry, *linked->workspaceBytes,
                                          engine);
    void *library = openKernelLibrary(kernel);
    if (void *tables = library ? dlsym(library, sanitizedKernelSymbol) : nullptr)
      return std::make_unique<SanitizedProgram>(kernel.manifest,
                                                *static_cast<SanitizedKernel *>(tables), engine);
    const CpuCode code = findCpuCode(library);
    if (void *handler = dlsym(library, cpuFindingHandlerSymbol);
        handler && guest().survivesFindings)
      *static_cast<CpuFindingHandler *>(handler) = failLaunch;
    return std::make_unique<CpuProgram>(kernel.manifest, code.entry, code.workspaceBytes, engine);
  }

private:
  void checkStream(cudaStream_t stream) { streamOptions(stream); }

  /// Calls `visit(x, y, z, bytes)` for pieces of rows that cover `extent`.
  template <typename Visit>
  void forEachPiece(cudaExtent extent, Visit visit) {
    uint64_t piecesPerRow = divideUp(extent.width, pieceBytes), rows = extent.height * extent.depth;
    auto visitRange = [&](uint64_t begin, uint64_t end) {
      for (uint64_t piece = begin; piece < end; ++piece) {
        size_t x = piece % piecesPerRow * pieceBytes, row = piece / piecesPerRow;
        visit(x, row % extent.height, row / extent.height, std::min(pieceBytes, extent.width - x));
      }
    };
    if (extent.width * rows < 4 * pieceBytes)
      visitRange(0, piecesPerRow * rows);
    else
      engine.pool.run(piecesPerRow * rows, visitRange);
  }

  CpuEngine engine;
  const bool isGuarded = isSanitizing();
  const std::string identity = processorIdentity();
  /// Once a wait has reported a fault, every call does.
  std::atomic<cudaError_t> reportedFault = cudaSuccess;
  std::atomic<size_t> allocatedBytes = 0;
  CpuInterprocess sharing{*this};
  std::mutex peering;
  std::set<Device *> peers;
  /// Programs wait for one device's streams and events from another.
  Handles<cudaStream_t, StreamOptions> &streams = immortal<Handles<cudaStream_t, StreamOptions>>();
  Handles<cudaEvent_t, Event> &events = immortal<Handles<cudaEvent_t, Event>>();
};

} // namespace

std::unique_ptr<Device> openWholeCpu() { return std::make_unique<CpuDevice>(settings().threads); }

Devices openCpuDevices() {
  Devices devices;
  unsigned count = settings().cpuDevices;
  while (devices.size() < count)
    devices.push_back(std::make_unique<CpuDevice>(std::max(1U, settings().threads / count)));
  return devices;
}

} // namespace weft::runtime
