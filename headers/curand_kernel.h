//===- curand_kernel.h - cuRAND's device API ------------------------------===//
//
// The XORWOW, Philox and MRG32k3a generators give cuRAND's bits and its uniform values. Normal
// values differ from cuRAND's by the rounding of a logarithm and a sine.
//
//===----------------------------------------------------------------------===//
#ifndef CURAND_KERNEL_H_
#define CURAND_KERNEL_H_

#include "cuda_runtime.h"
#include "weft/random/mrg32k3a.h"
#include "weft/random/philox.h"
#include "weft/random/xorwow.h"

#ifdef __CUDA__
namespace __weft {

/// Uniform values are in (0, 1].
__WEFT_DEVICE float toUniform(unsigned word) { return word * 0x1p-32f + 0x1p-33f; }
__WEFT_DEVICE double toUniform(unsigned low, unsigned high) {
  return (low ^ (unsigned long long)high << 21) * 0x1p-53 + 0x1p-54;
}

// Box and Muller's transform.
__WEFT_DEVICE float2 fromPolar(float uniform, float angle) {
  float radius = sqrtf(-2 * logf(uniform));
  return {radius * __sinf(angle), radius * __cosf(angle)};
}
__WEFT_DEVICE double2 fromPolar(double uniform, double turn) {
  double radius = sqrt(-2 * log(uniform));
  return {radius * sinpi(2 * turn), radius * cospi(2 * turn)};
}
constexpr float radiansPerTurn = 6.2831855f;
__WEFT_DEVICE float2 toNormals(unsigned first, unsigned second) {
  constexpr float radiansPerUnit = radiansPerTurn * 0x1p-32f;
  return fromPolar(toUniform(first), second * radiansPerUnit + radiansPerUnit / 2);
}
__WEFT_DEVICE double2 toNormals(uint4 words) {
  return fromPolar(toUniform(words.x, words.y), toUniform(words.z, words.w));
}

__WEFT_DEVICE uint4 drawFour(curandStatePhilox4_32_10 *state) { return curand4(state); }
__WEFT_DEVICE uint4 drawFour(curandStateXORWOW *state) {
  return {curand(state), curand(state), curand(state), curand(state)};
}

/// Returns the values of a pair on two successive calls.
template <class Real, class DrawPair>
__WEFT_DEVICE Real drawOneOfPair(int &hasSpare, Real &spare, DrawPair drawPair) {
  hasSpare = !hasSpare;
  if (!hasSpare)
    return spare;
  auto pair = drawPair();
  spare = pair.y;
  return pair.x;
}

} // namespace __weft

template <class State>
__WEFT_DEVICE float curand_uniform(State *state) {
  return __weft::toUniform(curand(state));
}
__WEFT_DEVICE double curand_uniform_double(curandStateXORWOW *state) {
  unsigned low = curand(state);
  return __weft::toUniform(low, curand(state));
}
__WEFT_DEVICE double curand_uniform_double(curandStatePhilox4_32_10 *state) {
  return curand(state) * 0x1p-32 + 0x1p-32;
}

// MRG32k3a's values come from its residues, and not from words.
__WEFT_DEVICE double curand_uniform_double(curandStateMRG32k3a *state) {
  return __weft::drawResidue(state) * 2.3283065498378288e-10;
}
__WEFT_DEVICE float curand_uniform(curandStateMRG32k3a *state) {
  return float(curand_uniform_double(state));
}
__WEFT_DEVICE float2 curand_normal2(curandStateMRG32k3a *state) {
  float first = curand_uniform(state);
  return __weft::fromPolar(first, curand_uniform(state) * __weft::radiansPerTurn);
}
__WEFT_DEVICE double2 curand_normal2_double(curandStateMRG32k3a *state) {
  double first = curand_uniform_double(state);
  return __weft::fromPolar(first, curand_uniform_double(state));
}

template <class State>
__WEFT_DEVICE float2 curand_normal2(State *state) {
  unsigned first = curand(state);
  return __weft::toNormals(first, curand(state));
}
template <class State>
__WEFT_DEVICE double2 curand_normal2_double(State *state) {
  return __weft::toNormals(__weft::drawFour(state));
}
template <class State>
__WEFT_DEVICE float curand_normal(State *state) {
  return __weft::drawOneOfPair(state->boxmuller_flag, state->boxmuller_extra,
                               [&] { return curand_normal2(state); });
}
template <class State>
__WEFT_DEVICE double curand_normal_double(State *state) {
  return __weft::drawOneOfPair(state->boxmuller_flag_double, state->boxmuller_extra_double,
                               [&] { return curand_normal2_double(state); });
}

#define __WEFT_LOG_NORMAL(Real, suffix)                                                            \
  template <class State>                                                                           \
  __WEFT_DEVICE Real curand_log_normal##suffix(State *state, Real mean, Real deviation) {          \
    return exp(mean + deviation * curand_normal##suffix(state));                                   \
  }                                                                                                \
  template <class State>                                                                           \
  __WEFT_DEVICE Real##2 curand_log_normal2##suffix(State *state, Real mean, Real deviation) {      \
    Real##2 normals = curand_normal2##suffix(state);                                               \
    return {exp(mean + deviation * normals.x), exp(mean + deviation * normals.y)};                 \
  }
__WEFT_LOG_NORMAL(float, )
__WEFT_LOG_NORMAL(double, _double)
#undef __WEFT_LOG_NORMAL

// Philox also gives a whole block at once.

__WEFT_DEVICE float4 curand_uniform4(curandStatePhilox4_32_10 *state) {
  uint4 words = curand4(state);
  return {__weft::toUniform(words.x), __weft::toUniform(words.y), __weft::toUniform(words.z),
          __weft::toUniform(words.w)};
}
__WEFT_DEVICE double2 curand_uniform2_double(curandStatePhilox4_32_10 *state) {
  uint4 words = curand4(state);
  return {__weft::toUniform(words.x, words.y), __weft::toUniform(words.z, words.w)};
}
__WEFT_DEVICE float4 curand_normal4(curandStatePhilox4_32_10 *state) {
  uint4 words = curand4(state);
  float2 first = __weft::toNormals(words.x, words.y), second = __weft::toNormals(words.z, words.w);
  return {first.x, first.y, second.x, second.y};
}
#endif

#endif
