// Device malloc gives each thread its own memory, which lasts across launches, is reused once freed
// and runs out with a null pointer.
#include "../../../conformance/check.h"

constexpr int blocks = 3, threads = 40, count = blocks * threads;

__global__ void build(int **lists) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  lists[i] = static_cast<int *>(malloc((i + 1) * sizeof(int)));
  for (int k = 0; k <= i; ++k)
    lists[i][k] = i;
}

__global__ void consume(int **lists, int *sums) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  for (int k = 0; k <= i; ++k)
    sums[i] += lists[i][k];
  free(lists[i]);
  if (malloc(1 << 30))
    sums[i] = -1;
}

int main() {
  // Enough for a few rounds, if nothing were reused.
  CUDA(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 64 << 10));
  constexpr int rounds = 20;
  DeviceArray<int *> lists(count);
  DeviceArray<int> sums(count);
  for (int round = 0; round < rounds; ++round) {
    build<<<blocks, threads>>>(lists.get());
    consume<<<blocks, threads>>>(lists.get(), sums.get());
  }
  std::vector<int> want(count);
  for (int i = 0; i < count; ++i)
    want[i] = rounds * i * (i + 1);
  expectEqual("sums", sums.read(), want);
  return pass();
}
