// Waits that look like lock-free retries, or like the probes of a hash table.
#include "../../../conformance/check.h"

constexpr int threads = 64;

__device__ int takeIfAny(int *permits) {
  int seen = *(volatile int *)permits, expected;
  do {
    expected = seen;
    seen = atomicCAS(permits, expected, max(expected - 1, 0));
  } while (seen != expected);
  return seen;
}

__global__ void semaphore(int *permits, int *done) {
  int seen = *permits, expected;
  do {
    expected = seen;
    seen = atomicCAS(permits, expected, max(expected - 1, 0));
  } while (seen != expected || expected == 0);
  atomicAdd(done, 1);
  atomicAdd(permits, 1);
}

__global__ void nestedSemaphore(int *permits, int *done) {
  while (takeIfAny(permits) == 0) {
  }
  atomicAdd(done, 1);
  atomicAdd(permits, 1);
}

__global__ void lockBit(int *word, int *done) {
  int seen;
  do
    seen = *(volatile int *)word;
  while (atomicCAS(word, seen, seen | 1) != seen || (seen & 1));
  atomicAdd(done, 1);
  atomicAnd(word, ~1);
}

__global__ void boundedCount(int *holders, int *done) {
  int expected = 0;
  for (int seen; (seen = atomicCAS(holders, expected, expected + 1)) != expected;)
    expected = seen < 4 ? seen : 0;
  atomicAdd(done, 1);
  atomicSub(holders, 1);
}

__global__ void ring(int *flags, int *done) {
  volatile int *shared = flags;
  if (threadIdx.x < 32)
    for (int slot = 0; !shared[slot];)
      slot = (slot + 1) % 8;
  else
    shared[5] = 1;
  __syncthreads();
  shared[5] = 0;
  atomicAdd(done, 1);
}

enum class Release { Exchange, Swap, Subtract };

template <Release release>
__global__ void pool(int *locks, int *done) {
  int slot = threadIdx.x % 8;
  while (atomicCAS(&locks[slot], 0, 1) != 0)
    slot = (slot + 1) % 8;
  atomicAdd(done, 1);
  if (release == Release::Exchange)
    atomicExch(&locks[slot], 0);
  else if (release == Release::Swap)
    atomicCAS(&locks[slot], 1, 0);
  else
    atomicSub(&locks[slot], 1);
}

void check(const char *name, void (*kernel)(int *, int *), const std::vector<int> &initial) {
  DeviceArray<int> state(initial), done(std::vector<int>{0});
  kernel<<<1, threads>>>(state.get(), done.get());
  expectEqual(name, done.read(), {threads});
  expectEqual(name, state.read(), initial);
}

int main() {
  check("semaphore", semaphore, {4});
  check("nested semaphore", nestedSemaphore, {4});
  check("lock bit", lockBit, {4});
  check("bounded count", boundedCount, {0});
  check("ring", ring, std::vector<int>(8, 0));
  for (auto kernel : {pool<Release::Exchange>, pool<Release::Swap>, pool<Release::Subtract>})
    check("pool", kernel, std::vector<int>(8, 0));
  return pass();
}
