//===- Arenas.h - The mapping from CUDA's pointers to OpenCL's buffers ----===//
//
// A pointer is one 64-bit address, on the host, in arguments and in device memory, so no data is
// ever translated. Allocations are carved from a few large arenas, each a range of addresses and a
// buffer. With SVM the addresses are the device's own, and the buffer is a view of them. Without it
// they are reserved in the process, which keeps them apart from the host's, and a kernel is told
// which buffer starts at which address.
//
//===----------------------------------------------------------------------===//
#pragma once

#include "OpenCL/Hardware.h"

#include <map>
#include <memory>

namespace weft::runtime::opencl {

struct Arena {
  enum class Kind : uint8_t {
    /// The host cannot touch the addresses.
    Device,
    /// Fine-grained SVM, which both sides use at once.
    Shared,
    /// The addresses are pinned host memory, and the buffer is a copy that `Mirrors` keeps.
    Mirrored,
  };

  size_t offsetOf(const void *pointer) const {
    return reinterpret_cast<uintptr_t>(pointer) - reinterpret_cast<uintptr_t>(start);
  }

  Kind kind = Kind::Device;
  char *start = nullptr;
  size_t bytes = 0;
  /// Frees the addresses, after the buffer has gone.
  std::shared_ptr<void> addresses;
  Buffer buffer;
  /// The free ranges: each one's start and size.
  std::map<char *, size_t> gaps;
  size_t allocationCount = 0;
};

/// The caller holds the session's lock.
class Arenas {
public:
  /// `queue` is for blocking commands.
  Arenas(cl_context context, cl_command_queue queue, const Hardware &hardware);

  /// Null if the device has too little memory left. Fails if the size is above its limit.
  char *allocate(Arena::Kind kind, size_t bytes);
  /// Nothing may be using the memory.
  void release(char *start, size_t bytes);
  size_t freeBytes() const { return hardware.memoryBytes - allocatedBytes; }

  const Arena *containing(const void *pointer) const;
  /// The same, or else an arena that `pointer` is near: code may pass `array - first`.
  const Arena *nearest(const void *pointer) const;

  /// In order of address.
  const std::map<const void *, Arena> &all() const { return arenas; }
  /// Changes whenever `all` does.
  uint64_t generation() const { return changeCount; }

private:
  Arena *grow(Arena::Kind kind, size_t bytes);
  bool mapAddresses(Arena &arena);
  bool createBuffer(Arena &arena);
  void dropEmptyArenas(const Arena *spared);

  /// CUDA's, or that of a sub-buffer if it is larger.
  const size_t alignment;
  cl_context context;
  cl_command_queue queue;
  const Hardware &hardware;
  std::map<const void *, Arena> arenas;
  size_t allocatedBytes = 0;
  uint64_t changeCount = 1;
};

} // namespace weft::runtime::opencl
