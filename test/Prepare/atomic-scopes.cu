// RUN: weft compile %s --kernel scopes --emit llvm | FileCheck %s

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
