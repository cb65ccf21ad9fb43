// A kernel fills a volume of bytes through a surface. Textures read it back as integers with a
// border, and as normalized floats that are mirrored and filtered.
#include "../../../conformance/check.h"

constexpr int width = 4, height = 2, depth = 2;

__host__ __device__ int valueAt(int x, int y, int z) { return 10 * x - 50 * y + 7 * z; }

__global__ void paint(cudaSurfaceObject_t surface) {
  int x = threadIdx.x, y = threadIdx.y, z = threadIdx.z;
  surf3Dwrite(make_char2(valueAt(x, y, z), -128), surface, x * sizeof(char2), y, z,
              cudaBoundaryModeZero);
}

__global__ void sample(cudaTextureObject_t exact, cudaTextureObject_t smooth, int *integers,
                       float2 *floats) {
  int i = threadIdx.x;
  integers[i] = tex3D<char2>(exact, i - 2, 1, 1).x;
  tex3D(&floats[i], smooth, (i + 0.5f) / width, 0.5f, 0.375f);
}

int main() {
  cudaResourceDesc resource = {};
  cudaChannelFormatDesc format = cudaCreateChannelDesc<char2>();
  CUDA(cudaMalloc3DArray(&resource.res.array.array, &format, make_cudaExtent(width, height, depth),
                         cudaArraySurfaceLoadStore));
  cudaSurfaceObject_t surface;
  CUDA(cudaCreateSurfaceObject(&surface, &resource));
  paint<<<1, dim3(width + 1, height + 1, depth)>>>(surface);

  cudaTextureObject_t exact, smooth;
  cudaTextureDesc sampling = {};
  sampling.addressMode[0] = cudaAddressModeBorder;
  CUDA(cudaCreateTextureObject(&exact, &resource, &sampling, nullptr));
  sampling.filterMode = cudaFilterModeLinear;
  EXPECT(cudaCreateTextureObject(&smooth, &resource, &sampling, nullptr) != cudaSuccess);
  cudaGetLastError();
  sampling.addressMode[0] = cudaAddressModeMirror;
  sampling.readMode = cudaReadModeNormalizedFloat;
  sampling.normalizedCoords = true;
  CUDA(cudaCreateTextureObject(&smooth, &resource, &sampling, nullptr));

  constexpr int count = 2 * width;
  DeviceArray<int> integers(count);
  DeviceArray<float> floats(2 * count);
  sample<<<1, count>>>(exact, smooth, integers.get(), reinterpret_cast<float2 *>(floats.get()));
  std::vector<int> wantIntegers;
  std::vector<double> wantFloats;
  for (int i = 0; i < count; ++i) {
    wantIntegers.push_back(i >= 2 && i < width + 2 ? valueAt(i - 2, 1, 1) : 0);
    // Halfway between the rows, and a quarter of the way between the slices.
    wantFloats.push_back((valueAt(i < width ? i : count - 1 - i, 0, 0) - 25 + 1.75) / 127);
    wantFloats.push_back(-1);
  }
  expectEqual("integers", integers.read(), wantIntegers);
  expectClose("floats", floats.read(), wantFloats, 0, 1e-4);
  return pass();
}
