//===- Context.h - The runtime's state for one device ---------------------===//
#pragma once

#include "Core/Allocations.h"
#include "Core/DataSegment.h"
#include "Core/Error.h"
#include "Core/Reports.h"
#include "Core/Timeline.h"

#include <span>

namespace weft::runtime {

/// The attributes that launches are checked against.
struct LaunchLimits {
  explicit LaunchLimits(Device &device);

  std::array<uint32_t, 3> grid, block;
  uint32_t blockThreads, sharedBytes, sharedBytesOptIn, reservedSharedBytes;
  uint32_t multiprocessors, multiprocessorBlocks, multiprocessorThreads, multiprocessorSharedBytes;
};

class Context {
public:
  /// These start the back end on first use, and fail if it cannot start.
  static int count();
  static Context &at(int ordinal);
  /// This thread's device, whatever state it is in.
  static Context &selected();
  /// This thread's device, ready for work. Fails if an earlier error has poisoned it.
  static Context &current();
  static void select(int ordinal);
  /// Does not start the back end.
  static std::span<const std::unique_ptr<Context>> started();

  Context(int ordinal, std::unique_ptr<Device> device);

  /// Makes every later call fail with `error`, until `reset`.
  void poison(cudaError_t error);
  void checkHealth() const;
  bool isPoisoned() const { return stickyError != cudaSuccess; }
  /// Lets work go on after a failure, and keeps the memory. A GPU's own fault remains.
  void forgive();
  /// Frees the program's memory and gives its variables their initial values.
  void reset();

  /// Waits for all work, and delivers what kernels have reported.
  void synchronize();
  /// Delivers what kernels have reported, after a wait for some of the work.
  void afterWait();

  /// Calls `compile` for a launch, with its stream's clock stopped. A failure poisons the context.
  void compileFor(cudaStream_t on, const std::function<void()> &compile);

  void *allocate(MemoryKind kind, size_t bytes, Allocation::Owner owner, unsigned hostFlags = 0);
  void *allocateInStream(size_t bytes, cudaStream_t on, PoolUsage &usage);
  /// Memory that a graph owns, which is valid at once.
  void *allocateForGraph(size_t bytes);
  /// Frees an allocation that has been removed from the table.
  void release(const Allocation &allocation);
  void releaseOwn(void *start);

  /// These wait for no work of the program's.
  void upload(void *to, const void *from, size_t bytes);
  void download(void *to, const void *from, size_t bytes);
  void clear(void *to, size_t bytes);

  /// Cooperative launches share the counters behind `grid.sync()`, so they must not overlap. Waits
  /// for the last one if it was on another stream; hold the lock until the launch is queued.
  std::unique_lock<std::mutex> beginCooperativeLaunch(cudaStream_t on);
  /// An abandoned launch leaves in those counters the blocks that had arrived.
  void clearGridBarriers();

  /// Loads the module's variables on first use.
  DataSegment &segment(Module &module);
  /// Fails if it would resize a heap that kernels have used.
  void setLimit(cudaLimit limit, size_t value);
  /// The heap behind device `malloc`, created on first use.
  void *heap();

  const int ordinal;
  const std::unique_ptr<Device> ownedDevice;
  Device &device;
  const LaunchLimits limits;
  Timeline timeline;
  Reports reports;
  PoolUsage graphMemory;

  /// Indexed by `cudaLimit`.
  std::array<std::atomic<size_t>, cudaLimitPersistingL2CacheSize + 1> resourceLimits;
  std::atomic<unsigned> flags = cudaDeviceMapHost;
  std::atomic<cudaFuncCache> cachePreference = cudaFuncCachePreferNone;

private:
  cudaStream_t ownStream();

  std::atomic<cudaError_t> stickyError = cudaSuccess;
  std::once_flag streamCreated;
  cudaStream_t stream = nullptr;
  std::mutex cooperating;
  std::optional<StreamKey> cooperativeStream;
  /// Guards what follows. Loading a segment may create the heap.
  std::recursive_mutex loading;
  std::map<Module *, DataSegment> segments;
  void *heapStart = nullptr;
};

} // namespace weft::runtime
