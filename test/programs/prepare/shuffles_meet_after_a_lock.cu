// Lanes leave a spin lock one by one, and then meet at shuffles on opposite sides of a branch.
#include "../../../conformance/check.h"

__global__ void meet(int *lock, int *count, int *out) {
  int t = threadIdx.x;
  while (atomicCAS(lock, 0, 1) != 0) {
  }
  *(volatile int *)count += 1;
  __threadfence();
  atomicExch(lock, 0);
  out[t] = t >= 23 ? __shfl_sync(0xffffffff, -t, 1) : __shfl_sync(0xffffffff, t + 100, 30);
}

int main() {
  std::vector<int> want(32, 101);
  std::fill_n(want.begin(), 23, -30);
  DeviceArray<int> words(std::vector<int>(2, 0)), out(32);
  meet<<<1, 32>>>(words.get(), words.get() + 1, out.get());
  expectEqual("shuffled", out.read(), want);
  expectEqual("lock and count", words.read(), {0, 32});
  return pass();
}
