// XORWOW, Philox and MRG32k3a, far into their sequences, give the values that cuRAND 10.4 gives.
#include "../../../conformance/check.h"
#include <curand_kernel.h>

constexpr int threads = 3;

template <class State>
__device__ void draw(double *exact, double *normal) {
  State state;
  curand_init(0x123456789ABC, threadIdx.x * 1000003ULL, threadIdx.x * 77, &state);
  exact[0] = curand(&state);
  exact[1] = curand_uniform(&state);
  exact[2] = curand_uniform_double(&state);
  normal[0] = curand_normal(&state);
  normal[1] = curand_normal(&state);
  normal[2] = curand_normal_double(&state);
}

__global__ void drawFromAll(double *exact, double *normal) {
  draw<curandState>(exact + 6 * threadIdx.x, normal + 6 * threadIdx.x);
  draw<curandStatePhilox4_32_10_t>(exact + 6 * threadIdx.x + 3, normal + 6 * threadIdx.x + 3);
  draw<curandStateMRG32k3a>(exact + 3 * (2 * threads + threadIdx.x),
                            normal + 3 * (2 * threads + threadIdx.x));
}

int main() {
  // clang-format off
  const std::vector<double> wantExact = {
      3569251815, 0x1.70db6ep-4, 0x1.7be85633f8295p-2, 1163829020, 0x1.f5041p-1,  0x1.b3f368cp-4,
      288248772,  0x1.9bfb56p-1, 0x1.04b2837a37937p-2, 4104471617, 0x1.48ed96p-1, 0x1.2d04304cp-1,
      3053308223, 0x1.f9cb3p-3,  0x1.74300450fa422p-3, 1509241273, 0x1.6daafcp-3, 0x1.2431a2p-1,
      4164195611, 0x1.9865bcp-1, 0x1.8f0379c5c1d67p-1,
      2256095517, 0x1.d8efdep-2, 0x1.64a6b6bf2c1b4p-1,
      793384665,  0x1.908c58p-1, 0x1.46000eee260c3p-1};
  const std::vector<double> wantNormal = {
      -0.7254889, -0.1654401, -0.0029370,  1.0069740,  0.8111484, -0.2758837,
      -1.6832770, -0.5574374,  1.9792982,  0.2026273, -1.2745980, -0.5894546,
      -0.9310738,  1.4274213,  0.3570472, -0.6520641, -1.4642006, -1.2202676,
       1.4339650,  0.5229555, -1.0325628,
       0.1741535, -0.7287072, -0.1367354,
       1.9919889,  1.6559237,  1.1694321};
  // clang-format on
  DeviceArray<double> exact(wantExact.size()), normal(wantNormal.size());
  drawFromAll<<<1, threads>>>(exact.get(), normal.get());
  expectEqual("exact", exact.read(), wantExact);
  expectClose("normal", normal.read(), wantNormal, 0, 1e-5);
  return pass();
}
