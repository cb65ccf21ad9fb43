// On a CPU, a loop that carries a float tells the driver not to vectorise it.
//
// RUN: weft compile %s --kernel sum --emit opencl --target opencl:cpu | FileCheck %s
// RUN: weft compile %s --kernel sum --emit opencl | FileCheck %s --check-prefix=FREE
// RUN: weft compile %s --kernel count --emit opencl --target opencl:cpu | FileCheck %s --check-prefix=FREE

// CHECK:      #pragma clang loop vectorize(disable)
// CHECK-NEXT: for (
// FREE-NOT:   vectorize
// FREE:       for (

__global__ void sum(const float *in, float *out, int n) {
  float total = 0;
  for (int k = 0; k < n; ++k)
    total += in[threadIdx.x * n + k];
  out[threadIdx.x] = total;
}

__global__ void count(const int *in, int *out, int n) {
  int total = 0;
  for (int k = 0; k < n; ++k)
    total += in[threadIdx.x * n + k];
  out[threadIdx.x] = total;
}
