// RUN: weft compile %s --emit llvm | FileCheck %s

// CHECK-LABEL: define {{.*}} @float4_moves_as_floats(
// CHECK: load float, {{.*}} align 16
// CHECK: load float, {{.*}} align 4
// CHECK: load float, {{.*}} align 8
// CHECK: load float, {{.*}} align 4
// CHECK: store float {{.*}} align 16
extern "C" __global__ void float4_moves_as_floats(const float *in, float *out) {
  reinterpret_cast<float4 *>(out)[threadIdx.x] = reinterpret_cast<const float4 *>(in)[threadIdx.x];
}

// CHECK-LABEL: define {{.*}} @copy_takes_the_type_of_the_array(
// CHECK-COUNT-2: load double
// CHECK-COUNT-2: store double
extern "C" __global__ void copy_takes_the_type_of_the_array(const int4 *in) {
  __shared__ __align__(16) double tile[64];
  reinterpret_cast<int4 *>(tile)[threadIdx.x] = in[threadIdx.x];
}

struct __attribute__((packed, aligned(2))) Packed {
  short tag;
  float value;
};

// CHECK-LABEL: define {{.*}} @misaligned_field_is_read_in_pieces(
// CHECK-COUNT-2: load i16, {{.*}} align 2
// CHECK: bitcast i32 {{.*}} to float
extern "C" __global__ void misaligned_field_is_read_in_pieces(const Packed *in, float *out) {
  *out = in[threadIdx.x].value + 1;
}

// CHECK-LABEL: define {{.*}} @each_branch_keeps_its_load(
// CHECK-NOT: phi ptr
// CHECK: phi float
extern "C" __global__ void each_branch_keeps_its_load(const float *in, float *out) {
  __shared__ float tile[32];
  int t = threadIdx.x;
  out[t] = t < 32 ? tile[t] : in[t];
}

// CHECK-LABEL: define {{.*}} @wrapping_increment_is_a_swap_loop(
// CHECK-NOT: uinc_wrap
// CHECK: cmpxchg ptr %counter, i32
extern "C" __global__ void wrapping_increment_is_a_swap_loop(unsigned *counter) {
  atomicInc(counter, 9);
}
