// RUN: weft compile %s --emit opencl -o %t.svm
// RUN: weft compile %s --emit opencl --target opencl:windows=2 -o %t.buffers
// RUN: clang -cl-std=CL1.2 -fsyntax-only -Werror %t.svm/*.cl %t.buffers/*.cl
// RUN: cat %t.svm/*.cl | FileCheck %s --check-prefixes=CHECK,SVM
// RUN: cat %t.buffers/*.cl | FileCheck %s --check-prefixes=CHECK,BUFFERS
// RUN: FileCheck %s --check-prefix=MANIFEST < %t.buffers/b_stored.json

// CHECK-LABEL: __kernel void a_argument
// CHECK-SAME:  *restrict out
// BUFFERS:     __global int *out = (__global int *)(out_buffer + out_offset);
// CHECK-NOT:   weft_window
// CHECK:       out[1] = 2;
__global__ void a_argument(int *out) { out[1] = 2; }

// CHECK-LABEL: __kernel void b_stored
// BUFFERS:     ulong weft_start1)
// CHECK-NOT:   >> 56
// SVM:         *(__global any_int *){{.*}} = 2;
// BUFFERS:     *(__global any_int *)weft_resolve({{.*}}) = 2;
// MANIFEST:    "form": "buffer_offset"
// MANIFEST:    "kind": "window"
// MANIFEST:    "follows_pointers": true
__global__ void b_stored(int **rows) { *rows[threadIdx.x] = 2; }

// CHECK-LABEL: __kernel void c_eitherSpace
// CHECK:       __local uint4 *shared_memory
// CHECK:       >> 56) == 1
// CHECK:       *(__local int *)
// CHECK:       } else {
// CHECK:       __global any_int *
__global__ void c_eitherSpace(int *out, int n) {
  __shared__ int cells[32];
  (n > 0 ? cells : out)[threadIdx.x] = n;
  __syncthreads();
  out[32] = cells[n];
}
