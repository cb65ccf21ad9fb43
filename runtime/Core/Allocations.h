//===- Allocations.h - The memory that the runtime has handed out ---------===//
#pragma once

#include "Core/Device.h"

#include <atomic>
#include <map>
#include <shared_mutex>

namespace weft::runtime {

/// The bytes that are allocated from one pool, and the most that ever were.
struct PoolUsage {
  std::atomic<uint64_t> bytes = 0, peakBytes = 0;
};

struct Allocation {
  /// Who asked for the memory. The program cannot free the runtime's own.
  enum class Owner : uint8_t { Program, Runtime, OtherProcess };

  char *start = nullptr;
  size_t sizeBytes = 0;
  MemoryKind kind = MemoryKind::Device;
  Owner owner = Owner::Program;
  int deviceOrdinal = 0;
  /// Differs from `start` only for registered memory.
  char *startOnDevice = nullptr;
  /// Whether it was allocated in a stream, and so can be freed in one.
  bool pooled = false;
  /// Where it is counted while it is in the table, if anywhere.
  PoolUsage *usage = nullptr;

  /// Whether a pointer from here can reach nothing else, and no other pointer can reach here.
  /// Registered memory is part of some larger object, and data segments are reached by name.
  bool isIsolated() const { return owner == Owner::Program && kind != MemoryKind::RegisteredHost; }
  size_t bytesFrom(const void *pointer) const {
    return start + sizeBytes - static_cast<const char *>(pointer);
  }
};

/// One table serves all devices, since they share an address space.
class Allocations {
public:
  /// A device's allocations need this many spare bytes at their end, so that the pointer one past
  /// the end of one is never the start of the next.
  static constexpr size_t paddingBytes = 1;

  /// Holds off changes while it makes several look-ups.
  class Reader {
  public:
    explicit Reader(const Allocations &table) : table(table), lock(table.mutex) {}
    /// The allocation that `pointer` is inside or one past the end of, if any.
    const Allocation *find(const void *pointer) const;

  private:
    const Allocations &table;
    std::shared_lock<std::shared_mutex> lock;
  };

  void add(const Allocation &allocation);
  /// Removes the allocation at `start` if `accept` agrees, and returns it.
  std::optional<Allocation> remove(const void *start,
                                   const std::function<bool(const Allocation &)> &accept);
  std::vector<Allocation> removeAllOfProgram(int deviceOrdinal);
  /// The allocation that `pointer` is inside, if any.
  std::optional<Allocation> containing(const void *pointer) const;

private:
  Allocation extract(const void *start);

  mutable std::shared_mutex mutex;
  std::map<const void *, Allocation, std::greater<>> byStart;
};

Allocations &allocations();

} // namespace weft::runtime
