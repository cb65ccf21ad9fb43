// RUN: weftcc -rdc=true %s -o %t && %t 2>&1 | FileCheck %s
// RUN: not weftcc -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=WHOLE
// WHOLE: child-launches.cu:[[#]]:[[#]]: error:

struct Label {
  char letter;
  double weight;
};

template <int step>
__global__ void say(char mark, Label label, const int *value) {
  printf("%c%c %g %d\n", mark, label.letter, label.weight, *value + step);
}

__global__ void descend(int *cells, int depth) {
  atomicAdd(cells, 1);
  if (depth > 0)
    descend<<<2, 1>>>(cells, depth - 1);
}

__global__ void parent(int *cells) {
  say<0><<<1, 1, 0, cudaStreamTailLaunch>>>('t', {'z', 2.5}, cells + 1);
  cudaStream_t stream;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  descend<<<1, 1, 0, stream>>>(cells, 3);
  say<100><<<1, 1, 0, stream>>>('s', {'a', 0.5}, cells);
  cudaMemcpyAsync(cells + 1, cells, sizeof(int), cudaMemcpyDeviceToDevice, stream);
  printf("parent: %s\n", cudaGetErrorName(cudaGetLastError()));
}

__global__ void launchNothing(int *cells) { descend<<<0, 1>>>(cells, 0); }

int main() {
  int *cells;
  cudaMallocManaged(&cells, 2 * sizeof(int));
  cells[0] = cells[1] = 0;
  // A launch follows the descendants of the one before it, and a tail launch follows all.
  // CHECK: parent: cudaSuccess
  // CHECK-NEXT: sa 0.5 115
  // CHECK-NEXT: tz 2.5 15
  parent<<<1, 1>>>(cells);
  cudaDeviceSynchronize();

  // CHECK-NEXT: device code made a launch of 'descend(int*, int)' that is not valid
  // CHECK-NEXT: cudaErrorInvalidConfiguration
  launchNothing<<<1, 1>>>(cells);
  puts(cudaGetErrorName(cudaGetLastError()));
}
