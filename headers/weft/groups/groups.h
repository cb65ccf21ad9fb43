//===- groups.h - thread_group, thread_block and grid_group ---------------===//
//
// A `thread_group` holds its kind as data. Kernels are inlined whole, so that folds away.
//
//===----------------------------------------------------------------------===//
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

namespace cooperative_groups {

class thread_group {
public:
  __WEFT_DEVICE unsigned long long thread_rank() const {
    switch (kind) {
    case Kind::Lanes:
      return __popc(members & __weft::lanesBelow());
    case Kind::Tile:
      return (tileSize <= 32 ? __weft_lane_id() : __weft::rankInBlock()) & (tileSize - 1);
    case Kind::Block:
      return __weft::rankInBlock();
    default:
      return __weft::blockRank() * __weft::blockSize() + __weft::rankInBlock();
    }
  }

  __WEFT_DEVICE unsigned long long num_threads() const {
    switch (kind) {
    case Kind::Lanes:
      return __popc(members);
    case Kind::Tile:
      return tileSize;
    case Kind::Block:
      return __weft::blockSize();
    default:
      return __weft::blockCount() * __weft::blockSize();
    }
  }
  __WEFT_DEVICE unsigned long long size() const { return num_threads(); }

  /// A tile of several warps uses the block's barrier, at which Weft counts the threads that take
  /// another path as arrived.
  __WEFT_DEVICE void sync() const {
    if (kind == Kind::Grid)
      __weft::waitInGrid(__weft::arriveInGrid());
    else if (kind == Kind::Block || tileSize > 32)
      __syncthreads();
    else
      __syncwarp(members);
  }

  // Weft's own, for the functions that divide groups.
  enum class Kind { Lanes, Tile, Block, Grid };
  __WEFT_DEVICE explicit thread_group(Kind kind, unsigned tileSize = 0, unsigned members = 0)
      : kind(kind), tileSize(tileSize), members(members) {}
  Kind kind;
  unsigned tileSize, members;
};

class thread_block : public thread_group {
public:
  struct arrival_token {};

  static __WEFT_DEVICE void sync() { __syncthreads(); }
  __WEFT_DEVICE arrival_token barrier_arrive() const { return {}; }
  __WEFT_DEVICE void barrier_wait(arrival_token &&) const { __syncthreads(); }

  static __WEFT_DEVICE unsigned thread_rank() { return __weft::rankInBlock(); }
  static __WEFT_DEVICE unsigned num_threads() { return __weft::blockSize(); }
  static __WEFT_DEVICE unsigned size() { return num_threads(); }
  static __WEFT_DEVICE dim3 group_index() { return blockIdx; }
  static __WEFT_DEVICE dim3 thread_index() { return threadIdx; }
  static __WEFT_DEVICE dim3 dim_threads() { return blockDim; }
  static __WEFT_DEVICE dim3 group_dim() { return blockDim; }

private:
  __WEFT_DEVICE thread_block() : thread_group(Kind::Block) {}
  friend __device__ thread_block this_thread_block();
};

__WEFT_DEVICE thread_block this_thread_block() { return {}; }

/// Before sm_80, large tiles need this scratch from the program. Weft's bring their own.
template <unsigned maxBlockSize = 1024>
struct block_tile_memory {};

template <unsigned maxBlockSize>
__WEFT_DEVICE thread_block this_thread_block(block_tile_memory<maxBlockSize> &) {
  return this_thread_block();
}

/// Synchronising one needs `cudaLaunchCooperativeKernel`, which keeps all blocks resident.
class grid_group : public thread_group {
public:
  using arrival_token = unsigned;

  __WEFT_DEVICE bool is_valid() const { return __weft::__weft_grid_launch.isCooperative; }
  __WEFT_DEVICE arrival_token barrier_arrive() const { return __weft::arriveInGrid(); }
  __WEFT_DEVICE void barrier_wait(arrival_token &&token) const { __weft::waitInGrid(token); }

  static __WEFT_DEVICE unsigned long long block_rank() { return __weft::blockRank(); }
  static __WEFT_DEVICE unsigned long long num_blocks() { return __weft::blockCount(); }
  static __WEFT_DEVICE dim3 block_index() { return blockIdx; }
  static __WEFT_DEVICE dim3 dim_blocks() { return gridDim; }
  static __WEFT_DEVICE dim3 group_dim() { return gridDim; }
  static __WEFT_DEVICE dim3 dim_threads() {
    return {gridDim.x * blockDim.x, gridDim.y * blockDim.y, gridDim.z * blockDim.z};
  }
  static __WEFT_DEVICE dim3 thread_index() {
    return {blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y,
            blockIdx.z * blockDim.z + threadIdx.z};
  }

private:
  __WEFT_DEVICE grid_group() : thread_group(Kind::Grid) {}
  friend __device__ grid_group this_grid();
};

__WEFT_DEVICE grid_group this_grid() { return {}; }

} // namespace cooperative_groups
