// Threads wait for a number of cycles or nanoseconds, with a barrier in the loop or without, and
// time passes on the host meanwhile.
// OpenCL has no clock, so this is not among the programs that every back end runs.
// RUN: weftcc %s -o %t && %t && env WEFT_CHECK=1 %t
#include "../../conformance/check.h"

#include <chrono>

constexpr int threads = 96;

__device__ long long nanoseconds() {
  long long time;
  asm volatile("mov.u64 %0, %globaltimer;" : "=l"(time));
  return time;
}

__global__ void waitCycles(long long *waited, long long cycles) {
  long long start = clock64();
  while (clock64() - start < cycles * (1 + threadIdx.x % 3)) {
  }
  waited[threadIdx.x] = clock() - start;
}

__global__ void waitTogether(long long duration) {
  long long end = nanoseconds() + duration;
  while (__syncthreads_or(nanoseconds() < end)) {
  }
}

int main() {
  constexpr long long cycles = 100'000;
  DeviceArray<long long> waited(threads);
  waitCycles<<<1, threads>>>(waited.get(), cycles);
  std::vector<long long> got = waited.read();
  for (int i = 0; i < threads; ++i)
    EXPECT(got[i] >= cycles * (1 + i % 3));

  // The first launch also compiles, so only the second tells.
  for (int launch = 0; launch < 2; ++launch) {
    auto start = std::chrono::steady_clock::now();
    waitTogether<<<2, threads>>>(4'000'000);
    CUDA(cudaDeviceSynchronize());
    EXPECT(std::chrono::steady_clock::now() - start >= std::chrono::milliseconds(3));
  }
  return pass();
}
