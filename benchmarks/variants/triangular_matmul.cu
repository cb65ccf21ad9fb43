// C = L * B for a lower triangular L, so that each row's loop has its own length.
#include "../bench.h"

__global__ void lowerTimes(const float *l, const float *b, float *c, int m, int n) {
  int col = blockIdx.x * blockDim.x + threadIdx.x;
  int row = blockIdx.y * blockDim.y + threadIdx.y;
  if (row < m && col < n) {
    float sum = 0.0f;
    for (int i = 0; i <= row; ++i)
      sum += l[row * m + i] * b[i * n + col];
    c[row * n + col] = sum;
  }
}

int main(int argc, char **argv) {
  Benchmark bench("variants/triangular_matmul", argc, argv);
  const int m = bench.pick(37, 768, 3072);
  const int n = bench.pick(45, 768, 3072);
  Input<float> l(m * m, 1), b(m * n, 2);
  Buffer<float> c(m * n);

  auto launch = [&] {
    dim3 block(16, 16), grid(blocksFor(n, 16), blocksFor(m, 16));
    lowerTimes<<<grid, block>>>(l.get(), b.get(), c.get(), m, n);
  };
  auto expected = [&](size_t index) {
    size_t row = index / n, col = index % n;
    double sum = 0;
    for (size_t i = 0; i <= row; ++i)
      sum += l[row * m + i] * b[i * n + col];
    return sum;
  };

  launch();
  bench.check("c", c, expected, 0, sumTolerance(m));
  return bench.reportFlops(1.0 * m * m * n, launch);
}
