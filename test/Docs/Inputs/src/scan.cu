__global__ void scan(float *values, int n) {
  for (int i = 1; i < n; ++i)
    values[i] += values[i - 1];
}
