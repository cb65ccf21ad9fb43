// RUN: weft compile %s --kernel scopes --emit llvm | FileCheck %s
// A block may be split among programs, which then run side by side.
// RUN: weft compile %s --kernel scopes --target cpu -o - | FileCheck %s --check-prefix=TRITON
// TRITON: tt.atomic_rmw add, relaxed, gpu
// TRITON-NOT: cta

// CHECK: atomicrmw add {{.*}} syncscope("block") monotonic
// CHECK: atomicrmw add {{.*}} syncscope("device") monotonic
// CHECK: atomicrmw add {{.*}} i32 3 monotonic
// CHECK: fence syncscope("device") seq_cst
// CHECK: cmpxchg {{.*}} syncscope("device") monotonic
__global__ void scopes(int *cell) {
  atomicAdd_block(cell, 1);
  atomicAdd(cell, 2);
  atomicAdd_system(cell, 3);
  __threadfence();
  atomicCAS(cell, 4, 5);
}
