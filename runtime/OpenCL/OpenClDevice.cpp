//===- OpenClDevice.cpp - The OpenCL back end -----------------------------===//
//
// A program sees one device, since devices of different platforms share neither addresses nor
// events. A CUDA event is the OpenCL event of a command that marks its place in a queue.
//
//===----------------------------------------------------------------------===//
#include "OpenCL/OpenClDevice.h"

#include "Compile/Digest.h"
#include "Core/Handles.h"
#include "OpenCL/OpenClProgram.h"
#include "OpenCL/Transfers.h"

namespace weft::runtime {
namespace {

using namespace opencl;

struct RecordedEvent {
  unsigned flags;
  /// Null until it is recorded.
  Event marker;
};

class OpenClDevice : public Device {
public:
  std::string name() override { return hardware.name; }
  cudaUUID_t uuid() override {
    cudaUUID_t uuid = {};
    digestOf({hardware.identity}).copy(uuid.bytes, sizeof uuid.bytes);
    return uuid;
  }
  int attribute(cudaDeviceAttr attribute) override { return hardware.attribute(attribute); }
  size_t totalMemoryBytes() override { return hardware.memoryBytes; }
  bool canAccessPeer(Device &) override { return false; }
  std::string describeBlockLimits() override { return hardware.describeBlockLimits(); }

  void activate() override { check(session().streams.fault); }
  void synchronize() override { session().awaitAll(); }
  void prepareForExit() override {
    if (Session *ready = started.load())
      ready->awaitCompilations();
  }
  // Whether the context has survived a fault is for the driver to say, at the next call.
  void reset() override { session().streams.fault = cudaSuccess; }
  void setPeerAccess(Device &, bool) override { fail(cudaErrorInvalidDevice); }

  // OpenCL cannot say what other processes hold.
  size_t freeMemoryBytes() override {
    std::lock_guard lock(session().mutex);
    return session().arenas.freeBytes();
  }
  void *allocate(MemoryKind kind, size_t bytes, unsigned) override {
    return session().allocate(kind, bytes);
  }
  void *registerHostMemory(void *pointer, size_t bytes, unsigned) override {
    return session().registerHostMemory(pointer, bytes);
  }
  void release(MemoryKind kind, void *pointer, size_t bytes) override {
    session().release(kind, pointer, bytes);
  }
  void *allocateInStream(size_t bytes, cudaStream_t stream) override {
    return session().allocateInStream(bytes, stream);
  }
  void releaseInStream(void *pointer, size_t bytes, cudaStream_t stream) override {
    session().releaseInStream(pointer, bytes, stream);
  }
  void setPoolThreshold(uint64_t) override {} // The arenas are the pool.
  bool isShared() override { return false; }
  // These are hints, and a launch brings the memory that it needs.
  void advise(const void *, size_t, cudaMemoryAdvise, int) override {}
  void prefetch(const void *, size_t, int, cudaStream_t stream) override { streamOptions(stream); }

  void copy(const Copy &copy) override { submitCopy(session(), copy, nullptr, true); }
  void copyAsync(const Copy &copy, cudaStream_t stream) override {
    submitCopy(session(), copy, stream, false);
  }
  void fill(const Fill &fill, cudaStream_t stream) override { submitFill(session(), fill, stream); }

  PriorityRange streamPriorities() override { return {}; }
  cudaStream_t createStream(StreamOptions options) override {
    std::lock_guard lock(session().mutex);
    return session().streams.create(options);
  }
  StreamOptions streamOptions(cudaStream_t stream) override {
    std::lock_guard lock(session().mutex);
    return session().streams.options(stream);
  }
  void destroyStream(cudaStream_t stream) override {
    std::lock_guard lock(session().mutex);
    session().streams.destroy(stream);
  }
  void synchronize(cudaStream_t stream) override { session().awaitStream(stream); }
  bool isDone(cudaStream_t stream) override {
    std::unique_lock lock(session().mutex);
    std::vector<Event> ends = session().streams.ends(stream);
    lock.unlock();
    return session().areDone(ends);
  }
  void waitEvent(cudaStream_t stream, cudaEvent_t event) override {
    streamOptions(stream);
    std::lock_guard lock(session().mutex);
    for (const Event &marker : markersOf(event))
      session().streams.waitFor(stream, marker);
  }
  void callHost(cudaStream_t stream, std::function<void()> function) override {
    std::lock_guard lock(session().mutex);
    session().mirrors.useAllOnHost();
    session().streams.callHost(stream, std::move(function));
  }

  cudaEvent_t createEvent(unsigned flags) override { return events.create({flags, {}}); }
  void destroyEvent(cudaEvent_t event) override { events.destroy(event); }
  void recordEvent(cudaEvent_t event, cudaStream_t stream) override {
    std::lock_guard lock(session().mutex);
    events.set(event, {events.get(event).flags, session().streams.stamp(stream)});
  }
  void synchronize(cudaEvent_t event) override { session().await(markersOf(event)); }
  bool isDone(cudaEvent_t event) override { return session().areDone(markersOf(event)); }
  float elapsedMilliseconds(cudaEvent_t start, cudaEvent_t end) override {
    auto nanosecondsAt = [&](cudaEvent_t handle) {
      RecordedEvent event = events.get(handle);
      require(event.marker && !(event.flags & cudaEventDisableTiming),
              cudaErrorInvalidResourceHandle);
      require(session().streams.areDone({event.marker}), cudaErrorNotReady);
      return info<int64_t>(cl().clGetEventProfilingInfo, event.marker, CL_PROFILING_COMMAND_END);
    };
    return static_cast<float>(1e-6 * (nanosecondsAt(end) - nanosecondsAt(start)));
  }

  CompileTarget compileTarget() override {
    return {CompileTarget::Product::OpenClSource, hardware.target.str(), {}};
  }
  std::unique_ptr<Program> load(const CompiledKernel &kernel) override {
    return std::make_unique<OpenClProgram>(session(), kernel);
  }

private:
  /// Creating a context takes time and memory, so it waits until the device is used.
  Session &session() {
    if (Session *ready = started.load())
      return *ready;
    std::lock_guard lock(starting);
    if (!started.load())
      started = new Session(hardware);
    return *started.load();
  }

  /// An event that was never recorded has none, and so is done.
  std::vector<Event> markersOf(cudaEvent_t event) {
    Event marker = events.get(event).marker;
    return marker ? std::vector{marker} : std::vector<Event>();
  }

  const Hardware hardware = Hardware::chosen();
  std::mutex starting;
  std::atomic<Session *> started = nullptr;
  Handles<cudaEvent_t, RecordedEvent> events;
};

} // namespace

Devices openOpenClDevices() {
  Devices devices;
  devices.push_back(std::make_unique<OpenClDevice>());
  return devices;
}

} // namespace weft::runtime
