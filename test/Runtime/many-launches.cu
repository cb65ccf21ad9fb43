// The process is no larger after a million launches, with streams, events and allocations among
// them, than after the first fiftieth.
// RUN: weftcc %s -o %t && %t 1000000 | FileCheck %s
// RUN: env WEFT_BACKEND=opencl OCL_ICD_VENDORS=pocl.icd %t 20000 | FileCheck %s
// CHECK: cudaSuccess, all counted
// CHECK: no growth

#include <malloc.h>

__global__ void count(int *total, int amount) { atomicAdd(total, amount); }

size_t heapBytes() { return mallinfo2().uordblks + mallinfo2().hblkhd; }

void launch(int *total, int launches) {
  for (int done = 0; done < launches; done += 100) {
    cudaStream_t stream;
    cudaEvent_t event;
    void *spare = nullptr;
    cudaStreamCreate(&stream);
    cudaEventCreate(&event);
    cudaMallocAsync(&spare, 4096, stream);
    for (int index = 0; index < 100; ++index)
      count<<<2, 1, 0, stream>>>(total, 1);
    cudaFreeAsync(spare, stream);
    cudaEventRecord(event, stream);
    cudaEventSynchronize(event);
    cudaEventDestroy(event);
    cudaStreamDestroy(stream);
  }
}

int main(int, char **argv) {
  int launches = atoi(argv[1]), *total = nullptr, result = 0;
  cudaMalloc(&total, sizeof result);
  cudaMemset(total, 0, sizeof result);
  launch(total, launches / 50);
  size_t before = heapBytes();
  launch(total, launches - launches / 50);
  long growth = heapBytes() - before;
  cudaError_t status = cudaMemcpy(&result, total, sizeof result, cudaMemcpyDeviceToHost);
  printf("%s, %s\n", cudaGetErrorName(status), result == 2 * launches ? "all counted" : "lost some");
  printf("%s (%ld bytes)\n", growth < 128 << 10 ? "no growth" : "grew", growth);
}
