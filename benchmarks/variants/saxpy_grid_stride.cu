// y = a * x + y in place, by a grid-stride loop on a fixed grid.
#include "../bench.h"

__global__ void saxpy(size_t n, float a, const float *x, float *y) {
  size_t stride = size_t(blockDim.x) * gridDim.x;
  for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += stride)
    y[i] = a * x[i] + y[i];
}

int main(int argc, char **argv) {
  Benchmark bench("variants/saxpy_grid_stride", argc, argv);
  const int n = bench.pick(10007, 24'000'000, 96'000'000);
  const int blocks = bench.pick(3, 256, 1024);
  const float a = 0.5f;
  Input<float> x(n, 1), y(n, 2);

  auto launch = [&] { saxpy<<<blocks, 256>>>(n, a, x.get(), y.get()); };

  launch();
  bench.check("y", y, [&](size_t i) { return a * x[i] + y[i]; }, 1e-7);
  return bench.reportBandwidth(3.0 * sizeof(float) * n, launch);
}
