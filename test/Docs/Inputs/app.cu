// Stands for the reader's program in the manual's commands. gdb's example breaks at line 9.
#include <cstdio>

constexpr int threads = 256;

__global__ void saxpy(float a, const float *x, float *y, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    y[i] += a * x[i];
}

__global__ void scan(int *values) {
  __shared__ int sums[threads];
  sums[threadIdx.x] = values[threadIdx.x];
  for (int step = 1; step < threads; step *= 2) {
    __syncthreads();
    int before = threadIdx.x >= step ? sums[threadIdx.x - step] : 0;
    __syncthreads();
    sums[threadIdx.x] += before;
  }
  values[threadIdx.x] = sums[threadIdx.x];
}

__global__ void softmax(const float *in, float *out, int width) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  float total = 0;
  for (int column = 0; column < width; ++column)
    total += expf(in[row * width + column]);
  for (int column = 0; column < width; ++column)
    out[row * width + column] = expf(in[row * width + column]) / total;
}

int main() {
  float x = 3, *y = nullptr;
  cudaMalloc(&y, sizeof x);
  cudaMemcpy(y, &x, sizeof x, cudaMemcpyHostToDevice);
  saxpy<<<1, threads>>>(2, y, y, 1);
  cudaMemcpy(&x, y, sizeof x, cudaMemcpyDeviceToHost);
  std::printf("%g\n", x);
  return x != 9;
}
