// Exchanges get places to resume at only where threads may be apart and must meet.
// RUN: weft compile %s --block 64 --no-alias --emit llvm \
// RUN:   | FileCheck %s --implicit-check-not='{{^}}turn:' --implicit-check-not=_among

__device__ int ladder(int v, int n) {
  for (int i = 1; i < n; ++i)
    v += __shfl_xor_sync(~0u, v, i);
  return v;
}

// CHECK-LABEL: define {{.*}} @sides_within_a_warp_meet(
// CHECK: {{^}}turn:
extern "C" __global__ void sides_within_a_warp_meet(int *p, int n) {
  p[threadIdx.x] = threadIdx.x < 16 ? ladder(p[0], n) : 3 * ladder(p[1], n + 1);
}

// CHECK-LABEL: define {{.*}} @sides_of_whole_warps_stay(
extern "C" __global__ void sides_of_whole_warps_stay(int *p, int n) {
  int t = blockIdx.x * blockDim.x + threadIdx.x;
  p[t] = threadIdx.x < 32 && p[unsigned(t) / 32] ? ladder(t, n) : 3 * ladder(p[1], n + 1);
}

// CHECK-LABEL: define {{.*}} @skipping_lanes_meet_later(
// CHECK: {{^}}turn:
extern "C" __global__ void skipping_lanes_meet_later(int *p, int n) {
  int v = p[threadIdx.x];
  if (v > 0)
    v = ladder(v, n);
  p[threadIdx.x] = ladder(v, n + 1);
}

// CHECK-LABEL: define {{.*}} @skipping_warps_stay(
extern "C" __global__ void skipping_warps_stay(int *p, int n) {
  int v = p[threadIdx.x];
  if (p[threadIdx.x / 96 + (int(n * 32 + threadIdx.x) >> 5)])
    v = ladder(v, n);
  p[threadIdx.x] = ladder(v, n + 1);
}

// CHECK-LABEL: define {{.*}} @other_members_and_barriers_stay(
extern "C" __global__ void other_members_and_barriers_stay(int *p, int n) {
  int v = p[threadIdx.x];
  if (threadIdx.x < 16)
    v = __shfl_xor_sync(0xffff, v, 1);
  v = ladder(v, n);
  if (v > 0)
    v = ladder(v, n);
  __syncthreads();
  p[threadIdx.x] = ladder(v, n + 1);
}

// CHECK-LABEL: define {{.*}} @active_lanes_stay(
extern "C" __global__ void active_lanes_stay(int *p) {
  int v = p[threadIdx.x];
  if (v > 0)
    p[0] = __ballot_sync(__activemask(), v > 5);
  else
    p[1] = __shfl_sync(__activemask(), v, 0);
}

// CHECK-LABEL: define {{.*}} @corresponding_barriers_stay(
extern "C" __global__ void corresponding_barriers_stay(int *p, int *q) {
  if (threadIdx.x < 32) {
    p[threadIdx.x] = 1;
    __syncthreads();
    atomicAdd(q, 1);
  } else {
    __syncthreads();
    q[threadIdx.x] = p[threadIdx.x - 32];
  }
}

// CHECK-LABEL: define {{.*}} @store_that_the_loop_never_reads_stays(
extern "C" __global__ void store_that_the_loop_never_reads_stays(const int *in, int *out, int n) {
  int sum = 0;
  for (int i = threadIdx.x; i < n; i += 64) {
    sum += in[i];
    __syncthreads();
  }
  out[threadIdx.x] = sum;
}
