// The import gives every loop as `scf.while`; `--emit simt` prints it after raising.
// RUN: weft compile %s --emit simt --block 64 --small-grid | FileCheck %s

extern "C" {

// CHECK-LABEL: @counts_up(
// CHECK: scf.for %{{.+}} = %c0_i32 to %arg1 step %c1_i32
__global__ void counts_up(int *out, int n) {
  for (int i = 0; i < n; ++i)
    out[i] = i;
}

// CHECK-LABEL: @counts_down_by_a_counter_of_its_own(
// CHECK: scf.for %[[COUNTER:[^ ]+]] =
// CHECK-NEXT: arith.subi %c0_i{{32|64}}, %[[COUNTER]]
__global__ void counts_down_by_a_counter_of_its_own(int *out, int n) {
  for (int i = n; i > 0; --i)
    out[i] = i;
}

// CHECK-LABEL: @unsigned_bound_may_reach_the_sign_bit(
// CHECK: %[[END:.+]] = arith.extui %arg1 : i32 to i64
// CHECK: scf.for %{{.+}} = %c0_i64 to %[[END]]
__global__ void unsigned_bound_may_reach_the_sign_bit(int *out, unsigned n) {
  for (unsigned i = 0; i < n; ++i)
    out[i] = i;
}

// CHECK-LABEL: @walking_pointer_follows_the_counter(
// CHECK: scf.for
// CHECK-NOT: iter_args
// CHECK: return
__global__ void walking_pointer_follows_the_counter(int *out, int n) {
  for (int i = 0; i < n; ++i, out += 3)
    *out = i;
}

// CHECK-LABEL: @nest_that_may_wrap_gains_one_copy_a_level(
// CHECK-COUNT-4: simt.store
// CHECK-NOT: simt.store
// CHECK: return
__global__ void nest_that_may_wrap_gains_one_copy_a_level(int *out, uint3 n) {
  for (unsigned z = 0; z < n.z; z += 3)
    for (unsigned y = 0; y < n.y; y += 3)
      for (unsigned x = 0; x < n.x; x += 3)
        out[x + y + z] = 1;
}

// CHECK-LABEL: @step_changes(
// CHECK: scf.while
__global__ void step_changes(int *out, int n) {
  for (int i = 0; i < n; i += out[i])
    out[i + 1] = i;
}

// CHECK-LABEL: @body_may_change_the_bound(
// CHECK: scf.while
__global__ void body_may_change_the_bound(int *out, const int *n) {
  for (int i = 0; i < *n; ++i)
    out[i] = i;
}
}
