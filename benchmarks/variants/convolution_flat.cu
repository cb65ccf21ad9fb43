// Convolves an image with a filter whose radius is an argument, with a flat index and `continue` at
// the edges.
#include "../bench.h"

__global__ void filter2d(const float *image, const float *mask, float *result, int rows, int cols,
                         int r) {
  int pixel = blockIdx.x * blockDim.x + threadIdx.x;
  if (pixel >= rows * cols)
    return;
  int row = pixel / cols, col = pixel % cols;
  float value = 0.0f;
  for (int i = -r; i <= r; i++) {
    if (row + i < 0 || row + i >= rows)
      continue;
    for (int j = -r; j <= r; j++) {
      if (col + j < 0 || col + j >= cols)
        continue;
      value += image[(row + i) * cols + col + j] * mask[(i + r) * (2 * r + 1) + j + r];
    }
  }
  result[pixel] = value;
}

int main(int argc, char **argv) {
  Benchmark bench("variants/convolution_flat", argc, argv);
  const int rows = bench.pick(27, 1000, 4000);
  const int cols = bench.pick(45, 1200, 5000);
  const int r = bench.pick(2, 4, 4), side = 2 * r + 1;
  Input<float> image(rows * cols, 1), mask(side * side, 2);
  Buffer<float> result(image.size);

  auto launch = [&] {
    filter2d<<<blocksFor(image.size, 256), 256>>>(image.get(), mask.get(), result.get(), rows, cols,
                                                  r);
  };
  auto expected = [&](size_t index) {
    double sum = 0;
    for (int tap = 0; tap < side * side; ++tap) {
      int y = int(index / cols) + tap / side - r, x = int(index % cols) + tap % side - r;
      if (y >= 0 && y < rows && x >= 0 && x < cols)
        sum += mask[tap] * image[y * cols + x];
    }
    return sum;
  };

  launch();
  bench.check("result", result, expected, 0, sumTolerance(side * side));
  return bench.reportFlops(2.0 * image.size * side * side, launch);
}
