// Launches one kernel with each block size on the command line, and prints how that went.

__global__ void scale(int *values, int factor) { values[threadIdx.x] *= factor; }

int main(int argc, char **argv) {
  int *values = nullptr, first = 1;
  cudaMalloc(&values, 1024 * sizeof(int));
  cudaMemcpy(values, &first, sizeof first, cudaMemcpyHostToDevice);
  for (int index = 1; index < argc; ++index)
    scale<<<1, atoi(argv[index])>>>(values, 2);
  cudaError_t status = cudaMemcpy(&first, values, sizeof first, cudaMemcpyDeviceToHost);
  printf("%s %d\n", cudaGetErrorName(status), first);
}
