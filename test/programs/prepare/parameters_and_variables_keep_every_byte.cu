// Unions, packed structs and tables of addresses reach the device whole, narrow atomics leave their
// neighbours alone, and what C++ leaves undefined means what it does under nvcc.
#include "../../../conformance/check.h"

#include <cstring>

union Overlay {
  struct {
    char tag;
    long long wide;
  } sparse;
  unsigned char bytes[16];
};

struct __attribute__((packed)) Packed {
  char before;
  double value;
  int *target;
};

struct Shape {
  int rank, extents[6];
  bool reversed;
};

__device__ int numbers[4] = {10, 20, 30, 40};
__device__ int *pointers[2] = {&numbers[3], &numbers[1]};
__device__ const char *const words[2] = {"warp", "weft"};

__global__ void unpack(Overlay overlay, Packed packed, Shape shape, int *out) {
  int t = threadIdx.x, volume = 1;
  for (int axis = 0; axis < shape.rank; ++axis)
    volume *= shape.extents[shape.reversed ? 5 - axis : axis];
  out[t] = overlay.bytes[t] + *pointers[t % 2] + words[t / 8][t % 4] + volume;
  packed.target[t] = packed.before + packed.value * t;
}

__global__ void countInHalves(unsigned short *counts) {
  unsigned short *count = &counts[threadIdx.x % 3], seen = 0, expected;
  do {
    expected = seen;
    seen = atomicCAS(count, expected, (unsigned short)(expected + 1000));
  } while (seen != expected);
}

__global__ void overflow(const float *large, unsigned *out) {
  unsigned lanes = blockDim.x;
  out[0] = (1U << lanes) - 1;
  out[1] = int(*large);
  out[2] = unsigned(-*large);
  out[3] = -64 >> (lanes + 1);
}

int main() {
  Overlay overlay;
  std::vector<int> want, wantTargets;
  for (int t = 0; t < 16; ++t) {
    overlay.bytes[t] = 3 * t + 1;
    want.push_back(3 * t + 1 + (t % 2 ? 20 : 40) + (t < 8 ? "warp" : "weft")[t % 4] + 13 * 11 * 7);
    wantTargets.push_back(5 + 2.5 * t);
  }
  DeviceArray<int> out(16), targets(16);
  unpack<<<1, 16>>>(overlay, {5, 2.5, targets.get()}, {3, {2, 3, 5, 7, 11, 13}, true}, out.get());
  expectEqual("out", out.read(), want);
  expectEqual("targets", targets.read(), wantTargets);

  DeviceArray<unsigned short> counts(4);
  countInHalves<<<2, 40>>>(counts.get());
  expectEqual<unsigned short>("counts", counts.read(), {28000, 26000, 26000, 0});

  DeviceArray<float> large(std::vector<float>{1e20f});
  DeviceArray<unsigned> results(4);
  overflow<<<1, 32>>>(large.get(), results.get());
  expectEqual<unsigned>("results", results.read(), {~0U, 0x7fffffff, 0, ~0U});
  return pass();
}
