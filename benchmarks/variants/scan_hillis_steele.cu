// The inclusive prefix sums of each block's integers, by doubling steps in shared memory.
#include "../bench.h"

constexpr int threads = 512;

__global__ void scanBlocks(const int *in, int *out, int n) {
  __shared__ int sums[threads];
  int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  sums[t] = i < n ? in[i] : 0;
  for (int stride = 1; stride < blockDim.x; stride *= 2) {
    __syncthreads();
    int before = t >= stride ? sums[t - stride] : 0;
    __syncthreads();
    sums[t] += before;
  }
  if (i < n)
    out[i] = sums[t];
}

int main(int argc, char **argv) {
  Benchmark bench("variants/scan_hillis_steele", argc, argv);
  const int n = bench.pick(2604, 8'000'000, 64'000'000);
  Input<int> in(n, 1, -100, 100);
  Buffer<int> out(n);

  auto launch = [&] { scanBlocks<<<blocksFor(n, threads), threads>>>(in.get(), out.get(), n); };
  auto expected = [&](size_t index) {
    double sum = 0;
    for (size_t i = index - index % threads; i <= index; ++i)
      sum += in[i];
    return sum;
  };

  launch();
  bench.check("out", out, expected);
  return bench.reportBandwidth(2.0 * sizeof(int) * n, launch);
}
