// For NVIDIA's compiler, no pointer is `restrict` if two others may overlap.
// DEFINE: %{compile} = weft compile %s --emit opencl -o -
// RUN: %{compile} --target opencl:ptx=90 | FileCheck %s --check-prefix=NONE
// RUN: %{compile} --target opencl:ptx=90 --no-alias | FileCheck %s
// RUN: %{compile} --target opencl | FileCheck %s
// CHECK: restrict out
// NONE: __kernel
// NONE-NOT: restrict

__global__ void relay(int *first, const int *second, int *__restrict__ out) {
  first[threadIdx.x] = 1;
  out[threadIdx.x] = second[threadIdx.x];
}
