// C++ leaves this undefined, but nvcc keeps the barrier, and programs rely on that.
#include "../../../conformance/check.h"

#include <numeric>

__global__ void reverse(const int *__restrict__ in, int *__restrict__ out) {
  int value = in[blockDim.x - 1 - threadIdx.x];
  __syncthreads();
  out[threadIdx.x] = value;
}

int main() {
  std::vector<int> values(1024);
  std::iota(values.begin(), values.end(), 0);
  DeviceArray<int> first(values), second(values.size());
  reverse<<<1, 1024>>>(first.get(), second.get());
  reverse<<<1, 1024>>>(second.get(), second.get());
  expectEqual("reversed twice", second.read(), values);
  return pass();
}
