// Shuffles on the two sides of a branch meet, even if one side has no use for what it gets.
#include "../../../conformance/check.h"

__global__ void broadcast(int *out) {
  if (threadIdx.x % 32 == 0)
    __shfl_sync(~0u, 100 + threadIdx.x, 0);
  else
    out[threadIdx.x] = __shfl_sync(~0u, -1, 0);
}

// What the first side gets goes only to a shuffle whose own result is unused.
__global__ void broadcastAndDiscard(int *out) {
  int got = 0;
  if (threadIdx.x % 32 == 0)
    got = __shfl_sync(~0u, 100 + threadIdx.x, 0);
  else
    out[threadIdx.x] = __shfl_sync(~0u, -1, 0);
  __shfl_down_sync(~0u, got, 1);
}

int main() {
  std::vector<int> want(64);
  for (int t = 0; t < 64; ++t)
    want[t] = t % 32 ? 100 + t / 32 * 32 : 0;
  for (auto kernel : {broadcast, broadcastAndDiscard}) {
    DeviceArray<int> out(std::vector<int>(64, 0));
    kernel<<<1, 64>>>(out.get());
    expectEqual("received", out.read(), want);
  }
  return pass();
}
