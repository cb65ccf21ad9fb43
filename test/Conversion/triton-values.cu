// RUN: weft compile %s --block 64 | FileCheck %s

extern "C" {

// CHECK-LABEL: @shuffle_gathers_within_warps(
// CHECK: tt.gather {{.+}} {axis = 1 : i32} : (tensor<{{[0-9]+}}x32xi32>,
__global__ void shuffle_gathers_within_warps(float *data) {
  data[threadIdx.x] = __shfl_xor_sync(~0u, data[threadIdx.x], 1);
}

// CHECK-LABEL: @ballot_reduces_within_warps(
// CHECK: "tt.reduce"({{.+}}) <{axis = 1 : i32}>
__global__ void ballot_reduces_within_warps(unsigned *data) {
  data[threadIdx.x] = __ballot_sync(~0u, data[threadIdx.x]);
}

// CHECK-LABEL: @float_division_and_root_are_precise(
// CHECK: tt.precise_divf
// CHECK: tt.precise_sqrt
__global__ void float_division_and_root_are_precise(float *data, float by) {
  data[threadIdx.x] = sqrtf(data[threadIdx.x] / by);
}

// CHECK-LABEL: @fdividef_is_approximate(
// CHECK: arith.divf
__global__ void fdividef_is_approximate(float *data, float by) {
  data[threadIdx.x] = __fdividef(data[threadIdx.x], by);
}

// CHECK-LABEL: @double_division_is_precise_as_it_is(
// CHECK: arith.divf
__global__ void double_division_is_precise_as_it_is(double *data, double by) {
  data[threadIdx.x] /= by;
}

// Inactive lanes compute too, and may overflow.
// CHECK-LABEL: @overflow_flags_are_dropped(
// CHECK: arith.muli
// CHECK-NOT: overflow<
__global__ void overflow_flags_are_dropped(int *data, int by) { data[threadIdx.x] *= by; }
}
