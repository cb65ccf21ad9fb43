// RUN: weftcc %s -o %t && env WEFT_CPU_DEVICES=2 %t 2>&1 | FileCheck %s

__device__ int launches;

__global__ void add(int *to, const int *from) { *to = *from + ++launches; }

void show(cudaError_t status) { puts(cudaGetErrorName(status)); }

int main() {
  int count = 0, *cells[2], results[2];
  cudaGetDeviceCount(&count);
  for (int device = 0; device < count; ++device) {
    cudaSetDevice(device);
    cudaMalloc(&cells[device], sizeof(int));
    cudaMemset(cells[device], 0, sizeof(int));
  }
  // CHECK: cudaSuccess
  // CHECK-NEXT: cudaErrorPeerAccessAlreadyEnabled
  show(cudaDeviceEnablePeerAccess(0, 0));
  show(cudaDeviceEnablePeerAccess(0, 0));

  cudaSetDevice(0);
  cudaEvent_t done;
  cudaEventCreate(&done);
  add<<<1, 1>>>(cells[0], cells[0]);
  add<<<1, 1>>>(cells[0], cells[0]);
  cudaEventRecord(done);
  // CHECK-NEXT: cudaSuccess
  cudaSetDevice(1);
  show(cudaStreamWaitEvent(nullptr, done));
  add<<<1, 1>>>(cells[1], cells[0]);

  // Each device has its own variables.
  // CHECK-NEXT: 3 4
  for (int device = 0; device < count; ++device)
    cudaMemcpy(&results[device], cells[device], sizeof(int), cudaMemcpyDeviceToHost);
  printf("%d %d\n", results[0], results[1]);
}
