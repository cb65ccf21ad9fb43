// A pointer that is tested for null is passed again, as an integer.
// RUN: weft compile %s --target portable --block 64 --kernel biased -o %t.ttir
// RUN: FileCheck %s --implicit-check-not=ptr_to_int < %t.ttir
// RUN: weft compile %s --target portable --block 64 --kernel biased --emit triton-py \
// RUN:   | FileCheck %s --check-prefix=PYTHON
// RUN: weftcc %s -o %t && env WEFT_BACKEND=cpu WEFT_TARGET=portable %t | FileCheck %s --check-prefix=RESULT
#include <cstdio>

// CHECK:  tt.func {{.*}} %arg2: i64 loc("bias_address"
// PYTHON: biased_kernel[programs](
// PYTHON: bias.data_ptr(),
__global__ void biased(float *x, const float *bias) {
  x[threadIdx.x] += bias ? bias[threadIdx.x] : 1;
}

int main() {
  float *x;
  cudaMallocManaged(&x, 128 * sizeof *x);
  for (int i = 0; i < 128; ++i)
    x[i] = i;
  biased<<<1, 64>>>(x, nullptr);
  biased<<<1, 64>>>(x, x + 64);
  cudaDeviceSynchronize();
  // RESULT: 65 191
  printf("%g %g\n", x[0], x[63]);
}
