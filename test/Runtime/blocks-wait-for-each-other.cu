// A launch that was short last time may still need all its blocks to run at once.
// RUN: weftcc %s -o %t && env WEFT_NUM_THREADS=2 timeout 120 %t | FileCheck %s
// RUN: weft compile %s --kernel meet -o %t.ttir && FileCheck %s --check-prefix=MANIFEST < %t.json
// CHECK: 1000 arrivals
// MANIFEST: "waits_for_blocks": true

__global__ void meet(int *arrivals, int expected) {
  atomicAdd(arrivals, 1);
  while (*(volatile int *)arrivals < expected) {
  }
}

int main() {
  int *arrivals;
  cudaMallocManaged(&arrivals, sizeof(int));
  *arrivals = 0;
  for (int launch = 1; launch <= 500; ++launch)
    meet<<<2, 1>>>(arrivals, launch <= 490 ? 0 : 2 * launch);
  cudaDeviceSynchronize();
  printf("%d arrivals\n", *arrivals);
}
