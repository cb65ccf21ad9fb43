// Integer trees, ladders and scans, and code that only looks like them.
#include "../../../conformance/check.h"
#include "spellings.cuh"

#include <algorithm>
#include <numeric>

constexpr int threads = 96, kinds = 11;

__global__ void combine(const int *in, int *out, int rounds) {
  __shared__ int tree[threads], warps[32], halves[2 * threads], partial[64], again[threads],
      least[threads];
  int t = threadIdx.x, value = in[t];
  auto result = [&](int kind) -> int & { return out[kind * threads + t]; };

  result(0) = interleavedTree(tree, value, Max());
  // The filler is larger than some inputs' maximum, so it is no identity.
  int floored = twoLevels(warps, value, Max(), -5);
  if (t == 0)
    result(1) = floored;
  result(2) = hillisSteele(halves, value);
  result(3) = warpScan(value) - value;
  // Lanes other than the first add some values twice.
  result(4) = downLadder(value, Add());
  // One step is missing.
  result(5) =
      butterfly(value, Add(), 4) + __shfl_xor_sync(allLanes, butterfly(value, Add(), 4), 16);

  // The partial sums are read after the tree.
  if (t < 64)
    partial[t] = value;
  __syncthreads();
  for (int stride = 32; stride > 0; stride /= 2) {
    if (t < stride)
      partial[t] += partial[t + stride];
    __syncthreads();
  }
  result(6) = partial[0];
  result(7) = partial[t % 64];

  // Each round starts from the last one's result.
  int carried = value;
  for (int round = 0; round < rounds; ++round) {
    carried = value + interleavedTree(again, carried, Add()) % 7;
    __syncthreads();
  }
  result(8) = carried;

  result(10) = conditionalTree(least, value);

  // Threads that have left take no part in the steps.
  tree[t] = value;
  __syncthreads();
  if (t >= rounds * 8)
    return;
  for (int stride = 32; stride > 0; stride /= 2) {
    if (t < stride)
      tree[t] += tree[t + stride];
    __syncthreads();
  }
  result(9) = tree[0];
}

std::vector<int> stepsOf64(std::vector<int> values, int active) {
  for (int stride = 32; stride > 0; stride /= 2)
    for (int t = 0; t < std::min(stride, active); ++t)
      values[t] += values[t + stride];
  return values;
}

std::vector<int> expected(const std::vector<int> &in, int rounds) {
  std::vector<int> ladder = in, carried = in, out(kinds * threads);
  for (int offset = 16; offset > 0; offset /= 2)
    for (int t = 0; t < threads; ++t)
      ladder[t] += ladder[t % 32 + offset < 32 ? t + offset : t];
  for (int round = 0; round < rounds; ++round) {
    int rest = std::accumulate(carried.begin(), carried.end(), 0) % 7;
    std::transform(in.begin(), in.end(), carried.begin(), [&](int value) { return value + rest; });
  }
  auto sum = [&](int begin, int end) { return std::accumulate(&in[begin], in.data() + end, 0); };
  int highest = *std::max_element(in.begin(), in.end());
  for (int t = 0; t < threads; ++t) {
    int quad = t & ~3, results[kinds] = {highest,
                                         t ? 0 : std::max(highest, -5),
                                         sum(0, t + 1),
                                         sum(t & ~31, t),
                                         ladder[t],
                                         sum(quad, quad + 4) + sum(quad ^ 16, (quad ^ 16) + 4),
                                         sum(0, 64),
                                         stepsOf64(in, 64)[t % 64],
                                         carried[t],
                                         t < rounds * 8 ? stepsOf64(in, rounds * 8)[0] : 0,
                                         *std::min_element(in.begin(), in.end())};
    for (int kind = 0; kind < kinds; ++kind)
      out[kind * threads + t] = results[kind];
  }
  return out;
}

int main() {
  for (int shift : {-500, -2000}) {
    std::vector<int> in = randomInts(threads, 1000);
    for (int &value : in)
      value += shift;
    DeviceArray<int> input(in), out(kinds * threads);
    combine<<<1, threads>>>(input.get(), out.get(), 3);
    expectEqual("out", out.read(), expected(in, 3));
  }
  return pass();
}
