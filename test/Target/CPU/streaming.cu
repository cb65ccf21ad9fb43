// RUN: weft compile %s --block 256 --no-alias --small-grid --emit cpu-llvm | FileCheck %s
// RUN: weft compile %s --block 256 --no-alias --small-grid --emit cpu-llvm --no-opt | not grep -E 'nontemporal|prefetch'
// RUN: weftcc %s -o %t && %t | FileCheck %s --check-prefix=RESULT
#include <cstdio>

__device__ int id() { return blockIdx.x * blockDim.x + threadIdx.x; }

extern "C" {

// CHECK-LABEL: ModuleID = 'fill'
// CHECK:       store {{.+}} align 64, !nontemporal
// CHECK:       fence seq_cst
__global__ void fill(int *out, int n) {
  if (id() < n)
    out[id()] = id();
}

// CHECK-LABEL: ModuleID = 'fill_triples'
// CHECK:       store {{.+}} align 64, !nontemporal
__global__ void fill_triples(int *out, int n) {
  if (3 * id() < n) {
    out[3 * id() + 2] = 3 * id() + 2;
    out[3 * id()] = 3 * id();
    out[3 * id() + 1] = 3 * id() + 1;
  }
}

// The lines are in the cache already.
// CHECK-LABEL: ModuleID = 'update'
// CHECK-NOT:   nontemporal
__global__ void update(int *values) { ++values[id()]; }

// CHECK-LABEL: ModuleID = 'publish'
// CHECK-NOT:   nontemporal
__global__ void publish(int *out, int *done) {
  out[id()] = 1;
  __threadfence();
  atomicAdd(done, 1);
}

// The last trips fetch the start of the next program's rows.
// CHECK-LABEL: ModuleID = 'sum_rows'
// CHECK:       llvm.prefetch
__global__ void sum_rows(const int *in, int *out, int n) {
  int sum = 0;
  for (int i = 0; i < n; ++i)
    sum += in[id() * n + i];
  out[id()] = sum;
}
}

// RESULT: 0 wrong
int main() {
  const int n = 9'000'003;
  int *out, wrong = 0;
  cudaMallocManaged(&out, (n + 8) * sizeof(int));
  // The second start is not that of a line.
  for (int *start : {out, out + 4})
    for (auto kernel : {fill, fill_triples}) {
      cudaMemset(out, 0, (n + 8) * sizeof(int));
      kernel<<<n / 256 + 1, 256>>>(start, n);
      cudaDeviceSynchronize();
      for (int i = 0; i <= n; ++i) wrong += start[i] != i % n;
    }
  std::printf("%d wrong\n", wrong);
}
