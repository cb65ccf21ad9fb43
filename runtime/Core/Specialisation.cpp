//===- Specialisation.cpp - What a launch lets the compiler assume --------===//
#include "Core/Specialisation.h"

#include <algorithm>
#include <bit>

namespace weft::runtime {
namespace {

/// An integer slot's byte in a key.
enum IntegerFact : uint8_t { AnyInteger, MultipleOf4, MultipleOf16, EqualToOne };
/// It also holds this bit.
constexpr uint8_t smallInteger = 0x80;

/// A pointer slot's byte holds this bit, and below it zero or one more than the alias class.
constexpr uint8_t alignedPointer = 0x80;
static_assert(LaunchKey::maxSlots < alignedPointer);

constexpr std::array minThreadsSteps = {hugeLaunch, largeLaunch, mediumLaunch, smallLaunch,
                                        uint64_t{1}};

IntegerFact classify(int64_t value) {
  if (value == 1)
    return EqualToOne;
  if (value % 16 == 0)
    return MultipleOf16;
  return value % 4 == 0 ? MultipleOf4 : AnyInteger;
}

int64_t signExtend(uint64_t word, uint32_t sizeBytes) {
  unsigned unusedBits = 64 - 8 * sizeBytes;
  return static_cast<int64_t>(word << unusedBits) >> unusedBits;
}

LaunchKey describeShape(const Launch &launch) {
  LaunchKey key;
  key.smallGrid = true;
  double threads = 1; // The count can exceed 64 bits, and only its magnitude matters.
  for (unsigned axis = 0; axis < 3; ++axis) {
    uint64_t extent = uint64_t{axes(launch.grid)[axis]} * axes(launch.block)[axis];
    key.block[axis] = axes(launch.block)[axis];
    key.smallGrid &= extent <= smallLimit;
    threads *= static_cast<double>(extent);
  }
  key.minThreadsBits = std::bit_width(*std::ranges::find_if(
      minThreadsSteps, [&](uint64_t step) { return threads >= static_cast<double>(step); }));
  return key;
}

/// Numbers the allocations of one launch in order of first appearance.
class AliasClasses {
public:
  AliasClasses(const Allocations &allocations, std::span<const __weft_extent> arrays)
      : reader(allocations), arrays(arrays) {}

  /// One more than the class of `pointer`, or zero if it may overlap anything.
  uint8_t of(const void *pointer) {
    const Allocation *allocation = reader.find(pointer);
    const void *owner = allocation ? allocation->start : startOfOverlapping(pointer);
    if (pointer && (!owner || (allocation && !allocation->isIsolated())))
      return 0;
    unsigned index = std::find(seen.begin(), seen.begin() + count, owner) - seen.begin();
    if (index == count)
      seen[count++] = owner;
    return index + 1;
  }

private:
  /// The lowest address in the chain of overlapping arrays that holds `pointer`, if an array starts
  /// there.
  const char *startOfOverlapping(const void *pointer) const {
    if (std::ranges::find(arrays, pointer, &__weft_extent::start) == arrays.end())
      return nullptr;
    const char *start = static_cast<const char *>(pointer);
    for (const char *previous = nullptr; previous != start;) {
      previous = start;
      for (const __weft_extent &array : arrays)
        if (array.start < start && start < array.start + array.bytes)
          start = array.start;
    }
    return start;
  }

  Allocations::Reader reader;
  std::span<const __weft_extent> arrays;
  std::array<const void *, LaunchKey::maxSlots> seen;
  unsigned count = 0;
};

} // namespace

Specialiser::Specialiser(const KernelSignature &signature, const Allocations &allocations)
    : slots(signature.slots.data(), std::min<size_t>(signature.slots.size(), LaunchKey::maxSlots)),
      allocations(allocations) {}

LaunchKey Specialiser::keyFor(const Launch &launch) {
  LaunchKey key = describeShape(launch);
  AliasClasses aliasClasses(allocations, launch.arrays);
  std::array<int64_t, LaunchKey::maxSlots> pinnable;
  size_t pinnableCount = 0;
  std::array<uint64_t, LaunchKey::maxSlots> addresses;
  for (size_t index = 0; index < slots.size(); ++index) {
    const Slot &slot = slots[index];
    uint64_t word = launch.read(slot.parameter, slot.offsetBytes, slot.sizeBytes);
    addresses[index] = slot.kind == Slot::Kind::Pointer ? word : 0;
    if (slot.kind == Slot::Kind::Pointer) {
      for (size_t earlier = 0; word && earlier < index; ++earlier)
        if (addresses[earlier] == word)
          key.repeated[earlier] = key.repeated[index] = true;
      key.slots[index] = aliasClasses.of(reinterpret_cast<const void *>(word)) |
                         (word % 16 == 0 ? alignedPointer : 0);
    } else if (slot.kind == Slot::Kind::Integer) {
      int64_t value = signExtend(word, slot.sizeBytes);
      key.slots[index] = classify(value) | (value >= 0 && value <= smallLimit ? smallInteger : 0);
      if (slot.worthPinning)
        pinnable[pinnableCount++] = value;
    }
  }
  if (pinnableCount)
    key.pinnedSet = findPinnedSet({pinnable.data(), pinnableCount});
  return key;
}

uint8_t Specialiser::findPinnedSet(std::span<const int64_t> values) {
  for (unsigned index = 0; index < maxPinnedSets; ++index) {
    if (index == pinnedSetCount.load()) {
      std::lock_guard lock(appending);
      if (index == pinnedSetCount.load()) {
        pinnedSets[index].assign(values.begin(), values.end());
        ++pinnedSetCount;
      }
    }
    if (std::ranges::equal(pinnedSets[index], values))
      return index + 1;
  }
  return 0;
}

Assumptions Specialiser::assumptionsFor(const LaunchKey &key) const {
  Assumptions assumptions;
  if (key == LaunchKey())
    return assumptions;
  assumptions.block = {key.block[0], key.block[1], key.block[2]};
  assumptions.smallGrid = key.smallGrid;
  if (key.minThreadsBits)
    assumptions.minThreads = uint64_t{1} << (key.minThreadsBits - 1);
  size_t nextPinned = 0;
  for (size_t index = 0; index < slots.size(); ++index) {
    SlotAssumptions &assumed = assumptions.slots.emplace_back();
    uint8_t facts = key.slots[index];
    if (slots[index].kind == Slot::Kind::Pointer) {
      assumed.divisibility = facts & alignedPointer ? 16 : 1;
      assumed.isRepeated = key.repeated[index];
      if (unsigned aliasClass = facts & ~alignedPointer)
        assumed.aliasClass = aliasClass - 1;
    } else if (slots[index].kind == Slot::Kind::Integer) {
      assumed.small = facts & smallInteger;
      facts &= ~smallInteger;
      assumed.divisibility = facts == MultipleOf16 ? 16 : facts == MultipleOf4 ? 4 : 1;
      if (slots[index].worthPinning && key.pinnedSet)
        assumed.value = pinnedSets[key.pinnedSet - 1][nextPinned++];
      else if (facts == EqualToOne)
        assumed.value = 1;
    }
  }
  return assumptions;
}

} // namespace weft::runtime
