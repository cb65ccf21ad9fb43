// RUN: weft compile %s --emit module -o %t.weftmod
// DEFINE: %{tile} = weft compile %t.weftmod --small-grid --align 16 --no-alias --min-threads 2097152 --explain -o %t.ttir
// RUN: %{tile} --kernel total --block 256 2>&1 | FileCheck %s --check-prefix=TOTAL
// RUN: %{tile} --kernel sparse --block 256 --target cpu 2>&1 | FileCheck %s --check-prefix=SPARSE
// RUN: %{tile} --kernel distances --block 16,16 --target cpu 2>&1 | FileCheck %s --check-prefix=PAIRS

// TOTAL: remark: this kernel runs as a tile 256x1x1 on 1 warp
__global__ void total(const int *in, int *out) {
  __shared__ int s[256];
  s[threadIdx.x] = in[blockIdx.x * 256 + threadIdx.x];
  for (int stride = 128; stride > 0; stride /= 2) {
    __syncthreads();
    if (threadIdx.x < stride) s[threadIdx.x] += s[threadIdx.x + stride];
  }
  if (threadIdx.x == 0) out[blockIdx.x] = s[0];
}

// SPARSE: remark: this kernel runs as a tile 1x1x1
__global__ void sparse(const int *starts, const int *columns, const float *x, float *y) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0;
  for (int i = starts[row]; i < starts[row + 1]; ++i) sum += x[columns[i]];
  y[row] = sum;
}

// PAIRS: remark: this kernel runs as a tile 32x8x1
__global__ void distances(const float *p, const float *q, float *d, int n) {
  int j = blockIdx.x * blockDim.x + threadIdx.x, i = blockIdx.y * blockDim.y + threadIdx.y;
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += fabsf(p[i * n + k] - q[j * n + k]);
  d[i * n + j] = sum;
}
