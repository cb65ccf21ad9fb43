// The heap can be resized after its file's variables were loaded, but not once it has been used.
#include "../../../conformance/check.h"

__device__ size_t wantedBytes;

__global__ void take(int *succeeded) { *succeeded = malloc(wantedBytes) != nullptr; }

int main() {
  const size_t bytes = 40 << 20;
  DeviceArray<int> succeeded(1);
  CUDA(cudaMemcpyToSymbol(wantedBytes, &bytes, sizeof bytes));
  CUDA(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 48 << 20));
  take<<<1, 1>>>(succeeded.get());
  expectEqual("allocated", succeeded.read(), {1});
  EXPECT(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 64 << 20) == cudaErrorInvalidValue);
  cudaGetLastError();
  return pass();
}
