// LayerNorm with one thread per row, which it walks three times.
#include "../bench.h"

__global__ void layerNorm(float *out, const float *inp, const float *gamma, const float *beta,
                          int N, int C) {
  int idx = blockIdx.x * blockDim.x + threadIdx.x;
  if (idx < N) {
    float mean = 0.0f;
    for (int i = 0; i < C; i++)
      mean += inp[idx * C + i];
    mean /= C;
    float variance = 0.0f;
    for (int i = 0; i < C; i++) {
      float shifted = inp[idx * C + i] - mean;
      variance += shifted * shifted;
    }
    float scale = 1.0f / sqrtf(variance / C + 1e-5f);
    for (int i = 0; i < C; i++)
      out[idx * C + i] = scale * (inp[idx * C + i] - mean) * gamma[i] + beta[i];
  }
}

int main(int argc, char **argv) {
  Benchmark bench("variants/row_layer_norm", argc, argv);
  const int rows = bench.pick(141, 12000, 65536);
  const int cols = bench.pick(43, 768, 768);
  Input<float> in(rows * cols, 1, -1, 3), gamma(cols, 2), beta(cols, 3);
  Buffer<float> out(in.size);

  auto launch = [&] {
    layerNorm<<<blocksFor(rows, 256), 256>>>(out.get(), in.get(), gamma.get(), beta.get(), rows,
                                             cols);
  };
  auto expected = [&](size_t index) {
    size_t col = index % cols, start = index - col;
    double sum = 0, squares = 0;
    for (int i = 0; i < cols; ++i) {
      sum += in[start + i];
      squares += in[start + i] * in[start + i];
    }
    double mean = sum / cols, variance = squares / cols - mean * mean;
    return (in[index] - mean) / std::sqrt(variance + 1e-5) * gamma[col] + beta[col];
  };

  launch();
  bench.check("out", out, expected, 0, 2e-5);
  return bench.reportBandwidth(2.0 * sizeof(float) * in.size, launch);
}
