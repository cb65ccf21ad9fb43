// A linear layer: C = A * B^T + bias, with 64-bit indices and the bias as the sum's first term.
#include "../bench.h"

__global__ void linear(float *out, const float *input, const float *weight, const float *bias,
                       size_t batch, size_t outputs, size_t inputs) {
  size_t o = blockIdx.x * size_t(blockDim.x) + threadIdx.x;
  size_t b = blockIdx.y * size_t(blockDim.y) + threadIdx.y;
  if (b < batch && o < outputs) {
    const float *x = input + b * inputs;
    const float *w = weight + o * inputs;
    float value = bias ? bias[o] : 0.0f;
    for (size_t i = 0; i < inputs; i++)
      value += x[i] * w[i];
    out[b * outputs + o] = value;
  }
}

int main(int argc, char **argv) {
  Benchmark bench("variants/matmul_nt", argc, argv);
  const size_t m = bench.pick(37, 512, 2048);
  const size_t n = bench.pick(45, 768, 3072);
  const size_t k = bench.pick(53, 768, 768);
  Input<float> a(m * k, 1), b(n * k, 2), bias(n, 3);
  Buffer<float> c(m * n);

  auto launch = [&] {
    dim3 block(16, 16), grid(blocksFor(n, 16), blocksFor(m, 16));
    linear<<<grid, block>>>(c.get(), a.get(), b.get(), bias.get(), m, n, k);
  };
  auto expected = [&](size_t index) {
    size_t row = index / n, col = index % n;
    double sum = 0;
    for (size_t i = 0; i < k; ++i)
      sum += a[row * k + i] * b[col * k + i];
    return sum + bias[col];
  };

  launch();
  bench.check("c", c, expected, 0, sumTolerance(k));
  return bench.reportFlops(2.0 * m * n * k, launch);
}
