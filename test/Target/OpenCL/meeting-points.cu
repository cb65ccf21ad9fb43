// RUN: weft compile %s --emit opencl --block 64 -o %t.portable
// RUN: weft compile %s --emit opencl --block 64 --target opencl:ptx=80 -o %t.ptx
// RUN: clang -cl-std=CL1.2 -fsyntax-only -Werror -target nvptx64 %t.portable/*.cl %t.ptx/*.cl
// RUN: cat %t.portable/*.cl | FileCheck %s --check-prefixes=CHECK,PORTABLE --strict-whitespace
// RUN: cat %t.ptx/*.cl | FileCheck %s --check-prefixes=CHECK,PTX --strict-whitespace

// CHECK-LABEL: __kernel void a_threadsLeaveFirst
// CHECK:       {{^}}  barrier(
__global__ void a_threadsLeaveFirst(int *data, int n) {
  if (threadIdx.x >= n)
    return;
  data[threadIdx.x] = 1;
  __syncthreads();
  data[n + threadIdx.x] = data[0];
}

// CHECK-LABEL: __kernel void b_blocksLeaveFirst
// CHECK:       {{^}}    barrier(
__global__ void b_blocksLeaveFirst(int *data, int n) {
  if (blockIdx.x >= n)
    return;
  data[threadIdx.x] = 1;
  __syncthreads();
  data[n + threadIdx.x] = data[0];
}

// CHECK-LABEL: __kernel void c_warpsLeaveFirst
// PORTABLE:    {{^  int [a-z0-9]+}} = weft_shuffle({{.*}}, weft_exchange);
// PTX:         {{^    int [a-z0-9]+}} = weft_shuffle({{.*}}, 3);
__global__ void c_warpsLeaveFirst(int *data, int n) {
  if (threadIdx.x / 32 >= n)
    return;
  data[threadIdx.x] = __shfl_sync(~0u, data[threadIdx.x], 3);
}

// CHECK-LABEL: __kernel void d_lanesLoopUnevenly
// CHECK:       while (true) {
// PORTABLE:    weft_group_count(
// PTX-NOT:     weft_group_count(
// CHECK:       break;
__global__ void d_lanesLoopUnevenly(int *data) {
  for (int trip = 0; trip < threadIdx.x; ++trip)
    data[threadIdx.x] += __activemask();
}
