//===- Pages.cpp - Memory for kernels that run on the CPU -----------------===//
//
// A GPU allocates in large pages, so CUDA programs that stray a little outside an array go
// unpunished, and there are many. Each allocation here has a margin, so that they do not damage the
// host's heap.
//
//===----------------------------------------------------------------------===//
#include "Cpu/Pages.h"

#include "Core/Launch.h"

#include <atomic>
#include <cstdlib>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

namespace weft::runtime {
namespace {

constexpr size_t alignment = 256;
constexpr size_t hugePageBytes = 2 << 20;

/// Arrays that all began at the start of a huge page would compete for the same cache sets, so each
/// begins a different number of these steps in.
constexpr size_t staggerStepBytes = 4096 + 2 * alignment;
constexpr size_t staggerSteps = 16;

size_t mappedBytes(size_t bytes) {
  return roundUp(bytes + (staggerSteps + 1) * staggerStepBytes, hugePageBytes);
}

void *allocateLarge(size_t bytes) {
  size_t size = mappedBytes(bytes);
  void *mapping = mmap(nullptr, size + hugePageBytes, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED)
    return nullptr;
  auto address = reinterpret_cast<uintptr_t>(mapping);
  size_t leadBytes = roundUp(address, hugePageBytes) - address;
  char *aligned = static_cast<char *>(mapping) + leadBytes;
  if (leadBytes)
    munmap(mapping, leadBytes);
  munmap(aligned + size, hugePageBytes - leadBytes);
  madvise(aligned, size, MADV_HUGEPAGE);
  static std::atomic<size_t> count = 0;
  return aligned + (1 + count++ % staggerSteps) * staggerStepBytes;
}

struct ThreadBuffer {
  char *start = nullptr;
  size_t bytes = 0;
};

/// A key's destructor, unlike a `thread_local`'s, does not run when `main` returns. The destructors
/// of static objects can still launch kernels then.
pthread_key_t threadBufferKey() {
  static const pthread_key_t key = [] {
    pthread_key_t created = 0;
    pthread_key_create(&created, [](void *value) {
      auto &buffer = *static_cast<ThreadBuffer *>(value);
      freePages(buffer.start, buffer.bytes);
      buffer = {};
    });
    return created;
  }();
  return key;
}

} // namespace

bool hasOwnPages(size_t bytes) { return bytes >= hugePageBytes; }

void *allocatePages(size_t bytes) {
  if (bytes > physicalMemoryBytes())
    return nullptr;
  if (hasOwnPages(bytes))
    return allocateLarge(bytes);
  size_t size = roundUp(bytes, alignment) + 2 * alignment;
  void *block = std::aligned_alloc(alignment, size);
  return block ? static_cast<char *>(std::memset(block, 0, size)) + alignment : nullptr;
}

void freePages(void *start, size_t bytes) {
  if (!start)
    return;
  char *first = static_cast<char *>(start);
  if (hasOwnPages(bytes))
    munmap(first - reinterpret_cast<uintptr_t>(start) % hugePageBytes, mappedBytes(bytes));
  else
    std::free(first - alignment);
}

char *threadBuffer(size_t bytes) {
  thread_local ThreadBuffer buffer;
  if (!buffer.start || bytes > buffer.bytes) {
    freePages(buffer.start, buffer.bytes);
    buffer = {static_cast<char *>(allocatePages(bytes)), bytes};
    pthread_setspecific(threadBufferKey(), &buffer);
  }
  return buffer.start;
}

size_t physicalMemoryBytes() {
  static const size_t bytes = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  return bytes;
}

} // namespace weft::runtime
