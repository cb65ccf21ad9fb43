// Functions that stay calls: every way to pass a value, what lives across a call, and recursion in
// which the lanes of a warp are at different depths.
#include "../prepare/same_as_host.h"

#define CALLED __host__ __device__ __noinline__

struct Small {
  bool flag;
  char letter;
  float weight;
};
struct Large {
  uint64_t words[11];
};

CALLED Small flip(Small small, bool extra, short step) {
  return {small.flag != extra, char(small.letter + step), small.weight * 2};
}
CALLED Large rotate(Large large, unsigned by) {
  Large result;
  for (unsigned i = 0; i < 11; ++i)
    result.words[i] = large.words[(i + by) % 11]++;
  return result;
}
CALLED uint64_t many(uint64_t a, uint64_t b, int c, double d, uint64_t e, uint64_t f, char g,
                     uint64_t h, uint64_t i, Small j, const uint64_t *k) {
  return mix(mix(mix(a, b), mix(c, uint64_t(d))), mix(mix(e, f), mix(g + h, i + j.letter + *k)));
}
CALLED unsigned ordered(unsigned a, unsigned b, unsigned c) { return a * 3 + b * 5 + c * 7; }
CALLED unsigned permuted(unsigned a, unsigned b, unsigned c) { return ordered(b, c, a); }
CALLED short countDown(unsigned n) {
  short sum = 0;
  for (; n % 8; --n)
    sum ^= short(n);
  return sum;
}
CALLED unsigned __int128 widened(unsigned __int128 x) { return x * x + 1; }

struct Passing {
  BOTH uint64_t operator()(uint64_t a, uint64_t b) const {
    bool isOdd = a % 2, isLess = a < b;
    Small small = flip({isOdd, char(b), float(a % 100)}, isLess, short(a));
    Large large;
    for (int i = 0; i < 11; ++i)
      large.words[i] = a * i + b;
    uint64_t hash = rotate(large, a % 11).words[b % 11] + large.words[a % 11];
    if (b % 3 == 0)
      hash = many(a, b, int(a), b % 999, hash, ~a, small.letter, 5, a ^ b, small, &large.words[3]);
    hash = mix(hash, permuted(a, b, hash) + countDown(a));
    hash = mix(hash, widened((unsigned __int128)a << 40 | b) >> 60);
    return mix(hash, (isOdd ? 1 : 2) + (isLess ? 4 : 8) + small.flag * 16 + int(small.weight));
  }
};

struct Trees {
  BOTH static uint64_t walk(uint64_t seed, int depth, unsigned &visits) {
    ++visits;
    bool isHeavy = seed % 5 < 2;
    uint64_t children[3] = {}, hash = seed;
    for (unsigned i = 0; depth > 0 && i < seed % 4; ++i) {
      if (mix(seed, i) % 7 == 0)
        continue;
      children[i] = walk(mix(seed, i) >> 8, depth - 1, visits);
      if (children[i] % 11 == 0)
        break;
    }
    return mix(hash + permuted(depth, 1, 2), children[isHeavy ? 0 : seed % 3]);
  }
  BOTH static unsigned depthOf(unsigned n) { return n == 0 ? 1 : (depthOf(n - 1) * 3) ^ n; }
  BOTH uint64_t operator()(uint64_t a, uint64_t b) const {
    unsigned visits = 0;
    uint64_t hash = walk(a, b % 7, visits);
    return mix(mix(hash, visits), depthOf(b % 120));
  }
};

__device__ __noinline__ void bump(int *cell, int by) {
  for (int i = 0; i < by % 3; ++i)
    *cell += by;
}
__device__ __noinline__ int readShared(const int *cell) { return *cell; }

// One parameter reaches all three spaces, and the warp is whole again after the call.
__global__ void eachSpace(int *out) {
  __shared__ int shared[32];
  int lane = threadIdx.x, local = 0;
  shared[lane] = 0;
  bump(lane % 4 == 0 ? &local : lane % 4 == 1 ? &shared[lane] : &out[lane], lane);
  __syncwarp();
  out[lane] = __shfl_xor_sync(~0u, out[lane] + local + readShared(&shared[lane]), 1);
}

__device__ __noinline__ bool tryLock(int *lock) { return atomicCAS(lock, 0, 1) == 0; }

__global__ void lockThroughCall(int *lock, volatile int *total) {
  while (!tryLock(lock)) {
  }
  *total = *total + threadIdx.x;
  __threadfence();
  atomicExch(lock, 0);
}

int main() {
  CUDA(cudaDeviceSetLimit(cudaLimitStackSize, 8192));
  expectSameAsHost<Passing>("passing");
  expectSameAsHost<Trees>("trees");

  DeviceArray<int> out(32), lock(1), total(1);
  eachSpace<<<1, 32>>>(out.get());
  std::vector<int> want;
  for (int lane = 0; lane < 32; ++lane)
    want.push_back((lane ^ 1) % 3 * (lane ^ 1));
  expectEqual("each space", out.read(), want);

  lockThroughCall<<<1, 64>>>(lock.get(), total.get());
  expectEqual("total", total.read(), {63 * 32});
  return pass();
}
