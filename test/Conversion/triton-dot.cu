// RUN: weft compile %s --emit module -o %t.weftmod
// DEFINE: %{run} = weft compile %t.weftmod --block 16,16 --small-grid --no-alias --kernel
// RUN: %{run} 'product<float>' | FileCheck %s --check-prefix=FLOAT
// RUN: %{run} 'product<__half>' | FileCheck %s --check-prefix=HALF
// RUN: %{run} 'product<__half>' --fp-order=strict | FileCheck %s --check-prefix=FLOAT
// RUN: %{run} staged | FileCheck %s --check-prefix=FLOAT --implicit-check-not=inline_asm
// RUN: %{run} 'product<float>' --no-opt | FileCheck %s --check-prefix=NONE
// RUN: %{run} factor_varies_along_both_axes | FileCheck %s --check-prefix=NONE
// RUN: %{run} 'many_sums<4>' | FileCheck %s --check-prefix=NONE
// RUN: echo '{"format_version": 1, "block": [16, 16, 1], "small_grid": true,' > %t.json
// RUN: echo '"min_threads": 2097152}' >> %t.json
// RUN: weft compile %t.weftmod --assume %t.json --kernel 'many_sums<2>' \
// RUN:   | FileCheck %s --check-prefix=SMALLER

// Triton's default precision is `ieee`, so TF32 would have to be named.
// FLOAT: tt.dot %{{[a-z0-9_]+}}, %{{[a-z0-9_]+}}, %{{[a-z0-9_]+}}{{(, inputPrecision = ieee)?}} :
// FLOAT-SAME: tensor<{{[0-9x]+}}f32> * tensor<{{[0-9x]+}}f32>
// HALF: tt.dot {{.+}} tensor<{{[0-9x]+}}f16> * tensor<{{[0-9x]+}}f16> -> tensor<{{[0-9x]+}}f32>
// NONE-NOT: tt.dot
// NONE: math.fma
// NONE-NOT: tt.dot
// Four sums would not fit the largest tile's registers, nor their operands its shared memory.
// SMALLER: tt.dot {{.+}} -> tensor<64x64xf32>

#include <cuda_fp16.h>

template <typename T>
__global__ void product(const T *a, const T *b, float *c, int n) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  float sum = 0;
  for (int k = 0; k < n; ++k)
    sum += float(a[y * n + k]) * float(b[k * n + x]);
  c[y * n + x] = sum;
}
template __global__ void product(const float *, const float *, float *, int);
template __global__ void product(const __half *, const __half *, float *, int);

__global__ void staged(const float *a, const float *b, float *c, int n) {
  __shared__ float rows[16][16], columns[16][16];
  int tx = threadIdx.x, ty = threadIdx.y, x = blockIdx.x * 16 + tx, y = blockIdx.y * 16 + ty;
  float sum = 0;
  for (int start = 0; start < n; start += 16) {
    rows[ty][tx] = a[y * n + start + tx];
    columns[ty][tx] = b[(start + ty) * n + x];
    __syncthreads();
    for (int k = 0; k < 16; ++k)
      sum += rows[ty][k] * columns[k][tx];
    __syncthreads();
  }
  c[y * n + x] = sum;
}

__global__ void factor_varies_along_both_axes(const float *a, const float *b, float *c, int n) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  float sum = 0;
  for (int k = 0; k < n; ++k)
    sum += a[y * n + x + k] * b[k * n + x];
  c[y * n + x] = sum;
}

template <int side>
__global__ void many_sums(const __half *__restrict__ a, const __half *__restrict__ b, float *c,
                          int n) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  float sums[side * side] = {};
  for (int k = 0; k < n; ++k)
    for (int i = 0; i < side * side; ++i)
      sums[i] += float(a[(y * side + i / side) * n + k]) * float(b[k * n + x * side + i % side]);
  for (int i = 0; i < side * side; ++i)
    c[(y * n + x) * side * side + i] = sums[i];
}
template __global__ void many_sums<2>(const __half *, const __half *, float *, int);
template __global__ void many_sums<4>(const __half *, const __half *, float *, int);
