//===- Device.h - What a back end provides --------------------------------===//
//
// Arguments arrive checked, except for handles, which only the device can judge. Every function may
// be called from any thread, and fails by throwing a `Failure`.
//
//===----------------------------------------------------------------------===//
#pragma once

#include "Compile/CompiledKernel.h"
#include "Core/Interprocess.h"
#include "Core/Launch.h"

#include <functional>
#include <memory>
#include <thread>

namespace weft::runtime {

/// One compiled variant of a kernel, loaded on a device.
class Program {
public:
  explicit Program(const Manifest &manifest) : plan(manifest) {}
  virtual ~Program() = default;

  /// Allocates nothing once it has run a launch of this size.
  virtual void launch(const Launch &launch, void *globals) = 0;

  const LaunchPlan plan;
};

/// Tells streams apart, which handles do not: `cudaStreamPerThread` differs in each thread.
struct StreamKey {
  explicit StreamKey(cudaStream_t stream)
      : handle(stream == cudaStreamLegacy ? nullptr : stream),
        thread(stream == cudaStreamPerThread ? std::this_thread::get_id() : std::thread::id()) {}
  auto operator<=>(const StreamKey &) const = default;

  cudaStream_t handle;
  std::thread::id thread;
};

enum class MemoryKind : uint8_t {
  Device,
  Managed,
  PinnedHost,
  /// The program's own memory, which the device can reach.
  RegisteredHost,
};

/// Rows of bytes in memory.
struct Pitched {
  char *start = nullptr;
  size_t rowPitch = 0;
  size_t rowsPerSlice = 1;

  char *row(size_t y, size_t z) const { return start + (z * rowsPerSlice + y) * rowPitch; }
};

/// The width of `extent` is in bytes.
struct Copy {
  Pitched to, from;
  cudaExtent extent = {0, 1, 1};
  cudaMemcpyKind kind = cudaMemcpyDefault;

  bool toDevice() const {
    return kind == cudaMemcpyHostToDevice || kind == cudaMemcpyDeviceToDevice;
  }
  bool fromDevice() const {
    return kind == cudaMemcpyDeviceToHost || kind == cudaMemcpyDeviceToDevice;
  }
};

inline Copy linearCopy(void *to, const void *from, size_t bytes, cudaMemcpyKind kind) {
  return {{static_cast<char *>(to), bytes},
          {static_cast<char *>(const_cast<void *>(from)), bytes},
          {bytes, 1, 1},
          kind};
}

struct Fill {
  Pitched to;
  size_t widthBytes = 0, height = 1;
  /// The low `valueBytes` bytes (1, 2 or 4) are repeated.
  uint32_t value = 0;
  uint32_t valueBytes = 1;

  /// Fills part of a row that is in the host's memory.
  void write(char *start, size_t bytes) const {
    if (valueBytes == 1)
      std::memset(start, static_cast<int>(value), bytes);
    else
      for (size_t offset = 0; offset < bytes; offset += valueBytes)
        std::memcpy(start + offset, &value, valueBytes);
  }
};

class Device {
public:
  struct StreamOptions {
    unsigned flags = 0;
    int priority = 0;
  };
  struct PriorityRange {
    int least = 0, greatest = 0;
  };

  virtual ~Device() = default;

  // These work without `activate`, so that asking about a device does not start it.
  virtual std::string name() = 0;
  virtual cudaUUID_t uuid() = 0;
  virtual int attribute(cudaDeviceAttr attribute) = 0;
  virtual size_t totalMemoryBytes() = 0;
  virtual bool canAccessPeer(Device &peer) = 0;
  /// For the message about a block that is too large. Empty where the limits are always CUDA's.
  virtual std::string describeBlockLimits() { return {}; }
  virtual int peerAttribute(cudaDeviceP2PAttr attribute, Device &peer) {
    return attribute != cudaDevP2PAttrPerformanceRank && canAccessPeer(peer);
  }

  /// Readies the device for the calls that this thread makes next.
  virtual void activate() = 0;
  virtual void synchronize() = 0;
  /// Called as the process exits, before any static object is destroyed.
  virtual void prepareForExit() {}
  /// Forgets a fault, where the device can.
  virtual void reset() = 0;
  /// Called in a forked child. Returns whether the device works there, which no driver's does.
  virtual bool continueAfterFork() { return false; }
  virtual void setPeerAccess(Device &peer, bool enabled) = 0;

  virtual size_t freeMemoryBytes() = 0;
  /// The result is aligned to 256 bytes. `hostFlags` are `cudaHostAlloc`'s.
  virtual void *allocate(MemoryKind kind, size_t bytes, unsigned hostFlags) = 0;
  /// Returns the address by which kernels reach the memory.
  virtual void *registerHostMemory(void *pointer, size_t bytes, unsigned flags) = 0;
  /// Undoes either of the above, once the work in flight is done with the memory.
  virtual void release(MemoryKind kind, void *pointer, size_t bytes) = 0;
  /// Device memory that is valid from, and up to, a place in a stream. `release` frees it too.
  virtual void *allocateInStream(size_t bytes, cudaStream_t stream) = 0;
  virtual void releaseInStream(void *pointer, size_t bytes, cudaStream_t stream) = 0;
  /// How much of that memory the device may keep for reuse.
  virtual void setPoolThreshold(uint64_t bytes) = 0;
  /// Gives back all but `keptBytes` of it. A device that keeps none has nothing to do.
  virtual void trimPool(size_t /*keptBytes*/) {}
  /// Sets how a peer may use that memory. By default peers reach all of each other's.
  virtual void setPoolAccess(const cudaMemAccessDesc &) {}
  /// Null if the device cannot share with other processes.
  virtual Interprocess *interprocess() { return nullptr; }
  /// Whether other libraries in the process may have allocated memory on this device.
  virtual bool isShared() = 0;
  /// `ordinal` may be `cudaCpuDeviceId`.
  virtual void advise(const void *pointer, size_t bytes, cudaMemoryAdvise advice, int ordinal) = 0;
  virtual void prefetch(const void *pointer, size_t bytes, int ordinal, cudaStream_t stream) = 0;

  /// Copies on the default stream, and blocks as `cudaMemcpy` does.
  virtual void copy(const Copy &copy) = 0;
  virtual void copyAsync(const Copy &copy, cudaStream_t stream) = 0;
  virtual void fill(const Fill &fill, cudaStream_t stream) = 0;

  virtual PriorityRange streamPriorities() = 0;
  virtual cudaStream_t createStream(StreamOptions options) = 0;
  virtual StreamOptions streamOptions(cudaStream_t stream) = 0;
  virtual void destroyStream(cudaStream_t stream) = 0;
  virtual void synchronize(cudaStream_t stream) = 0;
  virtual bool isDone(cudaStream_t stream) = 0;
  virtual void waitEvent(cudaStream_t stream, cudaEvent_t event) = 0;
  virtual void callHost(cudaStream_t stream, std::function<void()> function) = 0;

  virtual cudaEvent_t createEvent(unsigned flags) = 0;
  virtual void destroyEvent(cudaEvent_t event) = 0;
  virtual void recordEvent(cudaEvent_t event, cudaStream_t stream) = 0;
  virtual void synchronize(cudaEvent_t event) = 0;
  virtual bool isDone(cudaEvent_t event) = 0;
  virtual float elapsedMilliseconds(cudaEvent_t start, cudaEvent_t end) = 0;

  virtual CompileTarget compileTarget() = 0;
  virtual std::unique_ptr<Program> load(const CompiledKernel &kernel) = 0;
};

using Devices = std::vector<std::unique_ptr<Device>>;

} // namespace weft::runtime
