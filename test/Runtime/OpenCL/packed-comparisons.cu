// PoCL packs the comparisons into one vector, which LLVM 15 misreads after a barrier.
//
// RUN: weftcc %s -o %t
// RUN: %t
#include "../../../conformance/check.h"

template <int... distances>
__global__ void scan(const int *in, int *out) {
  int t = threadIdx.x, id = blockIdx.x * 64 + t;
  int value = id < 88 ? in[id] : 0;
  auto step = [&](int distance) {
    int other = __shfl_up_sync(~0u, value, distance);
    if (t % 32 > distance)
      value += other;
  };
  (step(distances), ...);
  out[id] = value;
}

int main() {
  std::vector<int> want = randomInts(88, 100);
  want.resize(128);
  DeviceArray<int> in(want), out(want.size());
  scan<1, 2, 4, 8, 16><<<2, 64>>>(in.get(), out.get());
  for (int distance = 1; distance < 32; distance *= 2)
    for (int id = 127; id >= 0; --id)
      if (id % 32 > distance)
        want[id] += want[id - distance];
  expectEqual("scan", out.read(), want);
  return pass();
}
