// Transposes a matrix with one-dimensional blocks and one thread per element of the result.
#include "../bench.h"

__global__ void transpose(float *dst, const float *src, int height, int width) {
  int id = threadIdx.x + blockIdx.x * blockDim.x;
  if (id < width * height) {
    int x = id / height;
    int y = id - x * height;
    dst[id] = src[y * width + x];
  }
}

int main(int argc, char **argv) {
  Benchmark bench("variants/transpose_flat", argc, argv);
  const int height = bench.pick(37, 3000, 8000);
  const int width = bench.pick(75, 4000, 10000);
  Input<float> src(height * width, 1);
  Buffer<float> dst(src.size);

  auto launch = [&] {
    transpose<<<blocksFor(dst.size, 512), 512>>>(dst.get(), src.get(), height, width);
  };

  launch();
  bench.check("dst", dst, [&](size_t i) { return src[i % height * width + i / height]; });
  return bench.reportBandwidth(2.0 * sizeof(float) * src.size, launch);
}
