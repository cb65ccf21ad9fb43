// A child process doubles, in place, what its parent has put in device memory.
// RUN: weftcc %s -o %t && %t 2>&1 | FileCheck %s

#include <sys/wait.h>
#include <unistd.h>

constexpr int count = 1 << 20;

struct Handles {
  cudaIpcMemHandle_t memory;
  cudaIpcEventHandle_t filled;
};

__global__ void update(int *values, int factor, int step) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  values[i] = factor * values[i] + step * i;
}

void show(cudaError_t status) { fprintf(stderr, "%s\n", cudaGetErrorName(status)); }

int child(int input) {
  Handles handles;
  if (read(input, &handles, sizeof handles) != sizeof handles)
    return 1;
  void *values;
  cudaEvent_t filled;
  cudaIpcOpenMemHandle(&values, handles.memory, cudaIpcMemLazyEnablePeerAccess);
  cudaIpcOpenEventHandle(&filled, handles.filled);
  cudaStreamWaitEvent(nullptr, filled);
  update<<<count / 256, 256>>>(static_cast<int *>(values), 2, 0);
  // Only the owner can free it.
  // CHECK: cudaSuccess
  // CHECK-NEXT: cudaErrorInvalidValue
  // CHECK-NEXT: cudaSuccess
  show(cudaDeviceSynchronize());
  show(cudaFree(values));
  show(cudaIpcCloseMemHandle(values));
  return 0;
}

int main() {
  int ends[2];
  if (pipe(ends) != 0)
    return 1;
  if (fork() == 0)
    return child(ends[0]);

  int *values, last = 0;
  cudaEvent_t filled;
  Handles handles;
  cudaMalloc(&values, count * sizeof(int));
  cudaEventCreate(&filled, cudaEventDisableTiming | cudaEventInterprocess);
  update<<<count / 256, 256>>>(values, 0, 1);
  cudaEventRecord(filled);
  cudaIpcGetMemHandle(&handles.memory, values);
  cudaIpcGetEventHandle(&handles.filled, filled);
  write(ends[1], &handles, sizeof handles);
  wait(nullptr);

  // CHECK-NEXT: 2097150
  cudaMemcpy(&last, values + count - 1, sizeof last, cudaMemcpyDeviceToHost);
  printf("%d\n", last);
  return cudaFree(values);
}
