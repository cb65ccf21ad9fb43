// Spends its time on line 5.
__global__ void iterate(float *values, int trips) {
  float x = values[threadIdx.x];
  for (int trip = 0; trip < trips; ++trip)
    x = x * x * 0.25f + 0.5f;
  values[threadIdx.x] = x;
}

int main() {
  float *values;
  cudaMalloc(&values, 32 * sizeof(float));
  cudaMemset(values, 0, 32 * sizeof(float));
  iterate<<<1, 32>>>(values, 20'000'000);
  return cudaDeviceSynchronize();
}
