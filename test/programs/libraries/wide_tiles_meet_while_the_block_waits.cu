// One tile of two warps works alone, and its own barriers must not release the other.
#include "../../../conformance/check.h"

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

namespace cg = cooperative_groups;

template <bool waitsApart>
__global__ void produce(const int *in, int *out) {
  __shared__ int total;
  auto block = cg::this_thread_block();
  auto tile = cg::tiled_partition<64>(block);
  if (tile.meta_group_rank() == 0) {
    int sum = cg::reduce(tile, in[tile.thread_rank()], cg::plus<int>());
    if (tile.thread_rank() == 0)
      total = sum;
    if (waitsApart)
      block.sync();
  } else if (waitsApart) {
    block.sync();
    out[threadIdx.x] = total;
  }
  if (!waitsApart)
    out[threadIdx.x] = __syncthreads_count(threadIdx.x < 3) - 3;
  if (!waitsApart || tile.meta_group_rank() == 0)
    out[threadIdx.x] += total;
}

// The other tile is itself part of a larger one, at whose barrier it waits.
__global__ void produceInLargerTile(const int *in, int *out) {
  __shared__ int total;
  auto whole = cg::tiled_partition<128>(cg::this_thread_block());
  auto tile = cg::tiled_partition<64>(whole);
  if (tile.meta_group_rank() == 0) {
    int sum = cg::reduce(tile, in[tile.thread_rank()], cg::plus<int>());
    if (tile.thread_rank() == 0)
      total = sum;
  }
  whole.sync();
  out[threadIdx.x] = total;
}

__global__ void produceForPolling(const int *in, int *out) {
  __shared__ volatile int total;
  if (threadIdx.x == 0)
    total = 0;
  __syncthreads();
  auto tile = cg::tiled_partition<64>(cg::this_thread_block());
  if (tile.meta_group_rank() == 0)
    total = cg::reduce(tile, in[tile.thread_rank()], cg::plus<int>());
  while (total == 0) {
  }
  out[threadIdx.x] = total;
}

// Both tiles reach each barrier, but only one at a time.
__global__ void produceUnderLock(const int *in, int *out) {
  static int lock;
  auto tile = cg::tiled_partition<64>(cg::this_thread_block());
  if (tile.thread_rank() == 0)
    while (atomicCAS(&lock, 0, 1) != 0) {
    }
  out[threadIdx.x] = cg::reduce(tile, in[tile.thread_rank()], cg::plus<int>());
  if (tile.thread_rank() == 0)
    atomicExch(&lock, 0);
}

int main() {
  DeviceArray<int> in(std::vector<int>(64, 5));
  for (auto kernel :
       {produce<true>, produce<false>, produceInLargerTile, produceForPolling, produceUnderLock}) {
    DeviceArray<int> out(std::vector<int>(128, 0));
    kernel<<<1, 128>>>(in.get(), out.get());
    expectEqual("total", out.read(), std::vector<int>(128, 320));
  }
  return pass();
}
