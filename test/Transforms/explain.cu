// RUN: weft compile %s --block 16,16 --small-grid --explain -o %t 2>&1 | FileCheck %s
// RUN: weft compile %s --block 16,16 --small-grid -o %t 2>&1 | count 0

__global__ void promoted(float *__restrict__ sums, const float *terms, int n) {
  for (int k = 0; k < n; ++k)
    // CHECK: explain.cu:[[@LINE+1]]:{{[0-9]+}}: remark: this sum stays in a register
    sums[threadIdx.x] += terms[k];
}
// CHECK: explain.cu:[[@LINE-5]]: remark: this kernel runs as a tile

__global__ void blocked(float *sums, const float *terms, int n) {
  for (int k = 0; k < n; ++k)
    // CHECK: explain.cu:[[@LINE+1]]:{{[0-9]+}}: remark: this may touch a sum {{.+}} '__restrict__'
    sums[threadIdx.x] += terms[k];
}

__global__ void ticket(int *out) {
  __shared__ int next;
  // CHECK: remark: shared memory is kept in global scratch, because this atomic returns a value
  out[atomicAdd(&next, 1)] = 1;
}

// The trial on a copy of the kernel says nothing.
__global__ void product(const float *a, const float *b, float *c, int n) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  float sum = 0;
  // CHECK: explain.cu:[[@LINE+2]]:{{[0-9]+}}: remark: this loop runs as a matrix product
  // CHECK-NOT: remark: this loop
  for (int k = 0; k < n; ++k)
    sum += a[y * n + k] * b[k * n + x];
  c[y * n + x] = sum;
}
