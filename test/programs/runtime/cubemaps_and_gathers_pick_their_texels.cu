// A direction picks a cubemap's face and a texel on it, and a gather returns the four texels around
// a point, anticlockwise from the lower left.
#include "../../../conformance/check.h"

#include <numeric>

__global__ void look(cudaTextureObject_t cubes, const float3 *directions, float *seen) {
  float3 d = directions[threadIdx.x];
  seen[threadIdx.x] = texCubemap<float>(cubes, d.x, d.y, d.z);
  seen[threadIdx.x + 6] = texCubemapLayered<float>(cubes, d.x, d.y, d.z, 1);
}

__global__ void gather(cudaTextureObject_t plane, float4 *seen) {
  *seen = tex2Dgather<float4>(plane, 1.2f, 0.9f);
}

/// Texels count up from 0.
cudaTextureObject_t makeTexture(size_t layers, unsigned flags) {
  cudaResourceDesc resource = {};
  cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
  CUDA(cudaMalloc3DArray(&resource.res.array.array, &format, {2, 2, layers}, flags));
  std::vector<float> texels(48);
  std::iota(texels.begin(), texels.end(), 0);
  cudaMemcpy3DParms copy = {};
  copy.srcPtr = make_cudaPitchedPtr(texels.data(), 2 * sizeof(float), 2, 2);
  copy.dstArray = resource.res.array.array;
  copy.extent = {2, 2, layers ? layers : 1};
  copy.kind = cudaMemcpyHostToDevice;
  CUDA(cudaMemcpy3D(&copy));
  cudaTextureDesc sampling = {};
  sampling.normalizedCoords = layers > 0;
  cudaTextureObject_t texture;
  CUDA(cudaCreateTextureObject(&texture, &resource, &sampling, nullptr));
  return texture;
}

int main() {
  DeviceArray<float3> directions(
      {{2, 1, 1}, {-2, 1, 1}, {1, 2, 1}, {1, -2, 1}, {1, -1, 2}, {1, -1, -2}});
  DeviceArray<float> seen(12), gathered(4);
  look<<<1, 6>>>(makeTexture(12, cudaArrayCubemap | cudaArrayLayered), directions.get(),
                 seen.get());
  expectEqual("faces", seen.read(), {0, 5, 11, 13, 19, 22, 24, 29, 35, 37, 43, 46});
  gather<<<1, 1>>>(makeTexture(0, cudaArrayTextureGather), (float4 *)gathered.get());
  expectEqual("gathered", gathered.read(), {2, 3, 1, 0});
  return pass();
}
