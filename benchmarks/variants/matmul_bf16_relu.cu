// A dense layer in bfloat16: relu(A * B + bias), summed in float and rounded once.
#include <cuda_bf16.h>

#include "../bench.h"

using bf16 = __nv_bfloat16;

__global__ void denseRelu(const bf16 *__restrict__ x, const bf16 *__restrict__ w,
                          const bf16 *__restrict__ bias, bf16 *__restrict__ y, int m, int n,
                          int k) {
  const int col = blockIdx.x * blockDim.x + threadIdx.x;
  const int row = blockIdx.y;
  if (col >= n)
    return;
  float acc = 0.0f;
#pragma unroll 4
  for (int i = 0; i < k; ++i)
    acc += float(x[row * k + i]) * float(w[i * n + col]);
  acc += float(bias[col]);
  y[row * n + col] = __float2bfloat16(acc > 0.0f ? acc : 0.0f);
}

int main(int argc, char **argv) {
  Benchmark bench("variants/matmul_bf16_relu", argc, argv);
  const int m = bench.pick(37, 512, 4096);
  const int n = bench.pick(45, 640, 4096);
  const int k = bench.pick(53, 512, 1024);
  Input<bf16> a(m * k, 1), b(k * n, 2), bias(n, 3);
  Buffer<bf16> c(m * n);

  auto launch = [&] {
    denseRelu<<<dim3(blocksFor(n, 128), m), 128>>>(a.get(), b.get(), bias.get(), c.get(), m, n, k);
  };
  auto expected = [&](size_t index) {
    size_t row = index / n, col = index % n;
    double sum = 0;
    for (int i = 0; i < k; ++i)
      sum += a[row * k + i] * b[i * n + col];
    return std::max(sum + bias[col], 0.0);
  };

  launch();
  // Rounding the result to bfloat16 errs by up to 2^-8.
  bench.check("c", c, expected, 4e-3, sumTolerance(k));
  return bench.reportFlops(2.0 * m * n * k, launch);
}
