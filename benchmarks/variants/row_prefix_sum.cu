// The running sums of each row of integers, with one thread per row: half of an integral image.
#include "../bench.h"

__global__ void scanRows(const int *in, int *out, int width, int height) {
  int y = blockIdx.x * blockDim.x + threadIdx.x;
  if (y >= height)
    return;
  int running = 0;
  for (int x = 0; x < width; x++) {
    running += in[y * width + x];
    out[y * width + x] = running;
  }
}

int main(int argc, char **argv) {
  Benchmark bench("variants/row_prefix_sum", argc, argv);
  const int height = bench.pick(141, 6000, 16384);
  const int width = bench.pick(43, 2048, 4096);
  Input<int> in(height * width, 1, 0, 256);
  Buffer<int> out(in.size);

  auto launch = [&] {
    scanRows<<<blocksFor(height, 128), 128>>>(in.get(), out.get(), width, height);
  };
  auto expected = [&](size_t index) {
    double sum = 0;
    for (size_t i = index - index % width; i <= index; ++i)
      sum += in[i];
    return sum;
  };

  launch();
  bench.check("out", out, expected);
  return bench.reportBandwidth(2.0 * sizeof(int) * in.size, launch);
}
