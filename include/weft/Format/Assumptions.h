//===- Assumptions.h - Facts about a launch that code may rely on ---------===//
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace weft {

/// Indices up to this leave room for a tile or a stride before they overflow an `int`.
constexpr int64_t smallLimit = int64_t{1} << 30;

/// The values of `Assumptions::minThreads` that call for different code. A GPU is full from
/// `largeLaunch` on.
constexpr uint64_t smallLaunch = 1 << 11, mediumLaunch = 1 << 15, largeLaunch = 1 << 18,
                   hugeLaunch = 1 << 21;

struct SlotAssumptions {
  /// A power of two that divides the address or the integer.
  uint32_t divisibility = 1;
  /// An integer's value, sign-extended.
  std::optional<int64_t> value;
  /// Pointers with different classes reach disjoint memory, which also holds no `__device__`
  /// variable. A pointer with no class may overlap anything.
  std::optional<uint32_t> aliasClass;
  /// An integer lies in [0, `smallLimit`].
  bool small = false;
  /// A pointer may equal another, even if it is `__restrict__`.
  bool isRepeated = false;

  bool operator==(const SlotAssumptions &) const = default;
};

/// What holds for every launch of one compiled variant. The default assumes nothing.
struct Assumptions {
  /// The thread block's shape. Without it the variant is open: it takes any shape.
  std::optional<std::array<uint32_t, 3>> block;
  /// Parallel to the signature's slots; may be shorter.
  std::vector<SlotAssumptions> slots;
  /// `gridDim * blockDim` is at most `smallLimit` along each axis.
  bool smallGrid = false;
  /// The launch has at least this many threads. It guides tile sizes and never affects results.
  std::optional<uint64_t> minThreads;

  bool operator==(const Assumptions &) const = default;
};

std::string toJson(const Assumptions &assumptions);
/// On malformed text, returns nothing and sets `error`.
std::optional<Assumptions> parseAssumptions(std::string_view json, std::string &error);

} // namespace weft
