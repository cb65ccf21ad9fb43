// Blurs an image with a 7 x 7 filter in constant memory, repeating the pixels at the edges.
#include "../bench.h"

#define RADIUS 3
#define SIDE (2 * RADIUS + 1)
__constant__ float weights[SIDE][SIDE];

__global__ void blur(const float *src, float *dst, int w, int h) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < w && y < h) {
    float sum = 0;
    for (int dy = -RADIUS; dy <= RADIUS; dy++)
      for (int dx = -RADIUS; dx <= RADIUS; dx++) {
        int sx = min(max(x + dx, 0), w - 1);
        int sy = min(max(y + dy, 0), h - 1);
        sum += weights[dy + RADIUS][dx + RADIUS] * src[sy * w + sx];
      }
    dst[y * w + x] = sum;
  }
}

int main(int argc, char **argv) {
  Benchmark bench("variants/convolution_clamped", argc, argv);
  const int w = bench.pick(45, 1920, 7680);
  const int h = bench.pick(27, 1080, 4320);
  const std::vector<float> filter = randomFloats(SIDE * SIDE, 2);
  CUDA(cudaMemcpyToSymbol(weights, filter.data(), sizeof(float) * filter.size()));
  Input<float> src(w * h, 1);
  Buffer<float> dst(w * h);

  auto launch = [&] {
    blur<<<dim3(blocksFor(w, 32), blocksFor(h, 8)), dim3(32, 8)>>>(src.get(), dst.get(), w, h);
  };
  auto expected = [&](size_t index) {
    double sum = 0;
    for (int tap = 0; tap < SIDE * SIDE; ++tap) {
      int y = std::clamp(int(index / w) + tap / SIDE - RADIUS, 0, h - 1);
      int x = std::clamp(int(index % w) + tap % SIDE - RADIUS, 0, w - 1);
      sum += filter[tap] * src[y * w + x];
    }
    return sum;
  };

  launch();
  bench.check("dst", dst, expected, 0, sumTolerance(SIDE * SIDE));
  return bench.reportFlops(2.0 * w * h * SIDE * SIDE, launch);
}
