// The host and kernels read and write `__managed__` variables in place, from before `main` on, and
// the calls that take a symbol take these too.
#include "../../../conformance/check.h"

struct Totals {
  int count;
  float sum;
};

__managed__ int scale = 3;
__device__ __managed__ Totals totals;
static __managed__ int values[64];
__device__ int offset = 100;

const int scaleAtStart = scale;

__global__ void accumulate(int *same) {
  values[threadIdx.x] *= scale;
  same[threadIdx.x] += offset;
  atomicAdd(&totals.count, 1);
  atomicAdd(&totals.sum, values[threadIdx.x]);
}

int main(int argumentCount, char **) {
  EXPECT(scaleAtStart == 3);
  for (int i = 0; i < 64; ++i)
    values[i] = i;
  scale = 2;
  accumulate<<<1, 64>>>(argumentCount > 1 ? values + 1 : values);
  CUDA(cudaDeviceSynchronize());
  EXPECT(totals.count == 64 && totals.sum == 63 * 64 + 6400 && values[5] == 110);

  int replacement = 7;
  CUDA(cudaMemcpyToSymbol(scale, &replacement, sizeof replacement));
  EXPECT(scale == 7);
  cudaPointerAttributes attributes;
  CUDA(cudaPointerGetAttributes(&attributes, &totals.sum));
  EXPECT(attributes.type == cudaMemoryTypeManaged);
  return pass();
}
