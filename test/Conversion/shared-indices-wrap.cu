// RUN: weftcc %s -o %t && %t | FileCheck %s
// CHECK: {{^ok$}}

// Shared addresses have 32 bits, so an unsigned index of -1 steps back into a tile's halo.
#include "../../conformance/check.h"

__global__ void readLeft(int *out) {
  __shared__ int padded[65];
  int *row = padded + 1;
  padded[threadIdx.x] = threadIdx.x + 10;
  __syncthreads();
  out[threadIdx.x] = row[threadIdx.x - 1];
}

int main() {
  std::vector<int> want(64);
  for (int t = 0; t < 64; ++t)
    want[t] = t + 10;
  DeviceArray<int> out(64);
  readLeft<<<1, 64>>>(out.get());
  expectEqual("left", out.read(), want);
  return pass();
}
