// Only a loop that waits for another thread gets a place to resume at.
// RUN: weft compile %s --emit llvm | FileCheck %s --implicit-check-not='place{{.*}} = phi'

// CHECK-LABEL: define {{.*}} @spin_lock_yields(
// CHECK: %place{{.*}} = phi
// CHECK: cmpxchg
// CHECK: atomicrmw xchg
// CHECK: %place{{.*}} = phi
extern "C" __global__ void spin_lock_yields(int *lock) {
  while (atomicCAS(lock, 0, 1) != 0) {
  }
  atomicExch(lock, 0);
}

// CHECK-LABEL: define {{.*}} @lock_free_retry_stays(
extern "C" __global__ void lock_free_retry_stays(int *cell) {
  int seen = *cell, expected;
  do {
    expected = seen;
    seen = atomicCAS(cell, expected, expected * 3);
  } while (seen != expected);
}

// CHECK-LABEL: define {{.*}} @heap_allocation_stays(
extern "C" __global__ void heap_allocation_stays(void **block) {
  free(*block);
  *block = malloc(32);
}

// CHECK-LABEL: define {{.*}} @ticket_draw_stays(
extern "C" __global__ void ticket_draw_stays(int *next, int *out, int n) {
  for (int i; (i = atomicAdd(next, 1)) < n;)
    out[i] = i;
}

// CHECK-LABEL: define {{.*}} @hash_probe_stays(
extern "C" __global__ void hash_probe_stays(int *table, int key, unsigned size) {
  for (unsigned slot = key % size; atomicCAS(&table[slot], 0, key) != 0;)
    slot = (slot + 1) % size;
}

// CHECK-LABEL: define {{.*}} @plain_load_after_fence_yields(
// CHECK: %place{{.*}} = phi
// CHECK: fence
// CHECK: %place{{.*}} = phi
extern "C" __global__ void plain_load_after_fence_yields(int *flag) {
  while (*flag == 0)
    __threadfence();
}

// CHECK-LABEL: define {{.*}} @wait_of_a_whole_block_gets_barriers(
// CHECK: barrier
// CHECK: load volatile
// CHECK: barrier
extern "C" __global__ void wait_of_a_whole_block_gets_barriers(int *out) {
  __shared__ volatile int ready;
  if (threadIdx.x == 40)
    ready = 1;
  while (ready != 1) {
  }
  out[threadIdx.x] = 1;
}

// CHECK-LABEL: define {{.*}} @adding_nothing_yields(
// CHECK-COUNT-2: %place{{.*}} = phi
extern "C" __global__ void adding_nothing_yields(int *counts, int n) {
  while (atomicAdd(counts + threadIdx.x, 0) < n) {
  }
}

// CHECK-LABEL: define {{.*}} @counting_lock_yields(
// CHECK-COUNT-2: %place{{.*}} = phi
extern "C" __global__ void counting_lock_yields(int *lock) {
  while (atomicAdd(lock, 1) != 0) {
  }
  atomicExch(lock, 0);
}

// CHECK-LABEL: define {{.*}} @steps_that_may_be_zero_yield(
// CHECK-COUNT-2: %place{{.*}} = phi
extern "C" __global__ void steps_that_may_be_zero_yield(volatile int *ready) {
  for (int i = threadIdx.x; i >= 0;)
    i -= ready[i];
}

// CHECK-LABEL: define {{.*}} @reading_for_the_warp_yields(
// CHECK-COUNT-2: %place{{.*}} = phi
extern "C" __global__ void reading_for_the_warp_yields(volatile int *flags) {
  __shared__ int seen[32];
  int warp = threadIdx.x / 32;
  do {
    __syncwarp();
    if (threadIdx.x % 32 == 0)
      seen[warp] = flags[warp];
    __syncwarp();
  } while (!seen[warp]);
}
