// A 3 x 3 convolution layer without padding, with one thread per pixel of each output channel.
#include "../bench.h"

__global__ void convLayer(const float *in, const float *weight, float *out, int channels,
                          int size) {
  int outSize = size - 2;
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  int filter = blockIdx.z;
  if (x >= outSize || y >= outSize)
    return;
  float acc = 0.0f;
  for (int c = 0; c < channels; c++)
    for (int p = 0; p < 3; p++)
      for (int q = 0; q < 3; q++)
        acc += in[(c * size + y + p) * size + x + q] *
               weight[((filter * channels + c) * 3 + p) * 3 + q];
  out[(filter * outSize + y) * outSize + x] = acc;
}

int main(int argc, char **argv) {
  Benchmark bench("variants/convolution_channels", argc, argv);
  const int channels = bench.pick(3, 32, 64), filters = bench.pick(5, 32, 128);
  const int size = bench.pick(21, 130, 258), outSize = size - 2;
  Input<float> in(channels * size * size, 1), weight(filters * channels * 9, 2);
  Buffer<float> out(filters * outSize * outSize);

  auto launch = [&] {
    dim3 block(16, 16), grid(blocksFor(outSize, 16), blocksFor(outSize, 16), filters);
    convLayer<<<grid, block>>>(in.get(), weight.get(), out.get(), channels, size);
  };
  auto expected = [&](size_t index) {
    size_t x = index % outSize, y = index / outSize % outSize, filter = index / outSize / outSize;
    double sum = 0;
    for (int tap = 0; tap < channels * 9; ++tap)
      sum += in[(tap / 9 * size + y + tap / 3 % 3) * size + x + tap % 3] *
             weight[filter * channels * 9 + tap];
    return sum;
  };

  launch();
  bench.check("out", out, expected, 0, sumTolerance(channels * 9));
  return bench.reportFlops(18.0 * channels * out.size, launch);
}
