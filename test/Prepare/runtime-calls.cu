// RUN: split-file %s %t
// RUN: weft compile %t/silent.cu --emit module -o %t/silent.weftmod
// RUN: not grep -a __weft_ %t/silent.weftmod
// RUN: weft compile %t/trap.cu --emit llvm | FileCheck %t/trap.cu

//--- silent.cu
__global__ void store(int *out) { *out = 1; }

//--- trap.cu
// The store belongs only to the threads that did not trap.
// CHECK: br i1 %{{.*}}, label %[[TRAP:.*]], label %[[REST:[a-z._A-Z0-9]*]]
// CHECK: {{^}}[[TRAP]]:
// CHECK: @__weft_failure
// CHECK-NOT: br label %[[REST]]
// CHECK: {{^}}[[REST]]:
// CHECK-NEXT: store i32 7, ptr %out
__device__ void require(bool holds) {
  if (!holds)
    __trap();
}
__global__ void guarded(int *out) {
  require(threadIdx.x != 3);
  *out = 7;
}
