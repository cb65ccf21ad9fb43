// A huge launch in which few threads have work. Its last program has fewer tiles than the others.
#include "../../../conformance/check.h"

__global__ void expandFrontier(const int *degrees, int *sums, int n) {
  int node = blockIdx.x * blockDim.x + threadIdx.x;
  if (node >= n || node % 29 != 28)
    return;
  int sum = blockIdx.x;
  for (int edge = 0; edge < degrees[node / 29]; ++edge)
    sum += degrees[node / 29 + edge];
  sums[node / 29] = sum;
}

// One thread adds up what its block has staged.
__global__ void sumSerially(const int *in, int *sums) {
  __shared__ int staged[256];
  staged[threadIdx.x] = in[blockIdx.x * 256 + threadIdx.x];
  __syncthreads();
  if (threadIdx.x == 0) {
    int sum = 0;
    for (int i = 0; i < 256; ++i)
      sum = sum % 1000 * 3 + staged[i];
    sums[blockIdx.x] = sum;
  }
}

int main() {
  constexpr int threads = 96, blocks = 21'847, nodes = threads * blocks, rows = 1024;
  std::vector<int> degrees = randomInts(rows * 256, 6), want(nodes / 29), wantSerial(rows);
  for (int i = 0; i < nodes / 29; ++i) {
    want[i] = (29 * i + 28) / threads;
    for (int edge = 0; edge < degrees[i]; ++edge)
      want[i] += degrees[i + edge];
  }
  for (int i = 0; i < rows * 256; ++i)
    wantSerial[i / 256] = wantSerial[i / 256] % 1000 * 3 + degrees[i];
  DeviceArray<int> in(degrees), sums(want.size()), serial(rows);
  expandFrontier<<<blocks, threads>>>(in.get(), sums.get(), nodes);
  sumSerially<<<rows, 256>>>(in.get(), serial.get());
  expectEqual("sums", sums.read(), want);
  expectEqual("serial sums", serial.read(), wantSerial);
  return pass();
}
