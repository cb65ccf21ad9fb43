// NVIDIA's compiler miscounts the trips of a loop whose counter wraps, if it unrolls it.
// RUN: weft compile %s --emit opencl --block 64 --target opencl:ptx=80 -o %t.ptx
// RUN: cat %t.ptx/*.cl | FileCheck %s
// RUN: weft compile %s --emit opencl --block 64 --kernel a_mayWrap | not grep unroll

// CHECK-LABEL: __kernel void a_mayWrap
// CHECK:       #pragma unroll 1
// CHECK-NEXT:  while (
__global__ void a_mayWrap(unsigned *out, unsigned n) {
  for (unsigned i = threadIdx.x; i < n; i += 0x278dde6f)
    out[threadIdx.x] ^= i;
}

// CHECK-LABEL: __kernel void b_stepsByOne
// CHECK-NOT:   unroll
// CHECK:       while (
__global__ void b_stepsByOne(unsigned *out, unsigned n) {
  unsigned i = 0;
  do
    out[threadIdx.x] ^= out[i];
  while (++i < n);
}
