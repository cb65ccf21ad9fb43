// RUN: weft compile %s --block 128 --explain -o %t 2> %t.remarks
// RUN: FileCheck %s < %t.remarks
// RUN: weft compile %s --kernel dense --block open --explain 2>&1 >/dev/null | FileCheck %s --check-prefix=OPEN
// RUN: weft compile %s --kernel dense --block 128 --align 16 --explain 2>&1 >/dev/null | not grep -E 'apart|unknown|wait|data'

__device__ int id() { return blockIdx.x * blockDim.x + threadIdx.x; }

// OPEN: remark: the block's shape is unknown, {{.+}}; pass '--block'
// CHECK-DAG: obstacles.cu:[[@LINE+2]]:{{.+}} the alignment of 'in' is unknown{{.+}}; pass '--align 16'
// CHECK-DAG: obstacles.cu:[[@LINE+1]]: remark: with '--small-grid --align 16 --min-threads 2097152', this kernel runs as
__global__ void dense(const float *in, float *out) { out[id()] = in[id()]; }

__global__ void patterns(const float *in, const int *order, float *out, int n) {
  // CHECK-DAG: obstacles.cu:[[@LINE+1]]:{{.+}} neighbouring threads are 256 bytes apart in 'in'
  float sum = in[64 * id()];
  // CHECK-DAG: obstacles.cu:[[@LINE+1]]:{{.+}} neighbouring threads are a row apart in 'in'
  sum += in[id() * n];
  // CHECK-DAG: obstacles.cu:[[@LINE+1]]:{{.+}} the index into 'in' depends on data
  sum += in[order[id()]];
  // CHECK-DAG: obstacles.cu:[[@LINE+1]]:{{.+}} this store to 'out' may change 'in'{{.+}} '__restrict__'
  out[id()] = sum;
  out[id() + n] = in[id()];
}

__global__ void accumulate(float *sums, const float *terms, int n) {
  for (int k = 0; k < n; ++k)
    // CHECK-DAG: obstacles.cu:[[@LINE+1]]:{{.+}} with '__restrict__' or '--no-alias', this sum stays in a register
    sums[threadIdx.x] += terms[k];
}

__global__ void scan(float *values) {
  __shared__ float sums[128];
  sums[threadIdx.x] = values[id()];
  for (int step = 1; step < 128; step *= 2) {
    // CHECK-DAG: obstacles.cu:[[@LINE+1]]:{{.+}} this barrier keeps each block in one tile
    __syncthreads();
    // CHECK-DAG: obstacles.cu:{{.+}} with '--fp-order=fast', these exchanges among 128 threads run as one scan
    float before = threadIdx.x >= step ? sums[threadIdx.x - step] : 0;
    __syncthreads();
    sums[threadIdx.x] += before;
  }
  values[id()] = sums[threadIdx.x];
}

__global__ void collatz(unsigned *values) {
  unsigned value = values[id()], steps = 0;
  // CHECK-DAG: obstacles.cu:[[@LINE+1]]:{{.+}} threads leave this loop at different times
  for (; value > 1; ++steps)
    value = value % 2 ? 3 * value + 1 : value / 2;
  values[id()] = steps;
}
