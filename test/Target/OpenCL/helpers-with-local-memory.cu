// PoCL gives each work-group its own array only if the kernel itself makes every use of it.
//
// RUN: weft compile %s --emit opencl --block 64 | FileCheck %s

// CHECK:      __attribute__((always_inline))
// CHECK-NEXT: static int weft_shuffle({{.*}}__local int *exchange)
__global__ void rotate(int *values) {
  values[threadIdx.x] = __shfl_sync(~0u, values[threadIdx.x], threadIdx.x + 1);
}
