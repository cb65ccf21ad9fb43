// Cooperative groups: scans and reductions over tiles of several warps and over labelled lanes,
// groups passed as a plain `thread_group`, and copies that a block makes together.
#include "../../../conformance/check.h"
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cuda_pipeline.h>
#include <numeric>

namespace cg = cooperative_groups;
constexpr int threads = 128, resultCount = 11;

__device__ int describe(cg::thread_group group) {
  group.sync();
  return int(1000 * group.size() + group.thread_rank());
}

__global__ void combine(const int *in, int *out) {
  __shared__ int staged[threads];
  __shared__ int2 padded[threads];
  cg::thread_block block = cg::this_thread_block();
  int rank = block.thread_rank(), *result = out + rank * resultCount;
  cg::memcpy_async(block, staged, in, sizeof staged);
  __pipeline_memcpy_async(&padded[rank], in + rank / 2 * 2, sizeof(int2), sizeof(int));
  __pipeline_commit();
  __pipeline_wait_prior(0);
  cg::wait(block);
  int value = staged[threads - 1 - rank];

  auto large = cg::tiled_partition<64>(block);
  *result++ = cg::reduce(large, value, cg::plus<int>());
  *result++ = cg::exclusive_scan(large, value);
  *result++ = large.shfl(value, 37);
  *result++ = large.any(rank == 3);
  *result++ = cg::inclusive_scan(cg::tiled_partition<4>(block), value);

  cg::coalesced_group peers = cg::labeled_partition(cg::tiled_partition<32>(block), value % 3);
  *result++ = cg::reduce(peers, value, cg::plus<int>());
  *result++ = cg::exclusive_scan(peers, value);
  *result++ = peers.ballot(value % 2);
  // A rank past the warp's end wraps round.
  *result++ = describe(peers) + peers.shfl(value, 32) - peers.shfl(value, 0);
  *result++ = describe(cg::tiled_partition(block, 16)) + describe(block);
  *result++ = padded[rank].x + padded[rank].y;
}

int main() {
  std::vector<int> input = randomInts(threads, 10000), values(input.rbegin(), input.rend()), want;
  auto sum = [&](int first, int end) {
    return std::accumulate(values.data() + first, values.data() + end, 0);
  };
  for (int i = 0; i < threads; ++i) {
    int large = i / 64 * 64, total = 0, before = 0, odd = 0, size = 0, rank = 0;
    for (int other = i / 32 * 32; other < i / 32 * 32 + 32; ++other) {
      if (values[other] % 3 != values[i] % 3)
        continue;
      if (other == i) {
        before = total;
        rank = size;
      }
      total += values[other];
      odd |= values[other] % 2 << size++;
    }
    want.insert(want.end(), {sum(large, large + 64), sum(large, i), values[large + 37], i < 64,
                             sum(i / 4 * 4, i + 1), total, before, odd, 1000 * size + rank,
                             1000 * (16 + threads) + i % 16 + i, input[i / 2 * 2]});
  }
  DeviceArray<int> in(input), out(want.size());
  combine<<<1, dim3(16, 8)>>>(in.get(), out.get());
  expectEqual("out", out.read(), want);
  return pass();
}
