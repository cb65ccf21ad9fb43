// The Euclidean distance between each of two sets of points. It has a product's reuse, but is no
// product.
#include "../bench.h"

__global__ void distances(const float *p, const float *q, float *d, int np, int nq, int dim) {
  int j = blockIdx.x * blockDim.x + threadIdx.x;
  int i = blockIdx.y * blockDim.y + threadIdx.y;
  if (i >= np || j >= nq)
    return;
  float sum = 0.0f;
  for (int k = 0; k < dim; ++k) {
    float diff = p[i * dim + k] - q[j * dim + k];
    sum += diff * diff;
  }
  d[i * nq + j] = sqrtf(sum);
}

int main(int argc, char **argv) {
  Benchmark bench("variants/pairwise_distances", argc, argv);
  const int np = bench.pick(37, 1024, 4096);
  const int nq = bench.pick(45, 1024, 4096);
  const int dim = bench.pick(19, 128, 128);
  Input<float> p(np * dim, 1), q(nq * dim, 2);
  Buffer<float> d(np * nq);

  auto launch = [&] {
    dim3 block(16, 16), grid(blocksFor(nq, 16), blocksFor(np, 16));
    distances<<<grid, block>>>(p.get(), q.get(), d.get(), np, nq, dim);
  };
  auto expected = [&](size_t index) {
    double sum = 0;
    for (int k = 0; k < dim; ++k)
      sum += std::pow(p[index / nq * dim + k] - q[index % nq * dim + k], 2);
    return std::sqrt(sum);
  };

  launch();
  bench.check("d", d, expected, 1e-5);
  return bench.reportFlops(3.0 * d.size * dim, launch);
}
