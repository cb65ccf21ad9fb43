// RUN: weft compile %s --block 64 | FileCheck %s

extern "C" {

// CHECK-LABEL: @uniform_terms_advance_the_scalar_base(
// CHECK: %[[LANES:.+]] = tt.make_range
// CHECK: %[[ROW:.+]] = tt.addptr %arg0, %{{.+}} : !tt.ptr<f32>, i
// CHECK: %[[ROWS:.+]] = tt.splat %[[ROW]]
// CHECK: %[[POINTERS:.+]] = tt.addptr %[[ROWS]], %[[LANES]]
// CHECK: tt.store %[[POINTERS]], %{{[a-z0-9_]+}} :
__global__ void uniform_terms_advance_the_scalar_base(float *out, long row) {
  out[row + threadIdx.x] = 1;
}

// CHECK-LABEL: @bounds_check_is_a_mask(
// CHECK: %[[MASK:.+]] = arith.cmpi
// CHECK-NOT: scf.if
// CHECK: %[[VALUE:.+]] = tt.load %{{.+}}, %[[MASK]], %cst
// CHECK: tt.store %{{.+}}, %[[VALUE]], %[[MASK]]
__global__ void bounds_check_is_a_mask(const float *in, float *out, int n) {
  if (threadIdx.x < n)
    out[threadIdx.x] = in[threadIdx.x];
}

// CHECK-LABEL: @uniform_load_stays_scalar(
// CHECK: tt.load %arg0 : !tt.ptr<f32>
__global__ void uniform_load_stays_scalar(const float *in, float *out) { out[threadIdx.x] = *in; }

// CHECK-LABEL: @float4_has_a_trailing_axis(
// CHECK: tt.addptr {{.+}} tt.divisibility = dense<[4, 16]>
// CHECK: tt.load {{.+}} : tensor<{{[0-9]+}}x4x!tt.ptr<f32>>
// CHECK-NOT: tt.load
__global__ void float4_has_a_trailing_axis(const float4 *in, float *out) {
  float4 v = in[threadIdx.x];
  out[threadIdx.x] = v.x + v.y + v.z + v.w;
}

// CHECK-LABEL: @unknown_origin_is_an_integer(
// CHECK: %[[POINTERS:.+]] = tt.int_to_ptr
// CHECK: tt.store %[[POINTERS]]
__global__ void unknown_origin_is_an_integer(float **rows) { *rows[threadIdx.x] = 1; }

// CHECK-LABEL: @chased_pointer_is_not_its_own_address(
// CHECK: %[[ADDRESS:.+]] = arith.andi %arg{{[0-9]+}}, %c9223372036854775807_i64
// CHECK: tt.int_to_ptr %[[ADDRESS]]
__global__ void chased_pointer_is_not_its_own_address(void **node, int *length) {
  for (; node; node = (void **)*node)
    ++*length;
}

// CHECK-LABEL: @inactive_lanes_swap_the_sink(
// CHECK-SAME: loc("sink"
// CHECK: %[[POINTERS:.+]] = arith.select {{.+}}!tt.ptr<i32>
// CHECK: tt.atomic_cas relaxed, gpu, %[[POINTERS]],
__global__ void inactive_lanes_swap_the_sink(int *slots, int n) {
  if (threadIdx.x < n)
    atomicCAS(&slots[threadIdx.x], 0, 1);
}

// CHECK-LABEL: @unmasked_swap_needs_no_sink(
// CHECK-NOT: loc("sink"
// CHECK: tt.atomic_cas
__global__ void unmasked_swap_needs_no_sink(int *slots) { atomicCAS(&slots[threadIdx.x], 0, 1); }

// CHECK-LABEL: @fence_is_an_ordered_atomic_between_barriers(
// CHECK: gpu.barrier
// CHECK-NEXT: tt.atomic_rmw exch, acq_rel, gpu,
// CHECK-NEXT: gpu.barrier
__global__ void fence_is_an_ordered_atomic_between_barriers(int *out) {
  out[threadIdx.x] = 1;
  __threadfence();
}
}
