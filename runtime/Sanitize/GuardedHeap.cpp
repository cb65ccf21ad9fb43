//===- GuardedHeap.cpp - Allocations that stray pointers do not reach -----===//
#include "Sanitize/GuardedHeap.h"

#include "Core/Immortal.h"
#include "Core/Launch.h"
#include "Cpu/Pages.h"

#include <sys/mman.h>

namespace weft::runtime {
namespace {

constexpr size_t leastGapBytes = 1 << 20;
/// Of addresses, not memory. A process has 2^47.
constexpr size_t quarantineBytes = size_t{64} << 30;

size_t mappedBytes(const GuardedHeap::Block &block) { return block.sizeBytes + 2 * block.gapBytes; }

} // namespace

void *GuardedHeap::allocate(size_t bytes) {
  if (bytes > physicalMemoryBytes())
    return nullptr;
  Block block = {nullptr, bytes, roundUp(bytes, leastGapBytes)};
  void *mapping = mmap(nullptr, mappedBytes(block), PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (mapping == MAP_FAILED)
    return nullptr;
  // A huge page for each small allocation would soon fill the memory.
  madvise(mapping, mappedBytes(block), MADV_NOHUGEPAGE);
  block.start = static_cast<char *>(mapping) + block.gapBytes;
  std::lock_guard lock(mutex);
  blocks.emplace(static_cast<char *>(mapping), block);
  return block.start;
}

void GuardedHeap::release(void *start) {
  std::lock_guard lock(mutex);
  Block &block = blocks.lower_bound(static_cast<char *>(start))->second;
  block.isFreed = true;
  madvise(block.start, block.sizeBytes, MADV_DONTNEED);
  freed.push_back(block);
  for (freedBytes += mappedBytes(block); freedBytes > quarantineBytes; freed.pop_front()) {
    const Block &oldest = freed.front();
    freedBytes -= mappedBytes(oldest);
    blocks.erase(oldest.start - oldest.gapBytes);
    munmap(oldest.start - oldest.gapBytes, mappedBytes(oldest));
  }
}

std::optional<GuardedHeap::Block> GuardedHeap::near(const char *address) {
  std::lock_guard lock(mutex);
  auto below = blocks.lower_bound(address);
  if (below == blocks.end() || address >= below->first + mappedBytes(below->second))
    return std::nullopt;
  return below->second;
}

GuardedHeap &guardedHeap() { return immortal<GuardedHeap>(); }

} // namespace weft::runtime
