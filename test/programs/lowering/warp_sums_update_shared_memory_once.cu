// One lane of each warp adds its warp's sum to shared memory. Several of a GPU's threads hold that
// sum, and only one may add it.
#include "../../../conformance/check.h"

constexpr int threads = 256, rows = 8;

__global__ void sumRows(const double *values, double *sums) {
  __shared__ double totals[rows];
  if (threadIdx.x < rows)
    totals[threadIdx.x] = 0;
  __syncthreads();
  for (int row = 0; row < rows; ++row) {
    double sum = values[row * threads + threadIdx.x];
    for (int offset = 16; offset > 0; offset /= 2)
      sum += __shfl_down_sync(~0u, sum, offset);
    if (threadIdx.x % 32 == 0)
      atomicAdd(&totals[row], sum);
  }
  __syncthreads();
  if (threadIdx.x < rows)
    sums[threadIdx.x] = totals[threadIdx.x];
}

int main() {
  std::vector<double> values(rows * threads), want(rows);
  for (int i = 0; i < rows * threads; ++i)
    want[i / threads] += values[i] = i % 13;
  DeviceArray<double> input(values), sums(rows);
  sumRows<<<1, threads>>>(input.get(), sums.get());
  expectEqual("sums", sums.read(), want);
  return pass();
}
