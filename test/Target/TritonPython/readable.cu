// RUN: weft compile %s --emit triton-py --block 16,16 --small-grid --kernel matmul \
// RUN:   | FileCheck %s --check-prefix=MATMUL --implicit-check-not=weft --implicit-check-not=smem_
// RUN: weft compile %s --emit triton-py --block 256 --small-grid --kernel saxpy -o %t.py
// RUN: FileCheck %s --check-prefix=SAXPY --strict-whitespace < %t.py
// RUN: FileCheck %s --check-prefix=MANIFEST < %t.json
// RUN: weft compile %s --emit triton-py --block 64 --kernel lambda | FileCheck %s --check-prefix=NAMES

// SAXPY:      def saxpy_kernel(a: tl.float32, x, y, n: tl.int32):
// SAXPY-NEXT: {{^    lanes}} = tl.arange(0, 256)
// SAXPY:      {{^    i}} = i_start + lanes
// SAXPY:      {{^    x_tile}} = tl.load(x + i_start + lanes, mask=i_mask, other=0.0)
// SAXPY:      {{^    tl.store}}(y_ptrs, tl.fma(a, x_tile, y_tile), mask=i_mask)
// SAXPY:      def saxpy(grid, block, a, x, y, n, *, shared_bytes=0):
// SAXPY:      _require(block == (256, 1, 1),
// MANIFEST:   "target": "cuda:90"
__global__ void saxpy(float a, const float *x, float *y, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    y[i] = a * x[i] + y[i];
}

// MATMUL: col = col_start + lanes
// MATMUL: row = row_start + lanes
// MATMUL: for i in range(0, end, 32):
// MATMUL:   mask={{.*}}[:, None]
// MATMUL:   [[SUM:[a-z]+]] = tl.dot(a_tile, b_tile, [[SUM]], input_precision="ieee")
__global__ void matmul(const float *a, const float *b, float *c, int m, int n, int k) {
  int row = blockIdx.y * blockDim.y + threadIdx.y;
  int col = blockIdx.x * blockDim.x + threadIdx.x;
  if (row < m && col < n) {
    float sum = 0.0f;
    for (int i = 0; i < k; ++i)
      sum += a[row * k + i] * b[i * n + col];
    c[row * n + col] = sum;
  }
}

// NAMES: def lambda_kernel(in_, tl_: tl.int32, block: tl.int32, params_: tl.int32):
// NAMES: def lambda_(grid, block_2, in_, tl_, block, params_, *, shared_bytes=0):
__global__ void lambda(int *in, int tl, int block, int params) { in[threadIdx.x] = tl + block * params; }
