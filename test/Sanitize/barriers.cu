// RUN: weftcc --sanitize %s -o %t
// RUN: %t 64 2>&1 | FileCheck %s --check-prefix=FINE --implicit-check-not=error:
// RUN: not %t 20 2>&1 | FileCheck %s --implicit-check-not=error:

// Threads that have returned are not waited for.
__global__ void leaves(int *out, int count) {
  if (threadIdx.x >= count)
    return;
  __syncthreads();
  out[threadIdx.x] = 1;
}

__global__ void skips(int *out, int count) {
  // CHECK: barriers.cu:[[@LINE+3]]:5: error: divergent barrier: {{.*}}, by thread (0,0,0) of block (0,0,0)
  // CHECK: note: thread (20,0,0) has passed it by
  if (threadIdx.x < count)
    __syncthreads();
  out[threadIdx.x] = 1;
}

__global__ void splits(int *out, int count) {
  // CHECK: barriers.cu:[[@LINE+3]]:5: error: divergent barrier
  // CHECK: barriers.cu:[[@LINE+4]]:5: note: thread (20,0,0) is waiting here instead
  if (threadIdx.x < count)
    __syncthreads();
  else
    __syncthreads();
}

__global__ void shuffles(int *out, int count) {
  // CHECK: barriers.cu:[[@LINE+3]]:{{.*}} error: divergent warp operation
  // CHECK: barriers.cu:[[@LINE+3]]:3: note: thread (20,0,0) is waiting here instead
  if (threadIdx.x < count)
    out[threadIdx.x] = __shfl_sync(~0u, threadIdx.x, 7);
  __syncthreads();
}

#include <cooperative_groups.h>

// A tile's barrier is for its own threads alone.
__global__ void tiles() {
  auto tile = cooperative_groups::tiled_partition<64>(cooperative_groups::this_thread_block());
  if (tile.meta_group_rank() == 0)
    tile.sync();
  __syncthreads();
}

// FINE: done 7 39
int main(int, char **argv) {
  int *out = nullptr;
  cudaMallocManaged(&out, 64 * sizeof(int));
  for (auto kernel : {leaves, skips, splits, shuffles})
    kernel<<<1, 64>>>(out, atoi(argv[1]));
  tiles<<<1, 128>>>();
  cudaDeviceSynchronize();
  printf("done %d %d\n", out[0], out[63]);
}
