// Atomics whose address is the same for a whole warp, from all of its lanes and from some.
#include "../../../conformance/check.h"

#include <algorithm>

constexpr int count = 1000;

struct Totals {
  int sum, least, remaining, mixed;
  unsigned long long next, wideSum;
};

__global__ void tally(const int *in, Totals *totals, int *kept, int *ranks, int step) {
  __shared__ int seen;
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (threadIdx.x == 0)
    seen = 0;
  __syncthreads();
  if (i >= count)
    return;
  int v = in[i];
  ranks[blockIdx.x * blockDim.x + atomicAdd(&seen, 1)] = 1;
  atomicAdd(&totals->sum, v);
  atomicMin(&totals->least, v - 50);
  atomicAdd(&totals->wideSum, v * 0x12345678ULL);
  for (int trip = 0; trip < v % 4; ++trip) {
    atomicSub(&totals->remaining, step);
    atomicXor(&totals->mixed, v << trip);
  }
  if (v % 3 == 0)
    kept[atomicAdd(&totals->next, 0x80000000ULL) >> 31] = v;
}

int main() {
  std::vector<int> in = randomInts(count, 100), wantKept;
  Totals want = {};
  for (int v : in) {
    want.sum += v;
    want.least = std::min(want.least, v - 50);
    want.wideSum += v * 0x12345678ULL;
    want.remaining -= v % 4 * 7;
    for (int trip = 0; trip < v % 4; ++trip)
      want.mixed ^= v << trip;
    if (v % 3 == 0)
      wantKept.push_back(v);
  }

  DeviceArray<int> deviceIn(in), kept(wantKept.size()), ranks(count);
  DeviceArray<Totals> totals(1);
  tally<<<blocksFor(count, 96), 96>>>(deviceIn.get(), totals.get(), kept.get(), ranks.get(), 7);
  Totals got = totals.read()[0];
  expectEqual("words", std::vector{got.sum, got.least, got.remaining, got.mixed},
              {want.sum, want.least, want.remaining, want.mixed});
  expectEqual("wide sum", std::vector{got.wideSum}, {want.wideSum});
  expectEqual("ranks", ranks.read(), std::vector<int>(count, 1));
  std::vector<int> gotKept = kept.read();
  std::sort(gotKept.begin(), gotKept.end());
  std::sort(wantKept.begin(), wantKept.end());
  expectEqual("kept", gotKept, wantKept);
  return pass();
}
