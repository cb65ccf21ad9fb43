// A block of 1024 threads leaves each 64 registers. More words, pairs and conditions than that stay
// live through a loop whose branches differ by thread.
#include "../../../conformance/check.h"

constexpr int threads = 1024, words = 48, pairs = 12, conditions = 12;

__host__ __device__ uint64_t churn(const unsigned *in, int thread) {
  unsigned word[words];
  uint64_t pair[pairs];
  bool condition[conditions];
#pragma unroll
  for (int i = 0; i < words; ++i)
    word[i] = in[(thread + i) % threads];
#pragma unroll
  for (int i = 0; i < pairs; ++i) {
    pair[i] = uint64_t(word[i]) * word[i + 1];
    condition[i] = word[i] % 3 == 0;
  }

  for (int round = 0; round < 3 + thread % 3; ++round) {
#pragma unroll
    for (int i = 0; i < words; ++i)
      word[i] = word[i] * 33 + word[(i + 7) % words];
#pragma unroll
    for (int i = 0; i < pairs; ++i) {
      if (condition[i])
        pair[i] += in[word[i] % threads];
      condition[i] = condition[i] != (word[i] > word[i + 1]);
    }
  }

  uint64_t hash = 0;
#pragma unroll
  for (int i = 0; i < words; ++i)
    hash = hash * 31 + word[i] + (condition[i % conditions] ? pair[i % pairs] : 0);
  return hash;
}

__global__ void churnEach(const unsigned *in, uint64_t *out) {
  out[threadIdx.x] = churn(in, threadIdx.x);
}

int main() {
  Random random;
  std::vector<unsigned> in(threads);
  for (unsigned &value : in)
    value = random.next();
  std::vector<uint64_t> want;
  for (int thread = 0; thread < threads; ++thread)
    want.push_back(churn(in.data(), thread));

  DeviceArray<unsigned> deviceIn(in);
  DeviceArray<uint64_t> out(threads);
  churnEach<<<1, threads>>>(deviceIn.get(), out.get());
  expectEqual("hashes", out.read(), want);
  return pass();
}
