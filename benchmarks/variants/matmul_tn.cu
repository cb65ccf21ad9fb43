// C = A^T * B, the gradient of a layer's weights, with unsigned indices and sizes that no tile
// divides.
#include "../bench.h"

__global__ void weightGradient(const float *a, const float *b, float *c, unsigned m, unsigned n,
                               unsigned k) {
  unsigned col = threadIdx.x + blockDim.x * blockIdx.x;
  unsigned row = threadIdx.y + blockDim.y * blockIdx.y;
  if (col >= n)
    return;
  if (row >= m)
    return;
  float sum = 0.f;
  for (unsigned i = 0; i != k; ++i)
    sum = fmaf(a[row + i * m], b[col + i * n], sum);
  c[col + row * n] = sum;
}

int main(int argc, char **argv) {
  Benchmark bench("variants/matmul_tn", argc, argv);
  const int m = bench.pick(37, 701, 2501);
  const int n = bench.pick(45, 767, 3001);
  const int k = bench.pick(53, 733, 2047);
  Input<float> a(m * k, 1), b(k * n, 2);
  Buffer<float> c(m * n);

  auto launch = [&] {
    dim3 block(32, 32), grid(blocksFor(n, 32), blocksFor(m, 32));
    weightGradient<<<grid, block>>>(a.get(), b.get(), c.get(), m, n, k);
  };
  auto expected = [&](size_t index) {
    size_t row = index / n, col = index % n;
    double sum = 0;
    for (int i = 0; i < k; ++i)
      sum += a[i * m + row] * b[i * n + col];
    return sum;
  };

  launch();
  bench.check("c", c, expected, 0, sumTolerance(k));
  return bench.reportFlops(2.0 * m * n * k, launch);
}
