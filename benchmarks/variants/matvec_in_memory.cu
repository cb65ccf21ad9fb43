// y += A * x and z += A^T * w in two kernels, each keeping its sum in memory.
#include "../bench.h"

__global__ void rowsTimesVector(int n, float *a, float *y, float *x) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    for (int j = 0; j < n; j++)
      y[i] += a[i * n + j] * x[j];
}

__global__ void columnsTimesVector(int n, float *a, float *z, float *w) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    for (int j = 0; j < n; j++)
      z[i] += a[j * n + i] * w[j];
}

int main(int argc, char **argv) {
  Benchmark bench("variants/matvec_in_memory", argc, argv);
  const int n = bench.pick(141, 4096, 12288);
  Input<float> a(n * n, 1), x(n, 2), y(n, 3), w(n, 4), z(n, 5);

  auto launch = [&] {
    rowsTimesVector<<<blocksFor(n, 256), 256>>>(n, a.get(), y.get(), x.get());
    columnsTimesVector<<<blocksFor(n, 256), 256>>>(n, a.get(), z.get(), w.get());
  };
  auto product = [&](size_t first, size_t step, const Input<float> &vector) {
    double sum = 0;
    for (int j = 0; j < n; ++j)
      sum += a[first + j * step] * vector[j];
    return sum;
  };

  launch();
  bench.check("y", y, [&](size_t i) { return y[i] + product(i * n, 1, x); }, 0, sumTolerance(n));
  bench.check("z", z, [&](size_t i) { return z[i] + product(i, n, w); }, 0, sumTolerance(n));
  return bench.reportBandwidth(2.0 * sizeof(float) * a.size, launch);
}
