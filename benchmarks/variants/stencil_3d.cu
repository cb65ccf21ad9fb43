// One step of the heat equation on the interior of a cube, with three-dimensional blocks.
#include "../bench.h"

#define AT(i, j, k) (((k) * n + (j)) * n + (i))

__global__ void heat(const float *u, float *next, int n, float rate) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int j = blockIdx.y * blockDim.y + threadIdx.y;
  int k = blockIdx.z * blockDim.z + threadIdx.z;
  if (i > 0 && i < n - 1 && j > 0 && j < n - 1 && k > 0 && k < n - 1) {
    float around = u[AT(i - 1, j, k)] + u[AT(i + 1, j, k)] + u[AT(i, j - 1, k)] +
                   u[AT(i, j + 1, k)] + u[AT(i, j, k - 1)] + u[AT(i, j, k + 1)];
    next[AT(i, j, k)] = u[AT(i, j, k)] + rate * (around - 6.0f * u[AT(i, j, k)]);
  }
}

int main(int argc, char **argv) {
  Benchmark bench("variants/stencil_3d", argc, argv);
  const int n = bench.pick(19, 224, 448);
  const float rate = 0.125f;
  Input<float> u(n * n * n, 1);
  Buffer<float> next(u.size);

  auto launch = [&] {
    dim3 block(8, 8, 8), grid(blocksFor(n, 8), blocksFor(n, 8), blocksFor(n, 8));
    heat<<<grid, block>>>(u.get(), next.get(), n, rate);
  };
  auto expected = [&](size_t index) {
    double around = 0;
    for (int step : {1, n, n * n}) {
      int position = index / step % n;
      if (position == 0 || position == n - 1)
        return 0.0;
      around += u[index - step] + u[index + step];
    }
    return u[index] + rate * (around - 6 * u[index]);
  };

  launch();
  bench.check("next", next, expected, 0, 1e-6);
  return bench.reportBandwidth(2.0 * sizeof(float) * u.size, launch);
}
