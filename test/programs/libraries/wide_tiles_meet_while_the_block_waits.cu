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

int main() {
  DeviceArray<int> in(std::vector<int>(64, 5));
  for (auto kernel : {produce<true>, produce<false>}) {
    DeviceArray<int> out(std::vector<int>(128, 0));
    kernel<<<1, 128>>>(in.get(), out.get());
    expectEqual("total", out.read(), std::vector<int>(128, 320));
  }
  return pass();
}
