__global__ void store(float *result) { *result = 21; }

void launchStore(float *result) { store<<<1, 1>>>(result); }
