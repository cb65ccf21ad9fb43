// Every kernel takes three pointers and two sizes.
// RUN: echo '{"small_grid": true, "min_threads": 2097152, "slots": [ \
// RUN:   {"divisibility": 16, "alias_class": 0}, {"divisibility": 16, "alias_class": 1}, \
// RUN:   {"divisibility": 16, "alias_class": 2}, {"divisibility": 16, "small": true}, \
// RUN:   {"divisibility": 16, "small": true}]}' > %t.json
// RUN: weft compile %s --emit module -o %t.weftmod
// DEFINE: %{emit} = weft compile %t.weftmod --emit opencl --assume %t.json
// RUN: %{emit} --block 16,16 --target opencl:ptx=90,images -o %t.square
// RUN: %{emit} --block 128 --target opencl:images -o %t.flat
// RUN: clang -cl-std=CL1.2 -fsyntax-only -Werror -target nvptx64 %t.square/*.cl %t.flat/*.cl
// RUN: cat %t.square/square_*.json | FileCheck %s --check-prefix=SQUARE
// RUN: cat %t.flat/flat_*.json | FileCheck %s --check-prefix=FLAT
// RUN: FileCheck %s --check-prefix=VECTORS < %t.square/square_e_transpose.cl
// RUN: FileCheck %s --check-prefix=IMAGE < %t.flat/flat_d_gather.cl
// RUN: %{emit} --block 16,16 --target opencl:ptx=90 --kernel square_b_halfProduct \
// RUN:   --fp-order=strict | not grep mma
// RUN: %{emit} --block 16,16 --kernel square_a_product --no-opt | not grep __local
#include <cuda_fp16.h>

#define X int(blockIdx.x * blockDim.x + threadIdx.x)
#define Y int(blockIdx.y * blockDim.y + threadIdx.y)

template <class T>
__device__ float sumProducts(const T *a, const T *b, int n, int k) {
  float sum = 0;
  for (int i = 0; i < k; ++i)
    sum += float(a[Y * k + i]) * float(b[i * n + X]);
  return sum;
}

// SQUARE: "summary": "groups of 16x16 work-items with 8x8 threads each, matrix product staged 16 deep"
__global__ void square_a_product(const float *a, const float *b, float *c, int n, int k) {
  if (X < n && Y < n)
    c[Y * n + X] = sumProducts(a, b, n, k);
}

// SQUARE: "summary": "{{.*}} for tensor cores"
__global__ void square_b_halfProduct(const half *a, const half *b, float *c, int n, int k) {
  if (X < n && Y < n)
    c[Y * n + X] = sumProducts(a, b, n, k);
}

// Whether a row is needed depends on the column.
// SQUARE: "summary": "groups of {{.*}} threads each"
__global__ void square_c_triangle(const float *a, const float *b, float *c, int n, int k) {
  if (X <= Y && Y < n)
    c[Y * n + X] = sumProducts(a, b, n, k);
}

// SQUARE: "summary": "one work-item for each thread"
__global__ void square_d_knowsItsBlock(const float *a, const float *b, float *c, int n, int k) {
  c[Y * n + X] = a[threadIdx.x];
}

// SQUARE:          "summary": "groups of 8x16 work-items with 4x4 threads each"
// VECTORS-COUNT-4: = *(__global const float4 *)&a[
// VECTORS-COUNT-4: *(__global float4 *)&c[
// VECTORS-NEXT:    } else {
__global__ void square_e_transpose(const float *a, const float *b, float *c, int n, int k) {
  if (X < n && Y < k)
    c[X * k + Y] = a[Y * n + X];
}

// SQUARE: "summary": "{{.*}} matrix product staged 16 deep"
__global__ void square_f_tiled(const float *a, const float *b, float *c, int n, int k) {
  __shared__ float rows[16][16], columns[16][16];
  float sum = 0;
  for (int start = 0; start < k; start += 16) {
    rows[threadIdx.y][threadIdx.x] = a[Y * k + start + threadIdx.x];
    columns[threadIdx.y][threadIdx.x] = b[(start + threadIdx.y) * n + X];
    __syncthreads();
    for (int i = 0; i < 16; ++i)
      sum += rows[threadIdx.y][i] * columns[i][threadIdx.x];
    __syncthreads();
  }
  c[Y * n + X] = sum;
}

// FLAT: "summary": "groups of 64x1 work-items, rows staged 32 deep"
__global__ void flat_a_rows(const float *a, const float *b, float *c, int n, int k) {
  if (X < n)
    for (int i = 0; i < k; ++i)
      c[X * k + i] += a[X * k + i];
}

// Each trip reads what the one before wrote, so the row cannot move a chunk at a time.
// FLAT: "summary": "one work-item for each thread"
__global__ void flat_b_recurrence(const float *a, const float *b, float *c, int n, int k) {
  if (X < n)
    for (int i = 1; i < k; ++i)
      c[X * k + i] += c[X * k + i - 1];
}

// FLAT: "summary": "groups of 128x1 work-items with 4x1 threads each"
__global__ void flat_c_stream(const float *a, const float *b, float *c, int n, int k) {
  if (X < n)
    c[X] = a[X] * b[X];
}

// FLAT:  "summary": "{{.*}}, 2 inputs through images"
// IMAGE: __read_only image1d_buffer_t a,
// IMAGE: __global float *restrict c,
// IMAGE: as_float(read_imageui(a,
__global__ void flat_d_gather(const float *a, const int *b, float *c, int n, int k) {
  if (X < n)
    c[X] = a[b[X]];
}
