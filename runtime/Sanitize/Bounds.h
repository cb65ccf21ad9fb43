//===- Bounds.h - Whether an access lies inside one object ----------------===//
#pragma once

#include "Sanitize/Findings.h"
#include "weft/embed.h"

#include <span>

namespace weft::runtime {

/// Serves one of the pool's threads for one launch.
class Bounds {
public:
  /// `frames` are those of all the block's threads.
  Bounds(const WatchedKernel &kernel, std::span<char> shared, std::span<char> frames,
         std::span<const __weft_extent> arrays)
      : kernel(kernel), shared(shared), frames(frames), arrays(arrays) {}

  /// Reports a fatal finding if the access is outside its object, or misaligned.
  void check(const SanitizedThread &thread, uint32_t site, const char *address, uint64_t bytes);
  /// Like `byte 8 of shared variable 'tile'`.
  std::string describeShared(const SanitizedThread &thread, const char *address) const;

private:
  using Bytes = std::span<const char>;

  Bytes extentOf(const SanitizedVariable &variable, const SanitizedThread &thread) const;
  const SanitizedVariable *nearestVariable(const SanitizedThread &thread,
                                           const char *address) const;
  std::string describe(const SanitizedVariable &variable) const;
  bool isAllocated(Bytes access);
  void reportGlobal(const SanitizedThread &thread, uint32_t site, Bytes access) const;

  const WatchedKernel &kernel;
  const Bytes shared, frames;
  const std::span<const __weft_extent> arrays;
  /// The allocations that were reached last.
  std::array<Bytes, 8> recent;
  unsigned nextRecent = 0;
};

} // namespace weft::runtime
