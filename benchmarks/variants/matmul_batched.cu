// Attention scores: a scaled Q * K^T for each head, with the head in the grid's z.
#include "../bench.h"

__global__ void scores(const float *q, const float *k, float *s, int tokens, int dim, float scale) {
  int head = blockIdx.z;
  int i = blockIdx.y * blockDim.y + threadIdx.y;
  int j = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= tokens || j >= tokens)
    return;
  float dot = 0.0f;
  for (int d = 0; d < dim; ++d)
    dot += q[(head * tokens + i) * dim + d] * k[(head * tokens + j) * dim + d];
  s[(head * tokens + i) * tokens + j] = dot * scale;
}

int main(int argc, char **argv) {
  Benchmark bench("variants/matmul_batched", argc, argv);
  const int heads = bench.pick(3, 12, 96);
  const int tokens = bench.pick(37, 384, 512);
  const int dim = bench.pick(24, 64, 128);
  const float scale = 0.125f;
  Input<float> q(heads * tokens * dim, 1), k(q.size, 2);
  Buffer<float> s(heads * tokens * tokens);

  auto launch = [&] {
    dim3 block(16, 16), grid(blocksFor(tokens, 16), blocksFor(tokens, 16), heads);
    scores<<<grid, block>>>(q.get(), k.get(), s.get(), tokens, dim, scale);
  };
  auto expected = [&](size_t index) {
    size_t query = index / tokens, key = query / tokens * tokens + index % tokens;
    double sum = 0;
    for (int d = 0; d < dim; ++d)
      sum += q[query * dim + d] * k[key * dim + d];
    return sum * scale;
  };

  launch();
  bench.check("s", s, expected, 0, sumTolerance(dim));
  return bench.reportFlops(2.0 * s.size * dim, launch);
}
