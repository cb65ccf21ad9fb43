//===- Generator.cu - cuRAND's host API -----------------------------------===//
//
// A generator is 4096 sequences of the device API, and draw number n comes from sequence n mod
// 4096. That is the order which cuRAND documents for its default generator.
//
//===----------------------------------------------------------------------===//
#include "curand.h"

#include "../Launch.h"
#include "curand_kernel.h"

using namespace weft;

struct curandGenerator_st {
  curandRngType_t type;
  bool writesToHost;
  void *states = nullptr;
  cudaStream_t stream = nullptr;
  unsigned long long seed = 0, offset = 0;
  /// Whether `states` reflects the seed and the offset.
  bool isSeeded = false;
  unsigned nextSequence = 0;
};

namespace {

constexpr unsigned sequences = 4096, blockThreads = 64;

template <typename State>
__global__ void seedStates(State *states, unsigned long long seed, unsigned long long offset) {
  unsigned sequence = blockIdx.x * blockDim.x + threadIdx.x;
  curand_init(seed, sequence, offset / sequences + (sequence < offset % sequences),
              &states[sequence]);
}

template <typename State, typename T, typename Distribution>
__global__ void drawAll(State *states, unsigned firstSequence, T *values, size_t draws,
                        Distribution distribution) {
  unsigned first = blockIdx.x * blockDim.x + threadIdx.x;
  State &stored = states[(firstSequence + first) % sequences];
  State state = stored;
  for (size_t draw = first; draw < draws; draw += sequences)
    distribution(&state, values + draw * Distribution::valuesPerDraw);
  stored = state;
}

struct Uniform {
  static constexpr size_t valuesPerDraw = 1;

  template <typename State>
  __device__ void operator()(State *state, unsigned *value) const {
    *value = curand(state);
  }
  template <typename State>
  __device__ void operator()(State *state, float *value) const {
    *value = curand_uniform(state);
  }
  template <typename State>
  __device__ void operator()(State *state, double *value) const {
    *value = curand_uniform_double(state);
  }
};

template <typename T>
struct Normal {
  static constexpr size_t valuesPerDraw = 2;

  template <typename State>
  __device__ void operator()(State *state, T *values) const {
    auto store = [&](auto pair) {
      T first = mean + deviation * pair.x, second = mean + deviation * pair.y;
      values[0] = isLogarithm ? exp(first) : first;
      values[1] = isLogarithm ? exp(second) : second;
    };
    if constexpr (sizeof(T) == sizeof(float))
      store(curand_normal2(state));
    else
      store(curand_normal2_double(state));
  }

  T mean, deviation;
  /// Whether it is the values' logarithms that are normal.
  bool isLogarithm = false;
};

/// Calls `use` with the generator's states, at their type. Returns false if it has no such type.
template <typename Use>
bool withStates(const curandGenerator_st &generator, Use use) {
  switch (generator.type) {
  case CURAND_RNG_PSEUDO_DEFAULT:
  case CURAND_RNG_PSEUDO_XORWOW:
    use(static_cast<curandStateXORWOW *>(generator.states));
    return true;
  case CURAND_RNG_PSEUDO_MRG32K3A:
    use(static_cast<curandStateMRG32k3a *>(generator.states));
    return true;
  case CURAND_RNG_PSEUDO_PHILOX4_32_10:
    use(static_cast<curandStatePhilox4_32_10 *>(generator.states));
    return true;
  }
  return false;
}

template <typename State, typename T, typename Distribution>
cudaError_t drawOnDevice(curandGenerator_st &generator, State *states, T *values, size_t draws,
                         Distribution distribution) {
  if (!generator.isSeeded) {
    if (cudaError_t error = launchOver(sequences, blockThreads, generator.stream, seedStates<State>,
                                       states, generator.seed, generator.offset))
      return error;
    generator.isSeeded = true;
    generator.nextSequence = generator.offset % sequences;
  }
  unsigned first = generator.nextSequence;
  generator.nextSequence = (first + draws) % sequences;
  return launchOver(sequences, blockThreads, generator.stream, drawAll<State, T, Distribution>,
                    states, first, values, draws, distribution);
}

template <typename T, typename Distribution>
curandStatus_t generate(curandGenerator_t generator, T *values, size_t count,
                        Distribution distribution) {
  if (!generator)
    return CURAND_STATUS_NOT_INITIALIZED;
  if (count % Distribution::valuesPerDraw != 0)
    return CURAND_STATUS_LENGTH_NOT_MULTIPLE;
  T *onDevice = values;
  if (generator->writesToHost && cudaMalloc(&onDevice, count * sizeof(T)) != cudaSuccess)
    return CURAND_STATUS_ALLOCATION_FAILED;
  cudaError_t error = cudaSuccess;
  withStates(*generator, [&](auto *states) {
    error = drawOnDevice(*generator, states, onDevice, count / Distribution::valuesPerDraw,
                         distribution);
  });
  if (generator->writesToHost) {
    if (error == cudaSuccess)
      error = cudaMemcpyAsync(values, onDevice, count * sizeof(T), cudaMemcpyDeviceToHost,
                              generator->stream);
    if (error == cudaSuccess)
      error = cudaStreamSynchronize(generator->stream);
    cudaFree(onDevice);
  }
  return error == cudaSuccess ? CURAND_STATUS_SUCCESS : CURAND_STATUS_LAUNCH_FAILURE;
}

curandStatus_t create(curandGenerator_t *generator, curandRngType_t type, bool writesToHost) {
  curandGenerator_st created = {type, writesToHost};
  size_t stateBytes = 0;
  if (!withStates(created, [&](auto *states) { stateBytes = sizeof *states; }))
    return CURAND_STATUS_TYPE_ERROR;
  if (!generator || cudaMalloc(&created.states, sequences * stateBytes) != cudaSuccess)
    return CURAND_STATUS_INITIALIZATION_FAILED;
  *generator = new curandGenerator_st(created);
  return CURAND_STATUS_SUCCESS;
}

curandStatus_t restart(curandGenerator_t generator, unsigned long long curandGenerator_st::*field,
                       unsigned long long value) {
  if (!generator)
    return CURAND_STATUS_NOT_INITIALIZED;
  generator->*field = value;
  generator->isSeeded = false;
  return CURAND_STATUS_SUCCESS;
}

} // namespace

