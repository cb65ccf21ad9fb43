// RUN: rm -rf %t
// RUN: not weft compile %s --emit triton-py --target hip:gfx942 --block 64 -o %t 2>&1 | FileCheck %s
// RUN: not ls %t
// RUN: weft compile %s --emit triton-py --block 64 --kernel special | FileCheck %s --check-prefix=NVIDIA
#include <cassert>
#include <cstdio>

// CHECK-DAG: refusals.cu:[[@LINE+1]]:{{.*}} error: 'printf' needs Weft's runtime, so it cannot be written in Triton's Python
__global__ void speak() { printf("%d\n", threadIdx.x); }

// CHECK-DAG: refusals.cu:[[@LINE+1]]:{{.*}} error: an assertion or a trap needs Weft's runtime
__global__ void insist(int *x) { assert(x[threadIdx.x] > 0); }

// NVIDIA: libdevice.tgamma(x_tile)
// CHECK-DAG: refusals.cu:[[@LINE+1]]:{{.*}} error: the math function '__ocml_tgamma_f32' cannot be written
__global__ void special(float *x) { x[threadIdx.x] = tgammaf(x[threadIdx.x]); }
