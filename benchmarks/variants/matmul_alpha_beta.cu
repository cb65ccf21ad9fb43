// C = alpha * A * B + beta * C, with x as the row, so that neighbouring threads are a row apart.
#include "../bench.h"

__global__ void sgemm(int M, int N, int K, float alpha, const float *A, const float *B, float beta,
                      float *C) {
  const unsigned x = blockIdx.x * blockDim.x + threadIdx.x;
  const unsigned y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < M && y < N) {
    float product = 0.0;
    for (int i = 0; i < K; ++i)
      product += A[x * K + i] * B[i * N + y];
    C[x * N + y] = alpha * product + beta * C[x * N + y];
  }
}

int main(int argc, char **argv) {
  Benchmark bench("variants/matmul_alpha_beta", argc, argv);
  const int m = bench.pick(37, 640, 2048);
  const int n = bench.pick(45, 640, 2048);
  const int k = bench.pick(53, 640, 2048);
  const float alpha = 0.75f, beta = 0.5f;
  Input<float> a(m * k, 1), b(k * n, 2), c(m * n, 3);

  auto launch = [&] {
    dim3 block(32, 32), grid(blocksFor(m, 32), blocksFor(n, 32));
    sgemm<<<grid, block>>>(m, n, k, alpha, a.get(), b.get(), beta, c.get());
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