curandStatus_t curandCreateGenerator(curandGenerator_t *generator, curandRngType_t type) {
  return create(generator, type, /*writesToHost=*/false);
}

curandStatus_t curandCreateGeneratorHost(curandGenerator_t *generator, curandRngType_t type) {
  return create(generator, type, /*writesToHost=*/true);
}

curandStatus_t curandDestroyGenerator(curandGenerator_t generator) {
  if (!generator)
    return CURAND_STATUS_NOT_INITIALIZED;
  cudaFree(generator->states);
  delete generator;
  return CURAND_STATUS_SUCCESS;
}

curandStatus_t curandSetStream(curandGenerator_t generator, cudaStream_t stream) {
  if (!generator)
    return CURAND_STATUS_NOT_INITIALIZED;
  generator->stream = stream;
  return CURAND_STATUS_SUCCESS;
}

curandStatus_t curandSetPseudoRandomGeneratorSeed(curandGenerator_t generator,
                                                  unsigned long long seed) {
  return restart(generator, &curandGenerator_st::seed, seed);
}

curandStatus_t curandSetGeneratorOffset(curandGenerator_t generator, unsigned long long offset) {
  return restart(generator, &curandGenerator_st::offset, offset);
}

curandStatus_t curandGenerate(curandGenerator_t generator, unsigned *values, size_t count) {
  return generate(generator, values, count, Uniform());
}

curandStatus_t curandGenerateUniform(curandGenerator_t generator, float *values, size_t count) {
  return generate(generator, values, count, Uniform());
}

curandStatus_t curandGenerateUniformDouble(curandGenerator_t generator, double *values,
                                           size_t count) {
  return generate(generator, values, count, Uniform());
}

curandStatus_t curandGenerateNormal(curandGenerator_t generator, float *values, size_t count,
                                    float mean, float deviation) {
  return generate(generator, values, count, Normal<float>{mean, deviation});
}

curandStatus_t curandGenerateNormalDouble(curandGenerator_t generator, double *values, size_t count,
                                          double mean, double deviation) {
  return generate(generator, values, count, Normal<double>{mean, deviation});
}

curandStatus_t curandGenerateLogNormal(curandGenerator_t generator, float *values, size_t count,
                                       float mean, float deviation) {
  return generate(generator, values, count, Normal<float>{mean, deviation, /*isLogarithm=*/true});
}

curandStatus_t curandGenerateLogNormalDouble(curandGenerator_t generator, double *values,
                                             size_t count, double mean, double deviation) {
  return generate(generator, values, count, Normal<double>{mean, deviation, /*isLogarithm=*/true});
}
