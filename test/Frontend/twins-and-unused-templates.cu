// nvcc checks neither the host's side of a kernel nor a template that is never instantiated.
// RUN: weftcc %s -o %t && %t | FileCheck %s
// RUN: not weftcc -c %s -o %t.o -DUSED 2>&1 | FileCheck %s --check-prefix=USED
// CHECK: 42

#ifdef __CUDA_ARCH__
template <int step>
struct Counter {
  __device__ Counter(int value) : value(value) {}
  __device__ int next() { return value + step; }
  // USED: [[@LINE+1]]:{{.*}} error: use of undeclared identifier 'misspelt'
  __device__ int broken() { return misspelt; }
  int value;
};
#else
template <int step>
struct Counter {
  __host__ Counter(int) {}
  int next() { return 0; }
};
#endif

__global__ void count(int *cell) {
  *cell = Counter<2>(*cell).next();
#ifdef USED
  Counter<1>(0).broken();
#endif
}

int main() {
  int *cell;
  cudaMallocManaged(&cell, sizeof(int));
  *cell = 40;
  count<<<1, 1>>>(cell);
  cudaDeviceSynchronize();
  printf("%d\n", *cell);
}
