//===- grid_barrier.h - How the blocks of a cooperative launch meet -------===//
#pragma once

#include "ranks.h"

namespace __weft {

struct GridBarrier {
  unsigned arrivals, generation;
};

/// One for all the kernels of a module, since cooperative launches do not overlap. The runtime
/// looks for this name to learn that the module's blocks may have to be resident together.
extern "C" {
inline __device__ GridBarrier __weft_grid_barrier;
inline __device__ __weft_grid_launch_state __weft_grid_launch;
}

/// Counts this block in, and returns the generation that ends when the last block has arrived.
__WEFT_DEVICE unsigned arriveInGrid() {
  GridBarrier &barrier = __weft_grid_barrier;
  // Otherwise some blocks might not start until others had ended, and those would wait for ever.
  if (!__weft_grid_launch.isCooperative) {
    __weft_grid_launch.wasMisused = 1;
    __builtin_trap();
  }
  unsigned generation = 0;
  __syncthreads();
  if (rankInBlock() == 0) {
    generation = atomicOr(&barrier.generation, 0);
    __threadfence();
    if (atomicAdd(&barrier.arrivals, 1) == blockCount() - 1) {
      atomicExch(&barrier.arrivals, 0);
      __threadfence();
      atomicAdd(&barrier.generation, 1);
    }
  }
  return generation;
}

/// One thread polls, but the whole block loops, so that no lane waits on another.
__WEFT_DEVICE void waitInGrid(unsigned generation) {
  while (__syncthreads_or(rankInBlock() == 0 &&
                          atomicOr(&__weft_grid_barrier.generation, 0) == generation)) {
  }
  __threadfence();
  __syncthreads();
}

} // namespace __weft
