// libcu++'s `cuda::barrier` and `cuda::memcpy_async`, and the PTX beneath them.
#include "../../../conformance/check.h"

#include <cooperative_groups.h>
#include <cuda/barrier>

namespace cg = cooperative_groups;
using Barrier = cuda::barrier<cuda::thread_scope_block>;

constexpr int threads = 96, rounds = 7;

// Each of the first kernels sums column `threads - 1 - t` of its input.

__global__ void copyThenWait(const int *in, int *out) {
  __shared__ Barrier barrier;
  __shared__ alignas(16) int row[threads];
  auto block = cg::this_thread_block();
  int t = threadIdx.x, sum = 0;
  if (t == 0)
    init(&barrier, threads);
  block.sync();
  for (int round = 0; round < rounds; ++round) {
    cuda::memcpy_async(block, row, in + round * threads, cuda::aligned_size_t<16>(sizeof row),
                       barrier);
    barrier.arrive_and_wait();
    sum += row[threads - 1 - t];
    barrier.wait(barrier.arrive());
  }
  out[t] = sum;
}

// The last thread only produces, on the other side of a branch, and announces its bytes first.
__global__ void bulkCopies(const int *in, int *out) {
  __shared__ unsigned long long barriers[2];
  __shared__ alignas(16) int row[threads];
  unsigned full = __cvta_generic_to_shared(barriers), empty = full + 8;
  auto wait = [](unsigned barrier, unsigned parity) {
    asm volatile(
        "{ .reg .pred over; again: mbarrier.try_wait.parity.shared::cta.b64 over, [%0], %1;"
        "@!over bra again; }" ::"r"(barrier),
        "r"(parity));
  };
  int t = threadIdx.x, sum = 0;
  if (t == 0)
    asm volatile("mbarrier.init.shared.b64 [%0], 1; mbarrier.init.shared.b64 [%1], %2;" ::"r"(full),
                 "r"(empty), "r"(threads));
  __syncthreads();
  if (t < threads) {
    for (int round = 0; round < rounds; ++round) {
      wait(full, round % 2);
      sum += row[threads - 1 - t];
      asm volatile("mbarrier.arrive.shared.b64 _, [%0];" ::"r"(empty) : "memory");
    }
    out[t] = sum;
  } else {
    for (int round = 0; round < rounds; ++round) {
      wait(empty, (round + 1) % 2);
      asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %3;"
                   "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes"
                   " [%1], [%2], %3, [%0];" ::"r"(full),
                   "r"(unsigned(__cvta_generic_to_shared(row))), "l"(in + round * threads),
                   "r"(unsigned(sizeof row))
                   : "memory");
    }
  }
}

// Thread `t` takes part in `t % 4` rounds, and adds up how many did in each.
__global__ void dropOut(int *out) {
  __shared__ Barrier barrier;
  __shared__ int present[4];
  int t = threadIdx.x;
  if (t == 0)
    init(&barrier, threads);
  if (t < 4)
    present[t] = 0;
  __syncthreads();
  out[t] = 0;
  for (int round = 0; round < t % 4; ++round) {
    atomicAdd(&present[round], 1);
    barrier.arrive_and_wait();
    out[t] += present[round];
  }
  barrier.arrive_and_drop();
}

__global__ void expectTooMany(int count) {
  __shared__ Barrier barrier;
  init(&barrier, count);
}

int main() {
  std::vector<int> values = randomInts(rounds * threads, 1000), want(threads);
  for (int i = 0; i < rounds * threads; ++i)
    want[threads - 1 - i % threads] += values[i];
  DeviceArray<int> in(values), waited(threads), bulk(threads), dropped(threads);
  copyThenWait<<<2, threads>>>(in.get(), waited.get());
  expectEqual("copyThenWait", waited.read(), want);
  bulkCopies<<<2, threads + 1>>>(in.get(), bulk.get());
  expectEqual("bulkCopies", bulk.read(), want);

  dropOut<<<1, threads>>>(dropped.get());
  for (int t = 0; t < threads; ++t)
    want[t] = threads / 4 * (t % 4) * (7 - t % 4) / 2;
  expectEqual("dropOut", dropped.read(), want);

  expectTooMany<<<1, 1>>>(4096);
  EXPECT(cudaDeviceSynchronize() != cudaSuccess);
  return pass();
}
