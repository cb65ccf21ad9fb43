//===- SpecialisationTest.cpp - The assumptions that launches lead to -----===//
#include "Core/Specialisation.h"

#include <gtest/gtest.h>

#include <algorithm>

namespace weft::runtime {
namespace {

using Classes = std::vector<std::optional<uint32_t>>;
constexpr std::nullopt_t none = std::nullopt;

SlotAssumptions smallInteger(uint32_t divisibility, std::optional<int64_t> value = none) {
  return {.divisibility = divisibility, .value = value, .aliasClass = none, .small = true};
}

class Specialisation : public testing::Test {
protected:
  void declare(unsigned count, Slot::Kind kind, uint32_t sizeBytes, bool worthPinning = false) {
    while (count--)
      signature.slots.push_back(
          {kind, static_cast<uint32_t>(signature.slots.size()), 0, sizeBytes, worthPinning});
  }

  void allocate(uintptr_t start, size_t bytes, MemoryKind kind = MemoryKind::Device,
                Allocation::Owner owner = Allocation::Owner::Program) {
    table.add({reinterpret_cast<char *>(start), bytes, kind, owner});
  }

  LaunchKey keyFor(std::vector<int64_t> values, dim3 grid = 1, dim3 block = 32) {
    if (!specialiser)
      specialiser.emplace(signature, table);
    std::vector<void *> parameters(values.size());
    std::ranges::transform(values, parameters.begin(), [](int64_t &value) { return &value; });
    Launch launch = {grid, block, parameters.data()};
    launch.arrays = arrays;
    return specialiser->keyFor(launch);
  }

  Assumptions assume(std::vector<int64_t> values, dim3 grid = 1, dim3 block = 32) {
    LaunchKey key = keyFor(std::move(values), grid, block);
    return specialiser->assumptionsFor(key);
  }

  Classes classesOf(std::vector<int64_t> pointers) {
    Classes classes;
    for (const SlotAssumptions &slot : assume(std::move(pointers)).slots)
      classes.push_back(slot.aliasClass);
    return classes;
  }

