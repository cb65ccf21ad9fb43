//===- Session.h - What one OpenCL device holds once it is in use ---------===//
#pragma once

#include "OpenCL/Images.h"
#include "OpenCL/Mirrors.h"

#include <mutex>

namespace weft::runtime::opencl {

/// It lasts as long as the process.
class Session {
public:
  explicit Session(const Hardware &hardware);

  // These take the lock themselves, and do not hold it while they wait.

  /// Waits for the events. The host then sees what kernels have written to its memory.
  void await(const std::vector<Event> &events);
  void awaitStream(cudaStream_t stream);
  void awaitAll();
  /// PoCL finishes compiling a kernel at its first launch, in a thread that crashes if the process
  /// exits meanwhile. A launch may never start, so this gives up after a while.
  void awaitCompilations();
  bool areDone(const std::vector<Event> &events);

  void *allocate(MemoryKind kind, size_t bytes);
  void *registerHostMemory(void *pointer, size_t bytes);
  void release(MemoryKind kind, void *pointer, size_t bytes);
  void *allocateInStream(size_t bytes, cudaStream_t stream);
  void releaseInStream(void *pointer, size_t bytes, cudaStream_t stream);

  const Hardware &hardware;
  cl_context context;
  /// Guards what follows, and the arguments of kernels.
  std::mutex mutex;
  Streams streams;
  Arenas arenas;
  Mirrors mirrors;
  Images images;
  /// Of each kernel.
  std::vector<Event> firstLaunches;

private:
  /// Memory that is free once a stream reaches an event.
  struct PendingRelease {
    char *start;
    size_t bytes;
    StreamKey stream;
    Event after;
  };

  char *carve(Arena::Kind kind, size_t bytes);
  void finishReleases();

  std::vector<PendingRelease> pendingReleases;
};

} // namespace weft::runtime::opencl
