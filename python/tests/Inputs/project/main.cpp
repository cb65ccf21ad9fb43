#include <cstdio>
#include <cublas_v2.h>
#include <cuda_runtime.h>

void launchStore(float *result);

int main() {
  float *result = nullptr, two = 2;
  cublasHandle_t handle = nullptr;
  cudaMallocManaged(&result, sizeof(float));
  cublasCreate(&handle);
  launchStore(result);
  cublasSscal(handle, 1, &two, result, 1);
  cudaDeviceSynchronize();
  std::printf("%g\n", *result);
}
