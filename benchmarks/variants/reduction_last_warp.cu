// The largest of each block's integers, by a tree in shared memory whose last warp is unrolled.
#include <climits>

#include "../bench.h"

constexpr int threads = 256;

__global__ void blockMaxima(const int *in, int *out, int n) {
  __shared__ int best[threads];
  int tid = threadIdx.x, i = blockIdx.x * 2 * threads + tid;
  int mine = i < n ? in[i] : INT_MIN;
  if (i + threads < n)
    mine = max(mine, in[i + threads]);
  best[tid] = mine;
  __syncthreads();
  for (int s = threads / 2; s > 32; s >>= 1) {
    if (tid < s)
      best[tid] = mine = max(mine, best[tid + s]);
    __syncthreads();
  }
  if (tid < 32) {
    volatile int *shared = best;
    for (int s = 32; s > 0; s >>= 1) {
      mine = max(mine, shared[tid + s]);
      __syncwarp();
      shared[tid] = mine;
      __syncwarp();
    }
  }
  if (tid == 0)
    out[blockIdx.x] = mine;
}

int main(int argc, char **argv) {
  Benchmark bench("variants/reduction_last_warp", argc, argv);
  const int n = bench.pick(10007, 16'000'000, 128'000'000), run = 2 * threads;
  Input<int> x(n, 1, -1000000, 1000000);
  Buffer<int> maxima(blocksFor(n, run));

  auto launch = [&] { blockMaxima<<<maxima.size, threads>>>(x.get(), maxima.get(), n); };
  auto expected = [&](size_t block) {
    double highest = x[block * run];
    for (size_t i = block * run; i < std::min(x.size, (block + 1) * run); ++i)
      highest = std::max(highest, x[i]);
    return highest;
  };

  launch();
  bench.check("maxima", maxima, expected);
  return bench.reportBandwidth(sizeof(int) * x.size, launch);
}
