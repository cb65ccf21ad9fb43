//===- cuda_runtime.h - CUDA for the host's compiler ----------------------===//
//
// As much as generated kernels use, written from the CUDA programming guide. It must share nothing
// with Weft's headers. Blocks run one after another on one thread of the host, so shared memory is
// static and atomics are plain.
//
//===----------------------------------------------------------------------===//
#pragma once

#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define __global__
#define __device__
#define __constant__
#define __noinline__
#define __forceinline__ inline
// Unlike `static`, this may follow `extern`.
#define __shared__ thread_local

struct dim3 {
  unsigned x, y, z;
  dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
};
extern dim3 threadIdx, blockIdx, blockDim, gridDim;

struct alignas(8) float2 {
  float x, y;
};
struct alignas(16) float4 {
  float x, y, z, w;
};
struct alignas(16) int4 {
  int x, y, z, w;
};
struct alignas(4) uchar4 {
  unsigned char x, y, z, w;
};

namespace oracle {

void runGrid(dim3 grid, dim3 block, void (*kernel)(void *), void *arguments);

template <class Call>
void launch(dim3 grid, dim3 block, Call call) {
  runGrid(grid, block, [](void *stored) { (*static_cast<Call *>(stored))(); }, &call);
}

/// Waits for all the threads of the block that have not ended, and counts their true votes.
int meetBlock(bool vote);

/// Waits for the lanes of `members`, and returns what each lane of the warp brought.
const uint64_t *meetWarp(unsigned members, uint64_t bits);
int getLane();

template <class T>
T shuffle(unsigned members, T value, int source) {
  uint64_t bits = 0;
  memcpy(&bits, &value, sizeof value);
  memcpy(&value, &meetWarp(members, bits)[source], sizeof value);
  return value;
}

/// Calls `combine` with each member's lane and value.
template <class T, class Combine>
T fold(unsigned members, T value, T result, Combine combine) {
  const uint64_t *values = meetWarp(members, value);
  for (int lane = 0; lane < 32; ++lane)
    if (members >> lane & 1)
      result = combine(result, lane, T(values[lane]));
  return result;
}

template <class T>
T replace(T *address, T value) {
  T old = *address;
  *address = value;
  return old;
}

} // namespace oracle

enum cudaError_t { cudaSuccess };
enum cudaMemcpyKind { cudaMemcpyHostToDevice, cudaMemcpyDeviceToHost };
inline const char *cudaGetErrorString(cudaError_t) { return "no error"; }
inline cudaError_t cudaGetLastError() { return cudaSuccess; }
inline cudaError_t cudaDeviceSynchronize() { return cudaSuccess; }
inline cudaError_t cudaMalloc(void **address, size_t bytes) {
  *address = malloc(bytes);
  return cudaSuccess;
}
inline cudaError_t cudaFree(void *address) {
  free(address);
  return cudaSuccess;
}
inline cudaError_t cudaMemcpy(void *to, const void *from, size_t bytes, cudaMemcpyKind) {
  memcpy(to, from, bytes);
  return cudaSuccess;
}

template <class T>
T min(T a, T b) {
  return b < a ? b : a;
}
template <class T>
T max(T a, T b) {
  return b > a ? b : a;
}
inline float min(float a, float b) { return fminf(a, b); }
inline float max(float a, float b) { return fmaxf(a, b); }
inline double min(double a, double b) { return fmin(a, b); }
inline double max(double a, double b) { return fmax(a, b); }
inline float __fmul_rn(float a, float b) { return a * b; }
inline double __dmul_rn(double a, double b) { return a * b; }

inline int __popc(unsigned x) { return __builtin_popcount(x); }
inline int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
inline int __clz(int x) { return x ? __builtin_clz(x) : 32; }
inline int __clzll(long long x) { return x ? __builtin_clzll(x) : 64; }
inline int __ffs(int x) { return __builtin_ffs(x); }
inline unsigned __brev(unsigned x) {
  unsigned reversed = 0;
  for (int bit = 0; bit < 32; ++bit)
    reversed = reversed << 1 | (x >> bit & 1);
  return reversed;
}
inline unsigned __umulhi(unsigned a, unsigned b) { return uint64_t(a) * b >> 32; }
inline int __mulhi(int a, int b) { return int64_t(a) * b >> 32; }
inline unsigned long long __umul64hi(uint64_t a, uint64_t b) { return __uint128_t(a) * b >> 64; }
inline unsigned __usad(unsigned a, unsigned b, unsigned c) { return max(a, b) - min(a, b) + c; }
inline unsigned __umul24(unsigned a, unsigned b) { return (a & 0xffffff) * (b & 0xffffff); }
inline unsigned __dp4a(unsigned a, unsigned b, unsigned sum) {
  for (int shift = 0; shift < 32; shift += 8)
    sum += (a >> shift & 255) * (b >> shift & 255);
  return sum;
}
inline unsigned __funnelshift_rc(unsigned low, unsigned high, unsigned shift) {
  return (uint64_t(high) << 32 | low) >> min(shift, 32u);
}
inline unsigned __funnelshift_l(unsigned low, unsigned high, unsigned shift) {
  return (uint64_t(high) << 32 | low) << shift % 32 >> 32;
}

