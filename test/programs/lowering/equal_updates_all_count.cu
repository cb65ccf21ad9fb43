// A tile's updates of one address are combined. Each thread's must count, even where they all have
// the same operand, or all those of a row or a column.
#include "../../../conformance/check.h"

constexpr int width = 96, height = 33;

__global__ void update(float *floats, double *doubles, unsigned *bits, unsigned flip) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  atomicAdd(floats, 1.0f);
  atomicAdd(floats + 1, float(x));
  atomicAdd(doubles, double(y));
  atomicXor(bits, flip + blockIdx.y);
  if (y == 2)
    atomicAdd(floats + 2, 0.5f);
}

// Tiles far from the end have no mask at all.
__global__ void countThreads(float *total, unsigned *parity, int n) {
  if (int(blockIdx.x * blockDim.x + threadIdx.x) < n) {
    atomicAdd(total, 1.0f);
    atomicXor(parity, 1);
  }
}

int main() {
  DeviceArray<float> floats(3), total(1);
  DeviceArray<double> doubles(1);
  DeviceArray<unsigned> bits(1);
  update<<<dim3(width / 32, height), dim3(32, 4)>>>(floats.get(), doubles.get(), bits.get(), 5);
  constexpr int rows = 4 * height;
  expectEqual("floats", floats.read(), {width * rows, rows * width * (width - 1) / 2, width / 2});
  expectEqual("doubles", doubles.read(), {width * rows * (rows - 1) / 2});
  expectEqual("bits", bits.read(), {0});
  countThreads<<<1024, 256>>>(total.get(), bits.get(), 261'121);
  expectEqual("total", total.read(), {261'121});
  expectEqual("parity", bits.read(), {1});
  return pass();
}
