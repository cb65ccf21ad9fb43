__global__ void accumulate(const float *in, float *sums, int width) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  for (int k = 0; k < width; ++k)
    sums[row] += in[row * width + k];
}
