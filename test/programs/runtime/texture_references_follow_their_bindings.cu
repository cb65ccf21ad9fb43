// CUDA 11's texture references read linear memory and arrays, are passed by value, and see a new
// binding or a new filter at the next launch.
#include "../../../conformance/check.h"

texture<int> linear;
static texture<unsigned char, 2, cudaReadModeNormalizedFloat> image;

__device__ int fetch(texture<int> from, int index) { return tex1Dfetch(from, index); }

__global__ void sample(int *integers, float *floats) {
  integers[threadIdx.x] = fetch(linear, threadIdx.x);
  floats[threadIdx.x] = 255 * tex2D(image, 0.75f + threadIdx.x, 0.5f);
}

int main() {
  DeviceArray<int> source({5, 6, 7}), integers(2);
  DeviceArray<float> floats(2);
  const unsigned char pixels[] = {0, 200};
  cudaArray *array;
  CUDA(cudaMallocArray(&array, &image.channelDesc, 2, 1));
  CUDA(cudaMemcpyToArray(array, 0, 0, pixels, sizeof pixels, cudaMemcpyHostToDevice));
  CUDA(cudaBindTextureToArray(image, array));
  CUDA(cudaBindTexture(nullptr, linear, source.get()));
  sample<<<1, 2>>>(integers.get(), floats.get());
  expectEqual("integers", integers.read(), {5, 6});
  expectClose("nearest", floats.read(), std::vector<float>{0, 200}, 1e-5);

  image.filterMode = cudaFilterModeLinear;
  CUDA(cudaUnbindTexture(linear));
  CUDA(cudaBindTexture(nullptr, linear, source.get() + 2, sizeof(int)));
  sample<<<1, 2>>>(integers.get(), floats.get());
  expectEqual("integers", integers.read(), {7, 0});
  expectClose("filtered", floats.read(), std::vector<float>{50, 200}, 1e-5);
  return pass();
}
