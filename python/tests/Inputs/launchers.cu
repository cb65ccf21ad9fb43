#include <cstdio>
#include <cuda_fp16.h>

struct Line {
  float slope, offset;
};

__global__ void affine(float *out, const float *in, Line line, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    out[i] = line.slope * in[i] + line.offset;
}

__constant__ int bias[2] = {3, 4};

__global__ void reverse(int *data) {
  extern __shared__ int staged[];
  staged[threadIdx.x] = data[threadIdx.x];
  __syncthreads();
  data[threadIdx.x] = staged[blockDim.x - 1 - threadIdx.x] + bias[threadIdx.x % 2];
}

extern "C" __global__ void mark(float *x, bool *set, unsigned bits, __half h) {
  reinterpret_cast<unsigned *>(x)[threadIdx.x] = bits;
  set[threadIdx.x] = __half2float(h) > threadIdx.x;
}

__global__ void speak() { printf("hello\n"); }
