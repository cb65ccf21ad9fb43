//===- LaunchLimits.h - The largest launch that CUDA allows ---------------===//
#pragma once

#include <array>
#include <cstdint>

namespace weft {

/// The compiler's ranges are sound because no back end launches more.
constexpr uint32_t maxBlockThreads = 1024;
constexpr std::array<uint32_t, 3> maxBlockShape = {1024, 1024, 64},
                                  maxGridShape = {INT32_MAX, 65535, 65535};

} // namespace weft
