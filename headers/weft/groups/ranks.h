//===- ranks.h - A thread's place in its warp, block and grid -------------===//
#pragma once

#include "../../cuda_runtime.h"

namespace __weft {

__WEFT_DEVICE unsigned rankInBlock() {
  return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}
__WEFT_DEVICE unsigned blockSize() { return blockDim.x * blockDim.y * blockDim.z; }
__WEFT_DEVICE unsigned long long blockRank() {
  return (blockIdx.z * gridDim.y + blockIdx.y) * (unsigned long long)gridDim.x + blockIdx.x;
}
__WEFT_DEVICE unsigned long long blockCount() {
  return (unsigned long long)gridDim.x * gridDim.y * gridDim.z;
}
__WEFT_DEVICE unsigned lanesBelow() { return (1u << __weft_lane_id()) - 1; }

/// The lanes of this thread's aligned tile of `size` lanes.
__WEFT_DEVICE unsigned tileLanes(unsigned size) {
  return size >= 32 ? ~0u : ((1u << size) - 1) << (__weft_lane_id() & -size);
}

} // namespace __weft
