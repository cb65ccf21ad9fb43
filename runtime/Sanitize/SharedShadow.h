//===- SharedShadow.h - Races on shared memory, and reads of nothing ------===//
//
// Each byte remembers its last write and two of its last readers. Two accesses race if one writes,
// nothing orders them, and they are not both volatile or atomic. A write that leaves the bytes as
// they were races with nothing: many kernels have all their threads set one flag.
//
//===----------------------------------------------------------------------===//
#pragma once

#include "Sanitize/Bounds.h"
#include "Sanitize/Ordering.h"

#include <optional>

namespace weft::runtime {

class SharedShadow {
public:
  struct Access {
    Ordering::Time time = 0;
    uint32_t site = 0;
    uint16_t thread = 0;
    bool isStrong = false;
    /// For a write, that several threads have made it.
    bool isRepeated = false;
  };
  struct Cell {
    Access write;
    std::array<Access, 2> reads;
  };
  /// Is worth keeping from one launch to the next, since none of it need be cleared.
  struct Memory {
    Ordering ordering;
    std::vector<Cell> cells;
  };

  SharedShadow(const WatchedKernel &kernel, std::span<const SanitizedThread> threads,
               std::span<const char> shared, const Bounds &bounds, Memory &memory);

  void beginBlock();
  /// Called before any access that is within its bounds.
  void access(unsigned thread, uint32_t site, const char *address, uint64_t bytes);
  /// Called once that access has been made, and before any other.
  void settle() {
    if (suspect) [[unlikely]]
      judgeSuspect();
  }
  void warpBarrier(unsigned firstThread, uint32_t lanes);
  /// Also the end of a block.
  void blockBarrier();

private:
  /// A write that races unless it turns out to change nothing.
  struct Suspect {
    Access write, other;
    size_t firstByte, racingByte;
    std::string before;
    bool wasUnwritten;
  };
  /// Reported at the next barrier, unless a write that races with it comes first.
  struct UnwrittenRead {
    Access read;
    size_t byte;
  };

  bool races(const Access &earlier, const Access &later) const;
  void read(const Access &access, size_t firstByte, size_t bytes);
  void write(const Access &access, size_t firstByte, size_t bytes);
  void judgeSuspect();
  void reportRace(const Access &access, const Access &earlier, size_t byte);

  const WatchedKernel &kernel;
  const std::span<const SanitizedThread> threads;
  const std::span<const char> shared;
  const Bounds &bounds;
  Ordering &ordering;
  std::vector<Cell> &cells;
  Ordering::Time blockStart = 0;
  std::optional<Suspect> suspect;
  /// At most one for each site.
  std::vector<UnwrittenRead> unwrittenReads;
  std::vector<uint32_t> racingSites;
};

} // namespace weft::runtime
