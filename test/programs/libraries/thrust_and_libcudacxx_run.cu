// CCCL's headers build against Weft's: Thrust transforms and reduces a device vector, and libcu++'s
// atomics count in global and shared memory.
#include "../../../conformance/check.h"
#include <cuda/atomic>
#include <thrust/device_vector.h>
#include <thrust/sequence.h>
#include <thrust/transform_reduce.h>

__global__ void countThreads(int *total) {
  __shared__ int inBlock;
  if (threadIdx.x == 0)
    inBlock = 0;
  __syncthreads();
  cuda::atomic_ref<int, cuda::thread_scope_block>(inBlock).fetch_add(1);
  __syncthreads();
  if (threadIdx.x == 0 && __isShared(&inBlock) && __isGlobal(total) && !__isShared(total))
    cuda::atomic_ref<int, cuda::thread_scope_device>(*total) += inBlock;
}

struct Square {
  __host__ __device__ long operator()(long x) const { return x * x; }
};

int main() {
  constexpr long count = 5000;
  thrust::device_vector<int> values(count);
  thrust::sequence(values.begin(), values.end(), 1);
  long squares =
      thrust::transform_reduce(values.begin(), values.end(), Square(), 0L, thrust::plus<long>());
  EXPECT(squares == count * (count + 1) * (2 * count + 1) / 6);

  DeviceArray<int> total(1);
  countThreads<<<3, 70>>>(total.get());
  expectEqual("total", total.read(), {210});
  return pass();
}
