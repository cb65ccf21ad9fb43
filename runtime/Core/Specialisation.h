//===- Specialisation.h - What a launch lets the compiler assume ----------===//
//
// Every launch is reduced to a key, and launches with equal keys share a variant. The variant's
// assumptions are derived from the key alone, so comparing keys checks every one of them.
//
//===----------------------------------------------------------------------===//
#pragma once

#include "Core/Allocations.h"
#include "weft/Format/Signature.h"

#include <atomic>
#include <bitset>
#include <mutex>
#include <span>

namespace weft::runtime {

/// All zeros is the key of the open variant.
struct LaunchKey {
  /// Nothing is assumed about later slots.
  static constexpr unsigned maxSlots = 119;

  std::array<uint16_t, 3> block = {};
  bool smallGrid = false;
  /// Zero if nothing is known, and otherwise one more than the logarithm.
  uint8_t minThreadsBits = 0;
  /// Zero, or one more than the index of a set of pinned values.
  uint8_t pinnedSet = 0;
  std::array<uint8_t, maxSlots> slots = {};
  /// The pointers that equal another, as in a call in place.
  std::bitset<maxSlots> repeated = {};

  bool operator==(const LaunchKey &) const = default;

  /// This key without what it says about arguments and the launch's size.
  LaunchKey shapeOnly() const { return {block, smallGrid}; }
};

/// Makes the keys of one kernel.
class Specialiser {
public:
  /// A kernel's first few combinations of values that are worth pinning get their own variants.
  static constexpr unsigned maxPinnedSets = 4;

  Specialiser(const KernelSignature &signature, const Allocations &allocations);

  /// `launch` has a valid shape.
  LaunchKey keyFor(const Launch &launch);
  Assumptions assumptionsFor(const LaunchKey &key) const;

private:
  uint8_t findPinnedSet(std::span<const int64_t> values);

  std::span<const Slot> slots;
  const Allocations &allocations;
  /// Sets are only appended, so they can be read without the lock.
  std::array<std::vector<int64_t>, maxPinnedSets> pinnedSets;
  std::atomic<unsigned> pinnedSetCount = 0;
  std::mutex appending;
};

} // namespace weft::runtime
