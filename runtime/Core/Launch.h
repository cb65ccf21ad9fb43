//===- Launch.h - From a CUDA launch to a compiled function's arguments ---===//
#pragma once

#include "driver_types.h"
#include "weft/Format/Manifest.h"
#include "weft/embed.h"

#include <cstring>
#include <span>

namespace weft::runtime {

/// One launch, as the program asked for it.
struct Launch {
  dim3 grid, block;
  /// The address of each of the kernel's parameters.
  void **parameters = nullptr;
  size_t sharedBytes = 0;
  cudaStream_t stream = nullptr;
  bool cooperative = false;
  /// Such launches come in great variety, so they are not specialised on their arguments.
  bool fromDevice = false;
  /// The caller's arrays, if it vouches that each pointer argument reaches only the one it starts.
  std::span<const __weft_extent> arrays = {};

  uint64_t blockThreads() const { return uint64_t{block.x} * block.y * block.z; }

  /// Part of a parameter, in the low bytes of a word.
  uint64_t read(uint32_t parameter, uint32_t offsetBytes, uint32_t sizeBytes) const {
    const char *source = static_cast<const char *>(parameters[parameter]) + offsetBytes;
    uint64_t word = 0;
    // A constant size makes the copy one instruction.
    if (sizeBytes == 8)
      std::memcpy(&word, source, 8);
    else if (sizeBytes == 4)
      std::memcpy(&word, source, 4);
    else
      std::memcpy(&word, source, sizeBytes);
    return word;
  }
};

inline std::array<uint32_t, 3> axes(dim3 extent) { return {extent.x, extent.y, extent.z}; }

/// Like `16,16,1`.
std::string describeAxes(std::span<const uint32_t, 3> axes);

constexpr uint64_t divideUp(uint64_t value, uint64_t divisor) {
  return (value + divisor - 1) / divisor;
}

constexpr uint64_t roundUp(uint64_t value, uint64_t multiple) {
  return divideUp(value, multiple) * multiple;
}

/// The number of programs along each of Triton's axes.
struct ProgramGrid {
  std::array<uint64_t, 3> counts = {1, 1, 1};

  uint64_t total() const { return counts[0] * counts[1] * counts[2]; }
};

/// What a device supplies for the arguments that do not come from the launch.
struct Bindings {
  void *globals = nullptr;
  void *scratch = nullptr;
  void *sink = nullptr;
  uint32_t sharedOffset = 0;
  const uint64_t *windows = nullptr;
};

/// A manifest, reduced to what each launch reads.
class LaunchPlan {
public:
  explicit LaunchPlan(const Manifest &manifest);

  size_t argumentCount() const { return sources.size(); }
  bool uses(Argument::Kind kind) const { return kindsUsed >> static_cast<unsigned>(kind) & 1; }
  bool persistent() const { return mapping.persistent; }

  /// For a persistent kernel, the programs that its code loops over.
  ProgramGrid programs(dim3 grid) const;
  /// Whether no axis of the grid of programs exceeds its limit.
  bool fits(dim3 grid, const std::array<uint32_t, 3> &limits) const;
  uint64_t scratchStride(const Launch &launch) const;
  /// The on-chip memory that the kernel needs after `Bindings::sharedOffset`, if it uses any.
  std::optional<uint64_t> nativeSharedBytes(const Launch &launch) const;

  /// Writes one word for each argument.
  void fillArguments(uint64_t *words, const Launch &launch, const Bindings &bindings) const;

private:
  struct Source {
    Argument::Kind kind;
    uint32_t index, offsetBytes, sizeBytes;
  };

  std::vector<Source> sources;
  unsigned kindsUsed = 0;
  GridMapping mapping;
  Manifest::SharedMemory shared;
  uint32_t staticSharedBytes;
  uint64_t scratchBytes;
};

} // namespace weft::runtime
