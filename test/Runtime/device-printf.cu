// RUN: weftcc %s -o %t
// RUN: %t 2>&1 | FileCheck %s --match-full-lines

__global__ void repeat(const char *text, int count) {
  for (int index = 0; index < count; ++index)
    printf("%s %d\n", text, index);
}

int main() {
  // Each call takes 32 bytes, so there is room for three and a header.
  cudaDeviceSetLimit(cudaLimitPrintfFifoSize, 100);
  char *text;
  cudaMalloc(&text, 6);
  cudaMemcpy(text, "hello", 6, cudaMemcpyHostToDevice);

  // Output waits for a synchronisation.
  // CHECK: launched
  // CHECK-NEXT: hello 0
  repeat<<<1, 1>>>(text, 1);
  puts("launched");
  cudaStreamSynchronize(nullptr);

  // CHECK-NEXT: llo 0
  // CHECK-NEXT: llo 1
  // CHECK-NEXT: llo 2
  // CHECK-NEXT: weft: warning: device printf output was cut short; raise cudaLimitPrintfFifoSize to 160
  repeat<<<1, 1>>>(text + 2, 5);
  cudaDeviceSynchronize();

  // What is left at the exit is not lost.
  // CHECK-NEXT: (null) 0
  repeat<<<1, 1>>>(nullptr, 1);
}
