// C = A * B with one-dimensional blocks. A thread finds its row and column by division.
#include "../bench.h"

__global__ void matmulFlat(const float *A, const float *B, float *C, int M, int N, int K) {
  int idx = blockIdx.x * blockDim.x + threadIdx.x;
  if (idx >= M * N)
    return;
  int i = idx / N;
  int j = idx % N;
  float acc = 0;
  for (int p = 0; p < K; p++)
    acc += A[i * K + p] * B[p * N + j];
  C[idx] = acc;
}

int main(int argc, char **argv) {
  Benchmark bench("variants/matmul_flat", argc, argv);
  const int m = bench.pick(37, 768, 3072);
  const int n = bench.pick(45, 768, 3072);
  const int k = bench.pick(53, 768, 3072);
  Input<float> a(m * k, 1), b(k * n, 2);
  Buffer<float> c(m * n);

  auto launch = [&] {
    matmulFlat<<<blocksFor(m * n, 256), 256>>>(a.get(), b.get(), c.get(), m, n, k);
  };
  auto expected = [&](size_t index) {
    size_t row = index / n, col = index % n;
    double sum = 0;
    for (int i = 0; i < k; ++i)
      sum += a[row * k + i] * b[i * n + col];
    return sum;
  };

  launch();
  bench.check("c", c, expected, 0, sumTolerance(k));
  return bench.reportFlops(2.0 * m * n * k, launch);
}