  KernelSignature signature;
  Allocations table;
  std::vector<__weft_extent> arrays;
  std::optional<Specialiser> specialiser;
};

TEST_F(Specialisation, ShapeAndSizeOfTheLaunch) {
  Assumptions assumed = assume({}, {4, 4}, {16, 8, 2});
  EXPECT_EQ(assumed.block, (std::array<uint32_t, 3>{16, 8, 2}));
  EXPECT_EQ(assumed.minThreads, 1U << 11);
  EXPECT_EQ(assume({}, 63, 32).minThreads, 1U);
  EXPECT_EQ(assume({}, 1023, 32).minThreads, 1U << 11);
  EXPECT_EQ(assume({}, 1024, 32).minThreads, 1U << 15);
  EXPECT_EQ(assume({}, 1000, 1024).minThreads, 1U << 18);
  EXPECT_EQ(assume({}, {1U << 30, 1U << 15, 1U << 15}, 1024).minThreads, 1U << 21);
}

TEST_F(Specialisation, CallersArraysAreApartUnlessAChainOfOverlapsJoinsThem) {
  declare(5, Slot::Kind::Pointer, 8);
  for (uintptr_t start : {0x1200, 0x1000, 0x1100, 0x1380})
    arrays.push_back({reinterpret_cast<char *>(start), 0x180});
  EXPECT_EQ(classesOf({0x1200, 0x1000, 0x1100, 0x1380, 0x1010}), (Classes{0, 0, 0, 1, none}));
}

TEST_F(Specialisation, GridIsSmallUpToTheLimitOnEveryAxis) {
  EXPECT_TRUE(assume({}, {1 << 20, 65535}, 1024).smallGrid);
  EXPECT_FALSE(assume({}, (1 << 20) + 1, 1024).smallGrid);
  EXPECT_FALSE(assume({}, 1 << 22, 1024).smallGrid);
}

TEST_F(Specialisation, IntegersAreMultiplesOrOne) {
  declare(5, Slot::Kind::Integer, 4);
  std::vector<SlotAssumptions> expected = {
      smallInteger(16), {4, none, none}, smallInteger(1), smallInteger(1, 1), smallInteger(16)};
  EXPECT_EQ(assume({48, -12, 6, 1, 0}).slots, expected);
  EXPECT_EQ(keyFor({48, -12, 6, 1, 0}), keyFor({16, -4, 7, 1, 32}));
}

TEST_F(Specialisation, IntegersAreSmallFromZeroToTheLimit) {
  declare(1, Slot::Kind::Integer, 8);
  for (int64_t value : {int64_t{-1}, smallLimit + 1, int64_t{1} << 32})
    EXPECT_FALSE(assume({value}).slots[0].small) << value;
  EXPECT_TRUE(assume({smallLimit}).slots[0].small);
}

TEST_F(Specialisation, FloatsNeverMatter) {
  declare(1, Slot::Kind::Float, 8);
  EXPECT_EQ(keyFor({1}), keyFor({16}));
  EXPECT_EQ(assume({1}).slots[0], SlotAssumptions());
}

TEST_F(Specialisation, PinnedValuesAreSignExtendedFromTheirOwnBytes) {
  declare(1, Slot::Kind::Integer, 1, true);
  declare(1, Slot::Kind::Integer, 4, true);
  Assumptions assumed = assume({0x12fe, 0x7700000005});
  EXPECT_EQ(assumed.slots[0].value, -2);
  EXPECT_EQ(assumed.slots[1].value, 5);
}

TEST_F(Specialisation, OnlyTheFirstFourSetsOfValuesArePinned) {
  declare(2, Slot::Kind::Integer, 4, true);
  for (int value : {3, 5, 3, 7, 9})
    EXPECT_EQ(assume({100, value}).slots[1].value, value);
  EXPECT_EQ(assume({100, 11}).slots,
            (std::vector<SlotAssumptions>{smallInteger(4), smallInteger(1)}));
  EXPECT_EQ(assume({100, 1}).slots[1].value, 1);
  EXPECT_EQ(assume({100, 5}).slots[1].value, 5);
}

TEST_F(Specialisation, PointersAreAlignedTo16OrNotAtAll) {
  declare(2, Slot::Kind::Pointer, 8);
  Assumptions assumed = assume({0x1010, 0x1008});
  EXPECT_EQ(assumed.slots[0].divisibility, 16U);
  EXPECT_EQ(assumed.slots[1].divisibility, 1U);
}

TEST_F(Specialisation, EqualPointersAreRepeated) {
  declare(5, Slot::Kind::Pointer, 8);
  std::vector<bool> repeated;
  for (const SlotAssumptions &slot : assume({0x1000, 0, 0x1010, 0, 0x1000}).slots)
    repeated.push_back(slot.isRepeated);
  EXPECT_EQ(repeated, (std::vector{true, false, false, false, true}));
}

TEST_F(Specialisation, AliasClassesFollowAllocations) {
  declare(3, Slot::Kind::Pointer, 8);
  allocate(0x1000, 0x100);
  allocate(0x2000, 0x100, MemoryKind::PinnedHost);
  EXPECT_EQ(classesOf({0x2000, 0x1000, 0x2080}), (Classes{0, 1, 0}));
  EXPECT_EQ(classesOf({0x1100, 0x1000, 0x1101}), (Classes{0, 0, none}));
  EXPECT_EQ(classesOf({0, 0x1000, 0xfff}), (Classes{0, 1, none}));
  EXPECT_EQ(keyFor({0x1000, 0x2000, 0x2000}), keyFor({0x2000, 0x1000, 0x1000}));
}

TEST_F(Specialisation, MemoryThatOtherPointersReachHasNoClass) {
  declare(3, Slot::Kind::Pointer, 8);
  allocate(0x1000, 0x100, MemoryKind::Device, Allocation::Owner::Runtime);
  allocate(0x2000, 0x100, MemoryKind::RegisteredHost);
  allocate(0x3000, 0x100);
  table.removeAllOfProgram(1);
  EXPECT_EQ(classesOf({0x1000, 0x2000, 0x3000}), (Classes{none, none, 0}));
  table.removeAllOfProgram(0);
  EXPECT_EQ(classesOf({0x1000, 0x2000, 0x3000}), (Classes{none, none, none}));
}

TEST_F(Specialisation, WeakerKeysAssumeLess) {
  declare(1, Slot::Kind::Integer, 4, true);
  LaunchKey key = keyFor({16}, 4096, 64);
  Assumptions shaped = {{{64, 1, 1}}, {{}}, true, none};
  EXPECT_EQ(specialiser->assumptionsFor(key.shapeOnly()), shaped);
  EXPECT_EQ(specialiser->assumptionsFor(LaunchKey()), Assumptions());
}

TEST_F(Specialisation, SlotsBeyondTheKeyAreLeftOpen) {
  declare(200, Slot::Kind::Integer, 4, true);
  EXPECT_EQ(assume(std::vector<int64_t>(200, 1)).slots.size(), LaunchKey::maxSlots);
}

} // namespace
} // namespace weft::runtime
