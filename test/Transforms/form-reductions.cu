// RUN: weft compile %s -I %{source}/test/programs/reduction --emit module -o %t.weftmod
// DEFINE: %{form} = weft compile %t.weftmod --block 128 --no-alias --emit simt
// DEFINE: %{pass} = weft-opt -p "builtin.module(builtin.module(func.func(weft-form-reductions)))"
// RUN: %{form} | %{pass} | FileCheck %s --check-prefixes=CHECK,ORDER
// RUN: %{form} --fp-order=fast | %{pass} | FileCheck %s --check-prefixes=CHECK,FAST
#include "spellings.cuh"

extern "C" {

// CHECK-LABEL: @tree_keeps_its_order
// CHECK-NOT:   {{simt.buffer|simt.barrier}}
// ORDER:       simt.reduce fadd block %{{.+}} over [6, 5, 4, 3, 2, 1, 0] ordered
// FAST:        simt.reduce fadd block %{{.+}} over [6, 5, 4, 3, 2, 1, 0] :
// CHECK-NOT:   barrier
// CHECK:       return
__global__ void tree_keeps_its_order(const float *in, float *out) {
  __shared__ float s[128];
  out[rank()] = sequentialTree(s, in[rank()], Add());
}

// CHECK-LABEL: @two_levels_of_doubles
// CHECK-NOT:   {{shuffle|simt.buffer}}
// CHECK:       simt.reduce fadd block %{{.+}} over [4, 3, 2, 1, 0, 6, 5] {{.*}}: f64
// CHECK-NOT:   shuffle
// CHECK:       return
__global__ void two_levels_of_doubles(const double *in, double *out) {
  __shared__ double s[32];
  double total = twoLevels(s, in[rank()], Add(), 0.0);
  if (rank() == 0)
    *out = total;
}

// The first two totals are a balanced sum too, but that would repeat the ladder.
// CHECK-LABEL: @totals_in_a_loop
// ORDER-NOT:   simt.reduce fadd block
// ORDER:       simt.reduce fadd warp
// ORDER-NOT:   simt.reduce
// FAST:        simt.reduce fadd block
// CHECK:       return
__global__ void totals_in_a_loop(const float *in, float *out) {
  __shared__ float s[4];
  float sum = downLadder(in[rank()], Add());
  if (rank() % 32 == 0) s[rank() / 32] = sum;
  __syncthreads();
  if (rank() == 0) *out = s[0] + s[1] + s[2] + s[3];
}

// CHECK-LABEL: @ladder_of_products
// CHECK:       simt.reduce fadd warp %{{.+}} over [0, 1, 2, 3, 4]
__global__ void ladder_of_products(const float *a, const float *b, float *out) {
  out[rank()] = butterfly(a[rank()] * b[rank()], Add());
}

// CHECK-LABEL: @minimum_by_conditional_stores
// CHECK-NOT:   simt.buffer
// CHECK:       simt.reduce umin block
__global__ void minimum_by_conditional_stores(const unsigned *in, unsigned *out) {
  __shared__ unsigned s[128];
  out[rank()] = conditionalTree(s, in[rank()]);
}

// CHECK-LABEL: @integer_scan
// CHECK:       simt.reduce add block %{{.+}} over [0, 1, 2, 3, 4, 5, 6] prefix
__global__ void integer_scan(const int *in, int *out) {
  __shared__ int s[256];
  out[rank()] = hillisSteele(s, in[rank()]);
}

// CHECK-LABEL: @float_scan_needs_the_flag
// ORDER-NOT:   simt.reduce
// FAST:        simt.reduce fadd warp {{.+}} prefix
// CHECK:       return
__global__ void float_scan_needs_the_flag(const float *in, float *out) {
  out[rank()] = warpScan(in[rank()]);
}

// The loads of `data` must end before any thread overwrites it.
// CHECK-LABEL: @barrier_stays_between_global_accesses
// CHECK:       simt.reduce max block
// CHECK:       simt.barrier
// CHECK-NOT:   simt.barrier
// CHECK:       simt.store
__global__ void barrier_stays_between_global_accesses(int *data) {
  __shared__ int s[128];
  data[127 - rank()] = interleavedTree(s, data[rank()], Max());
}

// CHECK-LABEL: @leaves_stored_under_a_condition
// CHECK:       %[[OWN:.+]] = simt.load %{{.+}} : i32
// CHECK:       simt.reduce add block
// CHECK-NOT:   simt.load
// CHECK:       return
__global__ void leaves_stored_under_a_condition(const int *in, int *out, int n) {
  __shared__ int s[128];
  s[rank()] = 0;
  if (rank() < n)
    s[rank()] = in[rank()];
  __syncthreads();
  if (rank() == 0) {
    int sum = 0;
    for (int i = 0; i < 128; ++i)
      sum += s[i];
    *out = sum;
  }
}

// The first side reads what the second stores, though it comes first.
// CHECK-LABEL: @sides_of_a_branch_meet
// CHECK:       simt.reduce add warp
// CHECK:       } else {
// CHECK:       simt.store
// CHECK-NEXT:  simt.barrier
__global__ void sides_of_a_branch_meet(const int *in, int *out) {
  __shared__ int s[128];
  s[rank()] = 0;
  int sum = butterfly(in[rank()], Add());
  __syncthreads();
  if (rank() < 64) {
    __syncthreads();
    out[rank()] = sum + s[rank() + 64];
  } else {
    s[rank()] = sum;
    __syncthreads();
  }
}

// CHECK-LABEL: @other_lanes_are_observed
// CHECK-NOT:   simt.reduce
__global__ void other_lanes_are_observed(const int *in, int *out) {
  int sum = downLadder(in[rank()], Add());
  if (rank() % 16 == 0)
    out[rank()] = sum;
}

// CHECK-LABEL: @partial_sums_are_read
// CHECK-NOT:   simt.reduce
__global__ void partial_sums_are_read(const int *in, int *out) {
  __shared__ int s[128];
  int total = sequentialTree(s, in[rank()], Add());
  out[rank()] = total * s[rank()];
}

// CHECK-LABEL: @some_threads_leave
// CHECK-NOT:   simt.reduce
__global__ void some_threads_leave(const int *in, int *out, int n) {
  __shared__ int s[128];
  if (rank() >= n)
    return;
  *out = sequentialTree(s, in[rank()], Add());
}

// CHECK-LABEL: @operation_is_not_associative
// CHECK-NOT:   simt.reduce
__global__ void operation_is_not_associative(const float *in, float *out) {
  out[rank()] = butterfly(in[rank()], [](float a, float b) { return a > b ? a : b; });
}
}
