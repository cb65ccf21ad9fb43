//===- Signature.h - The scalars that a kernel is launched with -----------===//
//
// Triton takes scalars and pointers, so a kernel's parameters are flattened into slots: one for a
// scalar parameter, and one for each field of a struct passed by value.
//
//===----------------------------------------------------------------------===//
#pragma once

#include "weft/Format/LaunchLimits.h"

#include <cstdint>
#include <string>
#include <vector>

namespace weft {

struct Slot {
  enum class Kind : uint8_t { Pointer, Integer, Float };

  Kind kind = Kind::Integer;
  /// The CUDA parameter that holds this slot, and the slot's place in it.
  uint32_t parameter = 0;
  uint32_t offsetBytes = 0;
  /// 1, 2, 4 or 8.
  uint32_t sizeBytes = 0;
  /// Whether this integer is a divisor or bounds a loop, so that knowing its value may pay.
  bool worthPinning = false;
};

struct KernelSignature {
  /// The mangled name.
  std::string name;
  std::vector<uint32_t> parameterSizesBytes;
  std::vector<Slot> slots;
  uint32_t staticSharedBytes = 0;
  /// From `__launch_bounds__`, or CUDA's limit.
  uint32_t maxThreadsPerBlock = maxBlockThreads;
  /// A tenth of what `__CUDA_ARCH__` said. CUB's host code picks the same tuning by it.
  uint32_t computeCapability = 80;
};

/// Holds that number on a kernel's LLVM function.
constexpr const char *computeCapabilityAttribute = "weft-compute-capability";

} // namespace weft
