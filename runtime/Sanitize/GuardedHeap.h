//===- GuardedHeap.h - Allocations that stray pointers do not reach -------===//
//
// Addresses cost nothing, so each allocation has a wide gap on both sides, and the addresses of one
// that is freed are not soon used again. Its pages go back to the system at once.
//
//===----------------------------------------------------------------------===//
#pragma once

#include <deque>
#include <map>
#include <mutex>
#include <optional>

namespace weft::runtime {

class GuardedHeap {
public:
  struct Block {
    char *start;
    size_t sizeBytes, gapBytes;
    bool isFreed = false;
  };

  /// Null if there is no room.
  void *allocate(size_t bytes);
  void release(void *start);
  /// The block that `address` is in, or in a gap of.
  std::optional<Block> near(const char *address);

private:
  std::mutex mutex;
  /// By the start of the first gap.
  std::map<const char *, Block, std::greater<>> blocks;
  std::deque<Block> freed;
  size_t freedBytes = 0;
};

GuardedHeap &guardedHeap();

} // namespace weft::runtime
