// C = beta * C + alpha * A * B, with the sum kept in C itself and alpha inside the loop.
#include "../bench.h"

__global__ void gemm(int ni, int nj, int nk, float alpha, float beta, float *a, float *b,
                     float *c) {
  int j = blockIdx.x * blockDim.x + threadIdx.x;
  int i = blockIdx.y * blockDim.y + threadIdx.y;
  if ((i < ni) && (j < nj)) {
    c[i * nj + j] *= beta;
    for (int k = 0; k < nk; k++)
      c[i * nj + j] += alpha * a[i * nk + k] * b[k * nj + j];
  }
}

int main(int argc, char **argv) {
  Benchmark bench("variants/matmul_in_memory", argc, argv);
  const int m = bench.pick(37, 640, 2048);
  const int n = bench.pick(45, 640, 2048);
  const int k = bench.pick(53, 640, 2048);
  const float alpha = 0.75f, beta = 0.5f;
  Input<float> a(m * k, 1), b(k * n, 2), c(m * n, 3);

  auto launch = [&] {
    dim3 block(32, 8), grid(blocksFor(n, 32), blocksFor(m, 8));
    gemm<<<grid, block>>>(m, n, k, alpha, beta, a.get(), b.get(), c.get());
  };
  auto expected = [&](size_t index) {
    size_t row = index / n, col = index % n;
    double sum = 0;
    for (int i = 0; i < k; ++i)
      sum += a[row * k + i] * b[i * n + col];
    return alpha * sum + beta * c[index];
  };

  launch();
  bench.check("c", c, expected, 0, sumTolerance(k));
  return bench.reportFlops(2.0 * m * n * k, launch);
}
