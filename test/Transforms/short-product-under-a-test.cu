// The test of `y` is no linear bound once it is simplified, and the loop is one trip of the product.
// The second factor must still not vary with the row.
// RUN: weft compile %s --kernel product --small-grid --no-alias --align 16 --min-threads 262144 \
// RUN:   --block 1024 | FileCheck %s

#include <cuda_fp16.h>

// CHECK: tt.dot
__global__ void product(int width, float *out, const __half *a, const __half *b) {
  int x = blockIdx.x * 32 + threadIdx.x % 32;
  int y = blockIdx.y * 32 + threadIdx.x / 32;
  if (x >= width || y >= 128)
    return;
  float sum = out[y * width + x];
  for (int k = 0; k < 16; ++k)
    sum += __half2float(a[k * 128 + y]) * __half2float(b[x * 16 + k]);
  out[y * width + x] += sum;
}
