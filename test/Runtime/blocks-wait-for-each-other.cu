// A launch that was short last time may still need all its blocks to run at once.
// RUN: weftcc %s -o %t && env WEFT_NUM_THREADS=2 timeout 120 %t | FileCheck %s
// RUN: weft compile %s --kernel meet -o %t.ttir && FileCheck %s --check-prefix=MANIFEST < %t.json
// CHECK: 1000 arrivals
// CHECK: 16 resident
// MANIFEST: "waits_for_blocks": true

__global__ void meet(int *arrivals, int expected) {
  atomicAdd(arrivals, 1);
  while (*(volatile int *)arrivals < expected) {
  }
}

__global__ void meetThroughShared(int *arrivals) {
  __shared__ int seen;
  if (threadIdx.x == 0)
    for (seen = atomicAdd(arrivals, 1); seen < gridDim.x;)
      seen = atomicAdd(arrivals, 0);
  __syncthreads();
  if (seen != gridDim.x)
    __trap();
}

int main() {
  int *arrivals;
  cudaMallocManaged(&arrivals, sizeof(int));
  *arrivals = 0;
  for (int launch = 1; launch <= 500; ++launch)
    meet<<<2, 1>>>(arrivals, launch <= 490 ? 0 : 2 * launch);
  cudaDeviceSynchronize();
  printf("%d arrivals\n", *arrivals);

  // A GPU holds this many blocks at once.
  cudaDeviceProp device;
  cudaGetDeviceProperties(&device, 0);
  *arrivals = 0;
  meetThroughShared<<<device.multiProcessorCount * device.maxThreadsPerMultiProcessor / 256, 256>>>(arrivals);
  if (cudaDeviceSynchronize() == cudaSuccess)
    printf("%d resident\n", *arrivals);
}
