// Runs one `__host__ __device__` function on both sides and compares the results.
#pragma once
#include "../../../conformance/check.h"

template <class Function>
__global__ void applyToEach(const uint64_t *in, uint64_t *out, int count) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count)
    out[i] = Function()(in[i], in[count - 1 - i]);
}

template <class Function>
void expectSameAsHost(const char *what) {
  constexpr int count = 150;
  Random random;
  std::vector<uint64_t> inputs = {0, 1, ~0ULL, 1ULL << 63, 0x7fffffff, 0x80000000}, want;
  while (inputs.size() < count) {
    uint64_t high = random.next();
    uint64_t bits = high << 32 | random.next();
    inputs.push_back(bits >> random.below(4) * 13);
  }
  for (int i = 0; i < count; ++i)
    want.push_back(Function()(inputs[i], inputs[count - 1 - i]));
  DeviceArray<uint64_t> in(inputs), out(count);
  applyToEach<Function><<<blocksFor(count, 64), 64>>>(in.get(), out.get(), count);
  expectEqual(what, out.read(), want);
}

#define BOTH __host__ __device__
BOTH inline uint64_t mix(uint64_t hash, uint64_t value) {
  return (hash ^ value ^ value >> 29) * 0x9e3779b97f4a7c15ULL + 1;
}
