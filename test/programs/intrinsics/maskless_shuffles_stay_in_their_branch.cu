// Code for GPUs before Volta: lanes that skip a shuffle do not meet it at their next one.
#include "../../../conformance/check.h"

__global__ void swapHalves(int *out) {
  int value = threadIdx.x;
  if (value < 16)
    value = __shfl(value, 3);
  out[threadIdx.x] = __shfl_xor(value, 16);
}

int main() {
  DeviceArray<int> out(32);
  swapHalves<<<1, 32>>>(out.get());
  std::vector<int> want(32, 3);
  for (int lane = 0; lane < 16; ++lane)
    want[lane] = lane + 16;
  expectEqual("swapped", out.read(), want);
  return pass();
}
