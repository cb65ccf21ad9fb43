// Warp reductions and matches count only their members: scattered lanes, and a last warp that the
// block does not fill.
#include "../../../conformance/check.h"
#include <algorithm>

constexpr int threads = 77, resultCount = 5;
constexpr unsigned scattered = 0x8C210A53;

__global__ void combine(const int *in, int *out) {
  int value = in[threadIdx.x], *result = out + threadIdx.x * resultCount;
  unsigned present = threadIdx.x < 64 ? ~0u : (1u << threads % 32) - 1,
           members = scattered & present;
  result[0] = __reduce_max_sync(present, value);
  if (!(members >> threadIdx.x % 32 & 1))
    return;
  result[1] = __reduce_min_sync(members, value);
  result[2] = __reduce_xor_sync(members, unsigned(value));
  int allEqual;
  result[3] = __match_all_sync(members, threadIdx.x < 32 ? 0.5 : double(value), &allEqual);
  result[4] = allEqual;
}

int main() {
  std::vector<int> input = randomInts(threads, 2000), want(threads * resultCount);
  for (int &value : input)
    value -= 1000;
  for (int i = 0; i < threads; ++i) {
    int first = i / 32 * 32, end = std::min(first + 32, threads), *result = &want[i * resultCount];
    result[0] = *std::max_element(&input[first], input.data() + end);
    if (!(scattered >> i % 32 & 1))
      continue;
    result[1] = input[i];
    for (int other = first; other < end; ++other)
      if (scattered >> other % 32 & 1) {
        result[1] = std::min(result[1], input[other]);
        result[2] ^= input[other];
      }
    result[3] = i < 32 ? scattered : 0;
    result[4] = i < 32;
  }
  DeviceArray<int> in(input), out(want.size());
  combine<<<1, threads>>>(in.get(), out.get());
  expectEqual("out", out.read(), want);
  return pass();
}
