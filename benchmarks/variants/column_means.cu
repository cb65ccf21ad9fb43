// The mean of each column, with one thread per column. The loads coalesce, but there are few
// threads.
#include "../bench.h"

__global__ void columnMeans(const float *data, float *mean, long rows, long cols) {
  long j = blockIdx.x * blockDim.x + threadIdx.x;
  if (j < cols) {
    mean[j] = 0.0f;
    for (long i = 0; i < rows; i++)
      mean[j] += data[i * cols + j];
    mean[j] /= (float)rows;
  }
}

int main(int argc, char **argv) {
  Benchmark bench("variants/column_means", argc, argv);
  const int rows = bench.pick(77, 6000, 16384);
  const int cols = bench.pick(141, 4096, 8192);
  Input<float> data(rows * cols, 1);
  Buffer<float> mean(cols);

  auto launch = [&] {
    columnMeans<<<blocksFor(cols, 256), 256>>>(data.get(), mean.get(), rows, cols);
  };
  auto expected = [&](size_t col) {
    double sum = 0;
    for (int i = 0; i < rows; ++i)
      sum += data[i * cols + col];
    return sum / rows;
  };

  launch();
  bench.check("mean", mean, expected, 0, sumTolerance(rows) / rows);
  return bench.reportBandwidth(sizeof(float) * data.size, launch);
}
