//===- NvidiaProgram.h - A kernel that Triton has compiled for a GPU ------===//
#pragma once

#include "Nvidia/GpuFunction.h"

#include <atomic>
#include <map>
#include <mutex>

namespace weft::runtime {

/// The global memory that one device's kernels use for themselves.
class GpuScratch {
public:
  /// Calls `launch(buffer)` with a buffer that no launch in flight on another stream is using.
  template <typename Launcher>
  void lend(cudaStream_t stream, size_t bytes, Launcher launch) {
    // A graph outlives any buffer kept here, and may be replayed on any stream.
    if (isCapturedByDriver(stream)) {
      void *buffer = query(driver().cuMemAllocAsync, bytes, stream);
      launch(static_cast<char *>(buffer));
      return check(driver().cuMemFreeAsync(buffer, stream));
    }
    std::lock_guard lock(mutex);
    launch(reserve(stream, bytes));
  }
  /// Frees the buffer of a stream that is about to be destroyed.
  void forget(cudaStream_t stream);
  void *sink();

private:
  struct Buffer {
    void *start = nullptr;
    size_t bytes = 0;
  };

  char *reserve(cudaStream_t stream, size_t bytes);
  static void release(Buffer &buffer, cudaStream_t stream);

  std::mutex mutex;
  std::map<StreamKey, Buffer> buffers;
  void *sinkStart = nullptr;
};

class NvidiaProgram : public Program {
public:
  NvidiaProgram(const CompiledKernel &kernel, Device &device, GpuScratch &scratch);

  void launch(const Launch &launch, void *globals) override;

private:
  uint32_t sharedBytesFor(const Launch &launch) const;
  /// How many members a persistent grid should have at most.
  uint64_t residentPrograms(uint32_t sharedBytes, uint64_t scratchStride);

  const TritonMetadata triton;
  const std::string name;
  const uint32_t multiprocessors;
  GpuScratch &scratch;
  const GpuFunction function;
  Bindings fixedBindings;
  /// The latest answer about occupancy: shared bytes in the high half, programs in the low.
  std::atomic<uint64_t> knownOccupancy = 0;
};

} // namespace weft::runtime
