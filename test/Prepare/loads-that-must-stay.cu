// RUN: weft compile %s --emit llvm | FileCheck %s

__constant__ int scale = 3;
static __device__ const int fixed[] = {5, 7};

// CHECK-LABEL: define {{.*}} @host_may_overwrite_a_constant(
// CHECK: %[[SCALE:.*]] = load i32
// CHECK: mul nsw i32 %[[SCALE]], 7
extern "C" __global__ void host_may_overwrite_a_constant(int *out) { *out = scale * fixed[1]; }

// CHECK-LABEL: define {{.*}} @barrier_changes_restricted_memory(ptr noalias %values
// CHECK: barrier
// CHECK-NEXT: load i32
extern "C" __global__ void barrier_changes_restricted_memory(int *__restrict__ values, int *out) {
  if (threadIdx.x == 0)
    *values = 1;
  *out = *values;
  __syncthreads();
  *out += *values;
}

// CHECK-LABEL: define {{.*}} @dynamic_shared_arrays_overlap(
// CHECK: store i32 2, ptr %out
extern "C" __global__ void dynamic_shared_arrays_overlap(int *out) {
  extern __shared__ int first[];
  extern __shared__ unsigned second[];
  first[0] = 1;
  second[0] = 2;
  *out = first[0];
}
