//===- groups.h - thread_group, thread_block and grid_group ---------------===//
//
// A `thread_group` holds its kind as data. Kernels are inlined whole, so that folds away.
//
//===----------------------------------------------------------------------===//
#pragma once

#include "grid_barrier.h"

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

  __WEFT_DEVICE void sync() const {
    if (kind == Kind::Grid)
      __weft::waitInGrid(__weft::arriveInGrid());
    else if (kind == Kind::Block)
      __syncthreads();
    else if (tileSize > 32)
      __weft_tile_barrier(tileSize);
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
