// A pool of the program's own counts what is allocated from it, keeps to its limit, and serves
// `cudaMallocAsync` from when it is made current until it is destroyed.
#include "../../../conformance/check.h"

__global__ void fill(int *values) { values[threadIdx.x] = threadIdx.x; }

uint64_t read(cudaMemPool_t pool, cudaMemPoolAttr attribute) {
  uint64_t bytes;
  CUDA(cudaMemPoolGetAttribute(pool, attribute, &bytes));
  return bytes;
}

int main() {
  constexpr size_t bytes = 32 << 20;
  cudaMemPoolProps properties = {};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location = {cudaMemLocationTypeDevice, 0};
  properties.maxSize = 2 * bytes;
  cudaMemPool_t pool, initial, current;
  CUDA(cudaMemPoolCreate(&pool, &properties));
  CUDA(cudaDeviceSetMemPool(0, pool));

  int *first, *second, *third, last = 0;
  CUDA(cudaMallocFromPoolAsync(&first, bytes, pool, nullptr));
  CUDA(cudaMallocAsync(&second, bytes, nullptr));
  EXPECT(cudaMallocAsync(&third, bytes, nullptr) == cudaErrorMemoryAllocation);
  CUDA(cudaFreeAsync(first, nullptr));
  CUDA(cudaStreamSynchronize(nullptr));
  CUDA(cudaMemPoolTrimTo(pool, 0));
  EXPECT(read(pool, cudaMemPoolAttrUsedMemCurrent) == bytes);
  EXPECT(read(pool, cudaMemPoolAttrUsedMemHigh) == 2 * bytes);

  CUDA(cudaMemPoolDestroy(pool));
  CUDA(cudaDeviceGetDefaultMemPool(&initial, 0));
  CUDA(cudaDeviceGetMemPool(&current, 0));
  EXPECT(current == initial && cudaMemPoolDestroy(initial) == cudaErrorInvalidValue);
  fill<<<1, 32>>>(second);
  CUDA(cudaMemcpy(&last, second + 31, sizeof last, cudaMemcpyDeviceToHost));
  EXPECT(last == 31);
  CUDA(cudaFree(second));
  return pass();
}
