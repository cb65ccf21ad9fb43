// RUN: weftcc %s -o %t
// RUN: %t assert 2>&1 | FileCheck %s --check-prefixes=ASSERT,CHECK -DERROR=cudaErrorAssert
// RUN: %t trap 2>&1 | FileCheck %s -DERROR=cudaErrorLaunchFailure
// RUN: %t fault 2>&1 | FileCheck %s -DERROR=cudaErrorIllegalAddress

__device__ int launches = 10;

__global__ void work(int *out, int badThread, int trappingThread) {
  int thread = blockIdx.x * blockDim.x + threadIdx.x;
  // ASSERT: device-failures.cu:[[# @LINE + 2]]: void work(int *, int, int): block: [1,0,0],
  // ASSERT-SAME: thread: [5,0,0] Assertion `thread != badThread` failed.
  assert(thread != badThread);
  if (thread == trappingThread)
    __trap();
  if (thread == 0)
    *out = ++launches;
}

void show(const char *what, cudaError_t status) {
  printf("%s: %s\n", what, cudaGetErrorName(status));
  fflush(stdout);
}

int main(int, char **argv) {
  int *out, result = 0;
  cudaMalloc(&out, sizeof(int));
  auto is = [&](const char *mode) { return strcmp(argv[1], mode) == 0; };
  work<<<2, 32>>>(is("fault") ? nullptr : out, is("assert") ? 37 : -1, is("trap") ? 3 : -1);

  // The error arrives with the next wait, and stays.
  // CHECK: copy: [[ERROR]]
  // CHECK-NEXT: allocation: [[ERROR]]
  show("copy", cudaMemcpy(&result, out, sizeof result, cudaMemcpyDeviceToHost));
  show("allocation", cudaMalloc(&out, sizeof(int)));

  // A reset clears it, and restores the variables.
  // CHECK-NEXT: reset: cudaSuccess
  // CHECK-NEXT: copy: cudaSuccess
  // CHECK-NEXT: 11
  show("reset", cudaDeviceReset());
  cudaMalloc(&out, sizeof(int));
  work<<<2, 32>>>(out, -1, -1);
  show("copy", cudaMemcpy(&result, out, sizeof result, cudaMemcpyDeviceToHost));
  printf("%d\n", result);
}
