// Locks and flags between the threads of one block, in the places where lockstep would hang.
#include "../../../conformance/check.h"

constexpr int threads = 96;

// A lock inside a loop, between barriers, that some threads never take.
__global__ void lockInLoop(int *out) {
  __shared__ int lock;
  __shared__ volatile int total;
  for (int round = 0; round < 2; ++round) {
    if (threadIdx.x == 0)
      lock = total = 0;
    __syncthreads();
    for (int i = 0; i < threadIdx.x % 3; ++i) {
      for (bool done = false; !done;)
        if (atomicExch(&lock, 1) == 0) {
          total = total + round + 1;
          __threadfence_block();
          atomicExch(&lock, 0);
          done = true;
        }
    }
    __syncthreads();
    out[threadIdx.x] += total;
    __syncthreads();
  }
}

// Each thread waits for the next higher one, which is on the other side of a branch for the last.
__global__ void chain(volatile int *values) {
  int t = threadIdx.x;
  if (t + 1 < threads) {
    while (values[t + 1] == 0) {
    }
    values[t] = values[t + 1] + 1;
  } else {
    values[t] = 1;
  }
}

// One lane takes the lock for its warp, and the whole warp then works together.
__global__ void lockPerWarp(int *lock, volatile int *sums) {
  int lane = threadIdx.x % 32;
  if (lane == 0)
    while (atomicCAS(lock, 0, 1) != 0) {
    }
  __syncwarp();
  int value = sums[lane] + threadIdx.x;
  if (lane < 16)
    value += __shfl_xor_sync(0xffff, 1, 1);
  sums[lane] = __shfl_xor_sync(0xffffffff, value, 1) + __popc(__ballot_sync(0xffffffff, true));
  __threadfence();
  __syncwarp();
  if (lane == 0)
    atomicExch(lock, 0);
}

int main() {
  DeviceArray<int> totals(threads), values(threads), lock(1), sums(32);
  lockInLoop<<<1, threads>>>(totals.get());
  expectEqual("totals", totals.read(), std::vector<int>(threads, 3 * threads));

  chain<<<1, threads>>>(values.get());
  std::vector<int> want;
  for (int t = 0; t < threads; ++t)
    want.push_back(threads - t);
  expectEqual("values", values.read(), want);

  lockPerWarp<<<1, threads>>>(lock.get(), sums.get());
  want.clear();
  for (int lane = 0; lane < 32; ++lane)
    want.push_back(2 * (lane ^ 1) + lane + 32 + 64 + 3 * 32 + (lane < 16 ? 3 : 0));
  expectEqual("sums", sums.read(), want);
  return pass();
}
