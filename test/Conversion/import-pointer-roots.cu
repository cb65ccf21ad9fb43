// RUN: weft compile %s --emit simt --block 64 | FileCheck %s

__device__ int table[64];

extern "C" {

// CHECK-LABEL: @only_the_offset_goes_round_a_loop(
// CHECK: scf.while (%[[OFFSET:.+]] = %c0_i64)
// CHECK: simt.load %arg0[%[[OFFSET]]]
__global__ void only_the_offset_goes_round_a_loop(const int *list, int *out) {
  while (*list > 0)
    list += *list;
  *out = *list;
}

// CHECK-LABEL: @two_arguments_meet_at_the_generic_root(
// CHECK-DAG: %[[ANYWHERE:.+]] = simt.buffer generic 0
// CHECK-DAG: simt.address_of %arg0
// CHECK-DAG: simt.address_of %arg1
// CHECK: simt.store %[[ANYWHERE]]
__global__ void two_arguments_meet_at_the_generic_root(int *a, int *b, int which) {
  (which ? a : b)[threadIdx.x] = 1;
}

// CHECK-LABEL: @shared_arrays_have_their_own_roots(
// CHECK-DAG: simt.buffer shared 0 size 256
// CHECK-DAG: simt.buffer shared 256 size 256
__global__ void shared_arrays_have_their_own_roots(int *out) {
  __shared__ int a[64], b[64];
  a[threadIdx.x] = 1;
  b[threadIdx.x] = 2;
  __syncthreads();
  *out = a[3] + b[4];
}

// CHECK-LABEL: @two_shared_arrays_meet_at_all_of_shared_memory(
// CHECK: %[[ALL:.+]] = simt.buffer shared 0{{$}}
// CHECK: simt.store %[[ALL]]
__global__ void two_shared_arrays_meet_at_all_of_shared_memory(int *out, int which) {
  __shared__ int a[64], b[64];
  (which ? a : b)[threadIdx.x] = 1;
  __syncthreads();
  *out = a[3] + b[4];
}

// CHECK-LABEL: @loaded_pointer_is_generic(
// CHECK-DAG: %[[ANYWHERE:.+]] = simt.buffer generic 0
// CHECK-DAG: %[[ADDRESS:.+]] = simt.load %arg0{{.+}} : i64
// CHECK: simt.store %[[ANYWHERE]][%[[ADDRESS]]]
__global__ void loaded_pointer_is_generic(int **rows) { **rows = 1; }

// CHECK-LABEL: @variable_is_in_the_data_segment(
// CHECK: %[[TABLE:.+]] = simt.buffer data {{[0-9]+}} size 256
// CHECK: simt.store %[[TABLE]]
__global__ void variable_is_in_the_data_segment() { table[threadIdx.x] = 1; }
}
