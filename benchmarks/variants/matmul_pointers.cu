// C = A * B by walking two pointers, for matrices whose rows are padded.
#include "../bench.h"

__global__ void multiply(const float *a, int lda, const float *b, int ldb, float *c, int m, int n,
                         int k) {
  int col = blockIdx.x * blockDim.x + threadIdx.x;
  int row = blockIdx.y * blockDim.y + threadIdx.y;
  if (row >= m || col >= n)
    return;
  const float *pa = a + row * lda, *end = pa + k, *pb = b + col;
  float sum = 0.0f;
  while (pa < end) {
    sum += *pa++ * *pb;
    pb += ldb;
  }
  c[row * n + col] = sum;
}

int main(int argc, char **argv) {
  Benchmark bench("variants/matmul_pointers", argc, argv);
  const int m = bench.pick(37, 700, 3000);
  const int n = bench.pick(45, 700, 3000);
  const int k = bench.pick(53, 700, 2000);
  const int lda = k + 8, ldb = n + 8;
  Input<float> a(m * lda, 1), b(k * ldb, 2);
  Buffer<float> c(m * n);

  auto launch = [&] {
    dim3 block(64, 4), grid(blocksFor(n, 64), blocksFor(m, 4));
    multiply<<<grid, block>>>(a.get(), lda, b.get(), ldb, c.get(), m, n, k);
  };
  auto expected = [&](size_t index) {
    size_t row = index / n, col = index % n;
    double sum = 0;
    for (int i = 0; i < k; ++i)
      sum += a[row * lda + i] * b[i * ldb + col];
    return sum;
  };

  launch();
  bench.check("c", c, expected, 0, sumTolerance(k));
  return bench.reportFlops(2.0 * m * n * k, launch);
}
