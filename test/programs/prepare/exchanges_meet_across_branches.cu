// Votes, shuffles and barriers that threads reach by different paths, where lockstep alone would
// let them miss each other.
#include "../../../conformance/check.h"

constexpr int threads = 64;
constexpr unsigned all = ~0u;

__global__ void votes(int *out) {
  int t = threadIdx.x;
  if (t % 2)
    out[t] = __popc(__ballot_sync(all, t % 4 == 1)) + __popc(__activemask() & 0x55555555);
  else
    out[threads - 2 - t] = 100 + __popc(__ballot_sync(all, true));
}

// The sides have loops of their own.
__global__ void shufflesInLoops(int *out, int trips, int sameTrips) {
  int t = threadIdx.x, v = t;
  if (t % 2) {
    for (int i = 0; i < trips; ++i)
      v += __shfl_xor_sync(all, v, 1);
  } else {
    for (int i = 0; i < sameTrips; ++i)
      v = 2 * __shfl_xor_sync(all, v, 1);
  }
  out[t] = v;
}

// Pairing these in order would join a shuffle of half the warp with one of all of it.
__global__ void differentMasks(int *out) {
  int t = threadIdx.x, v = t;
  if (t % 32 < 16) {
    v = __shfl_xor_sync(all, v + 100, 16);
    v = __shfl_xor_sync(0xffff, v, 2);
  } else {
    v = __shfl_xor_sync(0xffff0000, v, 1);
    v = __shfl_xor_sync(all, v * 3, 16);
  }
  out[t] = v;
}

__global__ void oppositeBranches(int *out, int *log) {
  int t = threadIdx.x, v = 0;
  if (t % 32 < 8)
    v = __shfl_sync(all, t * 2, 31);
  atomicAdd(log, 1);
  if (t % 32 >= 8)
    v = __shfl_sync(all, t * 5, 1);
  out[t] = v;
}

// One warp produces and the other consumes, each in its own loop.
__global__ void barriersInLoops(int *out, int rounds) {
  __shared__ int cells[32];
  int t = threadIdx.x;
  if (t >= 32) {
    for (int round = 0; round < rounds; ++round) {
      cells[t - 32] = t * round;
      __syncthreads();
      __syncthreads();
    }
    out[t] = __syncthreads_count(t < 35);
  } else {
    int sum = 0;
    for (int round = 0; round < rounds; ++round) {
      __syncthreads();
      sum += cells[31 - t];
      __syncthreads();
    }
    out[t] = sum + __syncthreads_count(t < 4);
  }
}

// On trip `i`, thread `i` publishes its sum and leaves.
template <bool wholeBlock>
__global__ void storeBeforeReturn(int *out, int trips) {
  __shared__ int cells[threads];
  int t = threadIdx.x, base = wholeBlock ? 0 : t / 32 * 32, sum = 1;
  cells[t] = -1;
  for (int i = base; i < base + trips; ++i) {
    if (i == t) {
      cells[i] = out[t] = sum;
      return;
    }
    wholeBlock ? __syncthreads() : __syncwarp();
    sum += cells[i] % 7;
  }
  out[t] = sum;
}

__global__ void shuffleBeforeBreak(int *out, int trips) {
  int t = threadIdx.x, v = 0;
  for (int i = 0; i < trips; ++i) {
    if (i == t % 32) {
      __shfl_sync(all << i, t * 10, i);
      break;
    }
    v += __shfl_sync(all << i, -1, i);
  }
  out[t] = v;
}

// The lanes that skip the first exchange meet it at the second.
__global__ void skippedExchange(int *out) {
  __shared__ int cells[threads];
  int t = threadIdx.x, v = 0;
  if (t % 32 < 8) {
    __syncwarp();
    v = cells[t + 8];
  }
  cells[t] = 3 * t;
  __syncwarp();
  out[t] = v;
}

__global__ void skippedVote(int *out) {
  int t = threadIdx.x, first = 0;
  if (t % 32 < 8)
    first = __popc(__ballot_sync(all, true));
  out[t] = 100 * first + __popc(__ballot_sync(all, t % 2));
}

// Each pair of lanes takes the lock in turn, and exchanges values while others of its warp spin.
__global__ void shuffleUnderLock(int *lock, volatile int *total) {
  int t = threadIdx.x;
  unsigned pair = 3u << (t & 30);
  if (t % 2 == 0)
    while (atomicCAS(lock, 0, 1) != 0) {
    }
  __syncwarp(pair);
  int sum = t + __shfl_xor_sync(pair, t, 1) + __popc(__ballot_sync(pair, true));
  if (t % 2 == 0 && __activemask() != 0) {
    *total = *total + sum;
    __threadfence();
    atomicExch(lock, 0);
  }
}

template <class Want>
void expectEach(const char *what, const DeviceArray<int> &got, Want want) {
  std::vector<int> wanted;
  for (int t = 0; t < threads; ++t)
    wanted.push_back(want(t));
  expectEqual(what, got.read(), wanted);
}

int sumAfter(int trips) { return trips == 0 ? 1 : sumAfter(trips - 1) + sumAfter(trips - 1) % 7; }

int main() {
  DeviceArray<int> out(threads), log(1), lock(1), total(1);
  votes<<<1, threads>>>(out.get());
  expectEach("votes", out, [](int t) { return t % 2 ? 24 : 124; });

  shufflesInLoops<<<1, threads>>>(out.get(), 13, 13);
  expectEach("shufflesInLoops", out, [](int t) {
    int even = t & ~1, odd = t | 1;
    for (int i = 0; i < 13; ++i) {
      int before = odd;
      odd += even;
      even = 2 * before;
    }
    return t % 2 ? odd : even;
  });

  differentMasks<<<1, threads>>>(out.get());
  expectEach("differentMasks", out, [](int t) { return t % 32 < 16 ? (t ^ 19) * 3 : t + 84; });

  oppositeBranches<<<1, threads>>>(out.get(), log.get());
  expectEach("oppositeBranches", out,
             [](int t) { return t % 32 < 8 ? (t | 31) * 5 : ((t & 32) + 1) * 2; });

  skippedExchange<<<1, threads>>>(out.get());
  expectEach("skippedExchange", out, [](int t) { return t % 32 < 8 ? 3 * (t + 8) : 0; });
  skippedVote<<<1, threads>>>(out.get());
  expectEach("skippedVote", out, [](int t) { return t % 32 < 8 ? 2004 : 20; });

  barriersInLoops<<<1, threads>>>(out.get(), 11);
  expectEach("barriersInLoops", out, [](int t) { return t >= 32 ? 7 : (63 - t) * 55 + 7; });

  storeBeforeReturn<true><<<1, threads>>>(out.get(), 12);
  expectEach("storeBeforeReturn in a block", out, [](int t) { return sumAfter(std::min(t, 12)); });
  storeBeforeReturn<false><<<1, threads>>>(out.get(), 12);
  expectEach("storeBeforeReturn in a warp", out,
             [](int t) { return sumAfter(std::min(t % 32, 12)); });

  shuffleBeforeBreak<<<1, threads>>>(out.get(), 32);
  expectEach("shuffleBeforeBreak", out,
             [](int t) { return 10 * (t % 32) * (2 * (t & 32) + t % 32 - 1) / 2; });

  shuffleUnderLock<<<1, threads>>>(lock.get(), total.get());
  expectEqual("shuffleUnderLock", total.read(), {threads * (threads - 1) / 2 + threads});
  return pass();
}
