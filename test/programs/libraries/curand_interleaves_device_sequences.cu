// The host generator deals out the device API's sequences in turn, carries on from call to call and
// can start at an offset. Its normal values have the mean and deviation that were asked for.
#include "../../../conformance/check.h"
#include <curand.h>
#include <curand_kernel.h>

#define RAND(call) EXPECT((call) == CURAND_STATUS_SUCCESS)

constexpr int count = 10000, firstPart = 4500, seed = 77;

__global__ void drawDirectly(float *values) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  curandState state;
  curand_init(seed, i % 4096, i / 4096, &state);
  values[i] = curand_uniform(&state);
}

void expectMoments(const std::vector<float> &values) {
  double mean = 0, variance = 0;
  for (float value : values) {
    mean += value / count;
    variance += (value - 5) * (value - 5) / count;
  }
  expectClose("moments", std::vector<double>{mean, variance}, std::vector<double>{5, 4}, 0.05);
}

int main() {
  DeviceArray<float> direct(count), values(count);
  drawDirectly<<<count / 100, 100>>>(direct.get());
  std::vector<float> want = direct.read();

  curandGenerator_t generator;
  RAND(curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_DEFAULT));
  RAND(curandSetPseudoRandomGeneratorSeed(generator, seed));
  RAND(curandGenerateUniform(generator, values.get(), firstPart));
  RAND(curandGenerateUniform(generator, values.get() + firstPart, count - firstPart));
  expectEqual("uniform", values.read(), want);

  EXPECT(curandGenerateNormal(generator, values.get(), 3, 5, 2) ==
         CURAND_STATUS_LENGTH_NOT_MULTIPLE);
  RAND(curandGenerateNormal(generator, values.get(), count, 5, 2));
  expectMoments(values.read());
  RAND(curandDestroyGenerator(generator));

  RAND(curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_MRG32K3A));
  RAND(curandGenerateLogNormal(generator, values.get(), count, 5, 2));
  std::vector<float> logarithms = values.read();
  for (float &value : logarithms)
    value = std::log(value);
  expectMoments(logarithms);
  RAND(curandDestroyGenerator(generator));

  std::vector<float> onHost(count - firstPart);
  RAND(curandCreateGeneratorHost(&generator, CURAND_RNG_PSEUDO_XORWOW));
  RAND(curandSetPseudoRandomGeneratorSeed(generator, seed));
  RAND(curandSetGeneratorOffset(generator, firstPart));
  RAND(curandGenerateUniform(generator, onHost.data(), onHost.size()));
  expectEqual("offset", onHost, std::vector<float>(want.begin() + firstPart, want.end()));
  RAND(curandDestroyGenerator(generator));
  return pass();
}
