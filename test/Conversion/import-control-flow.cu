// RUN: weft compile %s --emit simt --block 64 | FileCheck %s

extern "C" {

// CHECK-LABEL: @nesting_comes_back(
// CHECK: scf.if
// CHECK: simt.store %arg0
// CHECK: scf.if
// CHECK: simt.atomic
// CHECK-NEXT: }
// CHECK-NEXT: } else {
// CHECK-NEXT: simt.fence
// CHECK-NEXT: }
// CHECK-NEXT: simt.barrier
__global__ void nesting_comes_back(int *out, int *count, int a, int b) {
  if (threadIdx.x < a) {
    out[threadIdx.x] = 1;
    if (threadIdx.x < b)
      atomicAdd(count, 1);
  } else {
    __threadfence();
  }
  __syncthreads();
}

// Threads meet again at a join, so its barrier must not be copied into the paths that lead there.
// CHECK-LABEL: @join_is_emitted_once(
// CHECK: simt.barrier
// CHECK-NOT: simt.barrier
__global__ void join_is_emitted_once(const int *a, const int *b, int *out) {
  if (a[threadIdx.x] || b[threadIdx.x]) {
    __syncthreads();
    out[threadIdx.x] = 1;
  }
}

// CHECK-LABEL: @continue_leaves_a_loop_counted(
// CHECK: scf.for
// CHECK: scf.if
// CHECK: simt.store
__global__ void continue_leaves_a_loop_counted(int *data, int n) {
  for (int i = 0; i < n; ++i) {
    if (data[i] < 0)
      continue;
    data[i] = i;
  }
}

// CHECK-LABEL: @exit_block_runs_after_the_loop(
// CHECK: scf.while
// CHECK-NOT: simt.atomic
// CHECK: } do {
// CHECK-NOT: simt.atomic
// CHECK: {{^    }}scf.if
// CHECK-NEXT: simt.atomic
__global__ void exit_block_runs_after_the_loop(const int *keys, int *found, int n) {
  for (int i = 0; i < n; ++i)
    if (keys[i] == threadIdx.x) {
      atomicAdd(found, i);
      return;
    }
}
}
