// Sums integers with one atomic addition per element.
#include "../bench.h"

__global__ void sumAll(const int *values, int *total, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    atomicAdd(total, values[i]);
}

int main(int argc, char **argv) {
  Benchmark bench("variants/reduction_atomic", argc, argv);
  const int n = bench.pick(10007, 8'000'000, 64'000'000);
  Input<int> x(n, 1, -20, 21);
  Buffer<int> total(1);

  auto launch = [&] { sumAll<<<blocksFor(n, 256), 256>>>(x.get(), total.get(), n); };
  auto reset = [&] { CUDA(cudaMemset(total.get(), 0, sizeof(int))); };
  auto expected = [&](size_t) {
    double sum = 0;
    for (size_t i = 0; i < x.period; ++i)
      sum += x[i] * x.copies(i);
    return sum;
  };

  launch();
  bench.check("total", total, expected);
  return bench.reportBandwidth(sizeof(int) * x.size, launch, reset);
}
