// Sums each block's floats by a tree in shared memory, whose active threads are every second,
// fourth...
#include "../bench.h"

__global__ void blockSums(const float *in, float *out, unsigned n) {
  extern __shared__ float partial[];
  unsigned tid = threadIdx.x, i = blockIdx.x * blockDim.x + tid;
  partial[tid] = i < n ? in[i] : 0.0f;
  __syncthreads();
  for (unsigned s = 1; s < blockDim.x; s *= 2) {
    if (tid % (2 * s) == 0)
      partial[tid] += partial[tid + s];
    __syncthreads();
  }
  if (tid == 0)
    out[blockIdx.x] = partial[0];
}

int main(int argc, char **argv) {
  Benchmark bench("variants/reduction_interleaved", argc, argv);
  const int n = bench.pick(10007, 16'000'000, 128'000'000), threads = 256;
  Input<float> x(n, 1);
  Buffer<float> sums(blocksFor(n, threads));

  auto launch = [&] {
    blockSums<<<sums.size, threads, threads * sizeof(float)>>>(x.get(), sums.get(), n);
  };
  auto expected = [&](size_t block) {
    double sum = 0;
    for (size_t i = block * threads; i < std::min(x.size, (block + 1) * threads); ++i)
      sum += x[i];
    return sum;
  };

  launch();
  bench.check("sums", sums, expected, 0, sumTolerance(threads));
  return bench.reportBandwidth(sizeof(float) * x.size, launch);
}
