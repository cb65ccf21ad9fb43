// A CPU keeps updates private while nothing can observe them, and takes a tile's tickets together.
#include "../../../conformance/check.h"

#include <algorithm>

constexpr int count = 200'003, binCount = 300, farBin = 290'000;

__device__ int highest[binCount];
__device__ unsigned flags[binCount];

// Some updates lie before the pointer, and some beyond what a thread keeps for itself.
__global__ void countKeys(const int *keys, int *middle, double *sums) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= count || keys[i] == 7)
    return;
  atomicAdd(middle + (i % 5000 == 0 ? farBin : keys[i] - (i % 3000 == 1 ? 100 : 0)), 1);
  atomicAdd(sums + i % 256, 0.5 * keys[i]);
  atomicMax(highest + keys[i], i % 1000 - 2000);
  atomicAnd(flags + keys[i], ~(1U << i % 19));
}

// Each thread reads back its own update, through a pointer that may be another.
__global__ void addAndRead(int *updated, const int *read, int *seen) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  atomicAdd(updated + i, 5);
  seen[i] = read[i];
}

__global__ void addThenClamp(int *cells) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  atomicAdd(cells + i, 10);
  atomicMin(cells + i, 4);
}

__global__ void takeTickets(const int *keys, int *next, int *owners) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count && keys[i] > 200 && i / 4096 % 3 != 0) {
    int first = atomicAdd(next, keys[i] % 3);
    for (int k = 0; k < keys[i] % 3; ++k)
      owners[first + k] = i;
  }
}

void checkHistograms(const std::vector<int> &keys, const int *deviceKeys) {
  std::vector<int> wantBins(farBin + 101), wantHighest(binCount, -5000);
  std::vector<unsigned> wantFlags(binCount, ~0U), gotFlags(binCount);
  std::vector<double> wantSums(256);
  CUDA(cudaMemcpyToSymbol(highest, wantHighest.data(), sizeof highest));
  CUDA(cudaMemcpyToSymbol(flags, wantFlags.data(), sizeof flags));
  DeviceArray<int> bins(wantBins);
  DeviceArray<double> sums(wantSums);
  countKeys<<<blocksFor(count, 256), 256>>>(deviceKeys, bins.get() + 100, sums.get());
  for (int i = 0; i < count; ++i)
    if (keys[i] != 7) {
      ++wantBins[100 + (i % 5000 == 0 ? farBin : keys[i] - (i % 3000 == 1 ? 100 : 0))];
      wantSums[i % 256] += 0.5 * keys[i];
      wantHighest[keys[i]] = std::max(wantHighest[keys[i]], i % 1000 - 2000);
      wantFlags[keys[i]] &= ~(1U << i % 19);
    }
  expectEqual("bins", bins.read(), wantBins);
  expectEqual("sums", sums.read(), wantSums);
  std::vector<int> gotHighest(binCount);
  CUDA(cudaMemcpyFromSymbol(gotHighest.data(), highest, sizeof highest));
  CUDA(cudaMemcpyFromSymbol(gotFlags.data(), flags, sizeof flags));
  expectEqual("highest", gotHighest, wantHighest);
  expectEqual("flags", gotFlags, wantFlags);
}

void checkObservedUpdates() {
  constexpr int threads = 65536;
  DeviceArray<int> cells(threads), seen(threads);
  addAndRead<<<threads / 256, 256>>>(cells.get(), cells.get(), seen.get());
  expectEqual("seen", seen.read(), std::vector<int>(threads, 5));
  addThenClamp<<<threads / 256, 256>>>(cells.get());
  expectEqual("clamped", cells.read(), std::vector<int>(threads, 4));
}

void checkTickets(const std::vector<int> &keys, const int *deviceKeys) {
  std::vector<int> want;
  for (int i = 0; i < count; ++i)
    if (keys[i] > 200 && i / 4096 % 3 != 0)
      want.insert(want.end(), keys[i] % 3, i);
  DeviceArray<int> next(1), owners(want.size());
  takeTickets<<<blocksFor(count, 256), 256>>>(deviceKeys, next.get(), owners.get());
  std::vector<int> got = owners.read();
  std::sort(got.begin(), got.end());
  expectEqual("owners", got, want);
  expectEqual("next", next.read(), {int(want.size())});
}

int main() {
  std::vector<int> keys = randomInts(count, binCount);
  DeviceArray<int> deviceKeys(keys);
  checkHistograms(keys, deviceKeys.get());
  checkObservedUpdates();
  checkTickets(keys, deviceKeys.get());
  return pass();
}