template <class T>
T atomicAdd(T *p, T x) {
  return oracle::replace<T>(p, *p + x);
}
inline int atomicAdd(int *p, int x) { return oracle::replace<int>(p, unsigned(*p) + x); }
template <class T>
T atomicSub(T *p, T x) {
  return oracle::replace<T>(p, *p - x);
}
template <class T>
T atomicMin(T *p, T x) {
  return oracle::replace(p, min(*p, x));
}
template <class T>
T atomicMax(T *p, T x) {
  return oracle::replace(p, max(*p, x));
}
template <class T>
T atomicAnd(T *p, T x) {
  return oracle::replace(p, *p & x);
}
template <class T>
T atomicOr(T *p, T x) {
  return oracle::replace(p, *p | x);
}
template <class T>
T atomicXor(T *p, T x) {
  return oracle::replace(p, *p ^ x);
}
template <class T>
T atomicExch(T *p, T x) {
  return oracle::replace(p, x);
}
template <class T>
T atomicCAS(T *p, T old, T x) {
  return oracle::replace(p, *p == old ? x : *p);
}
template <class T>
T atomicInc(T *p, T x) {
  return oracle::replace(p, *p >= x ? 0 : *p + 1);
}
template <class T>
T atomicDec(T *p, T x) {
  return oracle::replace(p, !*p || *p > x ? x : *p - 1);
}

inline void __threadfence() {}
inline void __syncthreads() { oracle::meetBlock(false); }
inline int __syncthreads_count(int vote) { return oracle::meetBlock(vote); }
inline int __syncthreads_or(int vote) { return oracle::meetBlock(vote) > 0; }
inline int __syncthreads_and(int vote) { return oracle::meetBlock(!vote) == 0; }
inline void __syncwarp(unsigned members = ~0u) { oracle::meetWarp(members, 0); }

template <class T>
T __shfl_sync(unsigned members, T value, int source, int width = 32) {
  return oracle::shuffle(members, value, oracle::getLane() / width * width + source % width);
}
template <class T>
T __shfl_up_sync(unsigned members, T value, int delta, int width = 32) {
  int lane = oracle::getLane();
  return oracle::shuffle(members, value, lane % width < delta ? lane : lane - delta);
}
template <class T>
T __shfl_down_sync(unsigned members, T value, int delta, int width = 32) {
  int lane = oracle::getLane();
  return oracle::shuffle(members, value, lane % width + delta >= width ? lane : lane + delta);
}
template <class T>
T __shfl_xor_sync(unsigned members, T value, int flip, int width = 32) {
  int lane = oracle::getLane();
  return oracle::shuffle(members, value, (lane ^ flip) / width > lane / width ? lane : lane ^ flip);
}

inline unsigned __match_any_sync(unsigned members, unsigned key) {
  return oracle::fold(members, key, 0u, [&](unsigned mask, int lane, unsigned other) {
    return mask | unsigned(other == key) << lane;
  });
}
inline unsigned __ballot_sync(unsigned members, int vote) {
  return oracle::fold<unsigned>(
      members, vote != 0, 0, [](unsigned mask, int lane, unsigned x) { return mask | x << lane; });
}
inline int __any_sync(unsigned members, int vote) { return __ballot_sync(members, vote) != 0; }
inline int __all_sync(unsigned members, int vote) { return __ballot_sync(members, !vote) == 0; }
inline unsigned __reduce_add_sync(unsigned members, unsigned value) {
  return oracle::fold(members, value, 0u, [](unsigned a, int, unsigned b) { return a + b; });
}
inline unsigned __reduce_xor_sync(unsigned members, unsigned value) {
  return oracle::fold(members, value, 0u, [](unsigned a, int, unsigned b) { return a ^ b; });
}
template <class T>
T __reduce_min_sync(unsigned members, T value) {
  return oracle::fold(members, value, value, [](T a, int, T b) { return min(a, b); });
}
template <class T>
T __reduce_max_sync(unsigned members, T value) {
  return oracle::fold(members, value, value, [](T a, int, T b) { return max(a, b); });
}
