// RUN: weftcc %s -o %t && %t | FileCheck %s
// CHECK: depth 100: 0, 5050
// CHECK-NEXT: depth 100000: {{[1-9][0-9]*}}, 5050
#include <cstdio>
#include <initializer_list>

__device__ double sumTo(int n) { return n == 0 ? 0 : n + sumTo(n - 1); }
__global__ void sum(int depth, int *out) { *out = sumTo(depth); }

int main() {
  int *out;
  cudaMallocManaged(&out, sizeof *out);
  for (int depth : {100, 100000}) {
    sum<<<1, 1>>>(depth, out);
    cudaError_t status = cudaDeviceSynchronize();
    printf("depth %d: %d, %d\n", depth, status, *out);
  }
}
