__device__ int answer();

__global__ void store(int *out) {
  *out = answer();
}

void launch(int *out) {
  store<<<1, 1>>>(out);
}
