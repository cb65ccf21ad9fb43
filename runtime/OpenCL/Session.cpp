//===- Session.cpp - What one OpenCL device holds once it is in use -------===//
#include "OpenCL/Session.h"

#include "Core/Allocations.h"

#include <algorithm>

#include <chrono>
#include <thread>

namespace weft::runtime::opencl {
namespace {

cl_context createContext(const Hardware &hardware) {
  const std::array<cl_context_properties, 3> properties = {
      CL_CONTEXT_PLATFORM, reinterpret_cast<cl_context_properties>(hardware.platform), 0};
  return create("create a context", cl().clCreateContext, properties.data(), 1, &hardware.id,
                nullptr, nullptr);
}

/// Registered memory has the same alignment on the device as on the host, up to CUDA's own.
size_t misalignmentOf(const void *pointer) { return reinterpret_cast<uintptr_t>(pointer) % 256; }

} // namespace

Session::Session(const Hardware &hardware)
    : hardware(hardware), context(createContext(hardware)), streams(context, hardware),
      arenas(context, streams.ownQueue, hardware), mirrors(arenas, streams),
      images(context, arenas, hardware) {}

void Session::await(const std::vector<Event> &events) {
  streams.await(events);
  std::lock_guard lock(mutex);
  mirrors.reclaim();
  finishReleases();
}

void Session::awaitStream(cudaStream_t stream) {
  std::unique_lock lock(mutex);
  std::vector<Event> events = streams.ends(stream);
  lock.unlock();
  await(events);
}

void Session::awaitAll() {
  std::unique_lock lock(mutex);
  std::vector<Event> events = streams.allEnds();
  lock.unlock();
  await(events);
}

void Session::awaitCompilations() {
  using namespace std::chrono;
  std::unique_lock lock(mutex);
  const std::vector<Event> launches = std::move(firstLaunches);
  lock.unlock();
  const auto deadline = steady_clock::now() + 20s;
  for (const Event &launch : launches)
    while (info<cl_int>(cl().clGetEventInfo, launch, CL_EVENT_COMMAND_EXECUTION_STATUS) >
               CL_RUNNING &&
           steady_clock::now() < deadline)
      std::this_thread::sleep_for(1ms);
}

bool Session::areDone(const std::vector<Event> &events) {
  if (!streams.areDone(events))
    return false;
  await({});
  return true;
}

char *Session::carve(Arena::Kind kind, size_t bytes) {
  finishReleases();
  char *start = arenas.allocate(kind, bytes);
  if (!start && !pendingReleases.empty()) {
    streams.await(streams.allEnds());
    finishReleases();
    start = arenas.allocate(kind, bytes);
  }
  if (!start)
    fail(cudaErrorMemoryAllocation,
         "cannot allocate " + std::to_string(bytes - Allocations::paddingBytes) + " bytes: '" +
             hardware.name + "' has " + std::to_string(hardware.memoryBytes) +
             " (CL_DEVICE_GLOBAL_MEM_SIZE), and this program holds " +
             std::to_string(hardware.memoryBytes - arenas.freeBytes()));
  return start;
}

void *Session::allocate(MemoryKind kind, size_t bytes) {
  std::lock_guard lock(mutex);
  if (kind == MemoryKind::Device)
    return carve(Arena::Kind::Device, bytes);
  if (hardware.svm == Hardware::Svm::Fine)
    return carve(Arena::Kind::Shared, bytes);
  char *start = carve(Arena::Kind::Mirrored, bytes);
  mirrors.add(start, start, bytes);
  return start;
}

void *Session::registerHostMemory(void *pointer, size_t bytes) {
  std::lock_guard lock(mutex);
  const size_t skippedBytes = misalignmentOf(pointer);
  char *onDevice =
      carve(Arena::Kind::Device, skippedBytes + bytes + Allocations::paddingBytes) + skippedBytes;
  mirrors.add(static_cast<char *>(pointer), onDevice, bytes);
  // Copies and fills may name it by either address.
  allocations().add({onDevice, bytes, MemoryKind::Device, Allocation::Owner::Runtime, 0, onDevice});
  return onDevice;
}

void Session::release(MemoryKind kind, void *pointer, size_t bytes) {
  awaitAll();
  std::lock_guard lock(mutex);
  auto *start = static_cast<char *>(pointer);
  if (kind == MemoryKind::RegisteredHost) {
    start = mirrors.remove(pointer);
    allocations().remove(start, [](const Allocation &) { return true; });
    start -= misalignmentOf(pointer);
    bytes += misalignmentOf(pointer);
  } else if (arenas.containing(start)->kind == Arena::Kind::Mirrored) {
    mirrors.remove(pointer);
  }
  images.forget(start, bytes);
  arenas.release(start, bytes);
}

void *Session::allocateInStream(size_t bytes, cudaStream_t stream) {
  std::lock_guard lock(mutex);
  streams.options(stream);
  // What the same stream has freed needs no wait.
  auto reusable = std::ranges::find_if(pendingReleases, [&](const PendingRelease &pending) {
    return pending.bytes == bytes && pending.stream == StreamKey(stream);
  });
  if (reusable == pendingReleases.end())
    return carve(Arena::Kind::Device, bytes);
  char *start = reusable->start;
  pendingReleases.erase(reusable);
  return start;
}

void Session::releaseInStream(void *pointer, size_t bytes, cudaStream_t stream) {
  std::lock_guard lock(mutex);
  pendingReleases.push_back(
      {static_cast<char *>(pointer), bytes, StreamKey(stream), streams.stamp(stream)});
}

void Session::finishReleases() {
  std::erase_if(pendingReleases, [&](const PendingRelease &pending) {
    if (!streams.areDone({pending.after}))
      return false;
    images.forget(pending.start, pending.bytes);
    arenas.release(pending.start, pending.bytes);
    return true;
  });
}

} // namespace weft::runtime::opencl
