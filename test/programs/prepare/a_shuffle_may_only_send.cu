// Shuffles on the two sides of a branch meet, even if one side has no use for what it gets.
#include "../../../conformance/check.h"

__global__ void broadcast(int *out) {
  if (threadIdx.x % 32 == 0)
    __shfl_sync(~0u, 100 + threadIdx.x, 0);
  else
    out[threadIdx.x] = __shfl_sync(~0u, -1, 0);
}

int main() {
  DeviceArray<int> out(64);
  broadcast<<<1, 64>>>(out.get());
  std::vector<int> want(64);
  for (int t = 0; t < 64; ++t)
    want[t] = t % 32 ? 100 + t / 32 * 32 : 0;
  expectEqual("received", out.read(), want);
  return pass();
}
