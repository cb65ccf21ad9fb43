//===- Mirrors.h - Host memory that kernels use, on a device that cannot share it ===//
//
// Pinned, managed and registered memory lives on the host, and has a copy on the device. A launch
// that can reach it borrows it, and the next wait takes it back.
//
// The host may go on writing to other parts of an allocation while a kernel runs. So a third copy,
// the twin, holds what the device was given: comparing with it shows which bytes either side has
// changed, and only the device's changes are copied back.
//
//===----------------------------------------------------------------------===//
#pragma once

#include "OpenCL/Arenas.h"
#include "OpenCL/Streams.h"

namespace weft::runtime::opencl {

/// The caller holds the session's lock.
class Mirrors {
public:
  Mirrors(Arenas &arenas, Streams &streams) : arenas(arenas), streams(streams) {}

  /// The two addresses differ only for registered memory.
  void add(char *onHost, char *onDevice, size_t bytes);
  /// Returns the address on the device. The memory must not be lent.
  char *remove(const void *onHost);
  bool empty() const { return byHost.empty(); }
  /// Whether any lies outside shared virtual memory, where only a buffer can lead a kernel.
  bool anyNeedsBuffer() const { return unsharedCount != 0; }

  /// Brings the device's copy up to date for a kernel that has this pointer, or that may have any.
  void lend(const void *pointer);
  void lendAll();
  /// If anything is lent, waits for the device and brings the host's copy up to date.
  void reclaim();

  /// For a command that is about to be queued: the host's up-to-date address for `pointer`, or null
  /// if it is not in a mirror.
  char *useOnHost(const char *pointer);
  /// The same for a host function, which may touch any of them.
  void useAllOnHost();

private:
  struct Mirror {
    char *onHost, *onDevice;
    size_t bytes;
    /// Equals the device's copy, but for what kernels have written since it was lent. Empty until a
    /// kernel first needs it.
    std::vector<char> twin;
    bool isLent = false;
  };

  Mirror *findOnHost(const void *pointer);
  Mirror *findOnDevice(const void *pointer);
  void lend(Mirror &mirror);
  void takeBack(Mirror &mirror);

  Arenas &arenas;
  Streams &streams;
  std::map<const void *, Mirror, std::greater<>> byHost;
  std::map<const void *, Mirror *, std::greater<>> byDevice;
  size_t unsharedCount = 0;
  std::vector<Mirror *> lent;
  /// Whether a queued command may still touch the host's copies.
  bool hostIsBusy = false;
};

} // namespace weft::runtime::opencl
