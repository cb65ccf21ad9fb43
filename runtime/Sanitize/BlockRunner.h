//===- BlockRunner.h - Running a block's threads in turn ------------------===//
//
// A thread runs until it ends, reaches a barrier or a warp operation, or is about to make a
// volatile or atomic access. Of a warp's lanes that are free to go on, those that are earliest in
// the source go first. That brings them back together after a branch, as a GPU does.
//
//===----------------------------------------------------------------------===//
#pragma once

#include "Core/Launch.h"
#include "Sanitize/SharedShadow.h"

namespace weft::runtime {

class BlockRunner {
public:
  /// The bytes that the constructor's `memory` must have.
  static size_t memoryBytes(const WatchedKernel &kernel, const Launch &launch);

  BlockRunner(const WatchedKernel &kernel, const Launch &launch, const uint64_t *arguments,
              void *globals, char *memory);
  BlockRunner(const BlockRunner &) = delete;

  /// Blocks are numbered with x fastest. Returns false if the block was abandoned.
  bool run(uint64_t block);

private:
  /// Each mask has a bit for each lane. A lane that is in none has ended.
  struct Warp {
    unsigned firstThread = 0;
    uint32_t ready = 0;
    /// Free to go on, when its turn comes.
    uint32_t paused = 0;
    uint32_t atWarpOperation = 0, atBarrier = 0;
    /// Since the last barrier.
    uint32_t reachedEnd = 0;
    /// How often each lane has gone round a loop since the last barrier.
    std::array<uint32_t, 32> laps{};

    uint32_t live() const { return ready | paused | atWarpOperation | atBarrier; }
  };

  static void check(SanitizedThread *thread, uint32_t site, const char *address, uint64_t bytes);

  SanitizedThread &at(const Warp &warp, unsigned lane) { return threads[warp.firstThread + lane]; }
  void runThreads();
  /// Returns whether any lane ran.
  bool advance(Warp &warp);
  void resume(Warp &warp, unsigned lane);
  void completeWarpOperations(Warp &warp);
  void releaseEarliest(Warp &warp);
  void exchange(Warp &warp, uint32_t lanes);
  /// Returns whether any tile has met.
  bool completeTileBarriers();
  /// These are for when no thread can run. They return whether any can afterwards.
  bool abandonWarpOperation(Warp &warp);
  bool completeBarrier();
  void checkBarrier(const SanitizedThread &first);

  const WatchedKernel &kernel;
  const std::span<char> shared, frames;
  std::vector<SanitizedThread> threads;
  std::vector<Warp> warps;
  Bounds bounds;
  SharedShadow shadow;
};

} // namespace weft::runtime
