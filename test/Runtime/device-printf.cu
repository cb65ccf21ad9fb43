// RUN: weftcc %s -o %t
// RUN: %t 2>&1 | FileCheck %s --match-full-lines

__global__ void repeat(const char *text, int count) {
  for (int index = 0; index < count; ++index)
    printf("%s %d\n", text, index);
}

__global__ void spell(char first) {
  char word[] = {first, 'a', 't', 0};
  for (int index = 0; index < 2; ++index, ++word[0])
    printf("100%% %*s\n", 4, word);
}

__device__ char everywhere[2];

__global__ void spellVariables(char letter) {
  __shared__ char inBlock[2];
  inBlock[0] = everywhere[0] = letter;
  inBlock[1] = 0;
  printf("%s%s\n", inBlock, everywhere);
}

int main() {
  // Each call takes 64 bytes, so there is room for three and a header.
  cudaDeviceSetLimit(cudaLimitPrintfFifoSize, 200);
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
  // CHECK-NEXT: weft: warning: {{.*}} cut short; raise cudaLimitPrintfFifoSize to 320
  repeat<<<1, 1>>>(text + 2, 5);
  cudaDeviceSynchronize();

  // A string is printed as it was at the call.
  // CHECK-NEXT: 100% bat
  // CHECK-NEXT: 100% cat
  spell<<<1, 1>>>('b');
  cudaDeviceSynchronize();

  // The buffer can still grow.
  // CHECK-NEXT: xx
  // CHECK-NEXT: yy
  // CHECK-NEXT: zz
  cudaDeviceSetLimit(cudaLimitPrintfFifoSize, 1000);
  for (char letter : {'x', 'y', 'z'})
    spellVariables<<<1, 1>>>(letter);
  cudaDeviceSynchronize();

  // What is left at the exit is not lost.
  // CHECK-NEXT: (null) 0
  repeat<<<1, 1>>>(nullptr, 1);
}
