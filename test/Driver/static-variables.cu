// Static variables that a kernel uses before host code names them, with separate compilation.
// RUN: weftcc -rdc=true %s -o %t && %t | FileCheck %s

static __constant__ int table[2];
static __device__ int sum = 100;

__global__ void add() { sum += table[0] + table[1]; }

int main() {
  int values[] = {20, 3};
  cudaMemcpyToSymbol(table, values, sizeof values);
  add<<<1, 1>>>();
  cudaMemcpyFromSymbol(values, sum, sizeof sum);
  // CHECK: 123
  printf("%d\n", values[0]);
}
