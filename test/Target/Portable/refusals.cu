// RUN: rm -rf %t
// RUN: not weft compile %s --target portable --block 64 -o %t 2>&1 | FileCheck %s
// RUN: not ls %t

// CHECK-DAG: refusals.cu:[[@LINE+1]]:{{.*}} error: an atomic operation or a fence is not supported by the portable target
__global__ void count(int *total) { atomicAdd(total, threadIdx.x); }

// CHECK-DAG: refusals.cu:[[@LINE+1]]:{{.*}} error: a pointer that does not come from one parameter
__global__ void follow(float **rows) { rows[threadIdx.x][0] = 1; }

__global__ void pun(int *words) {
  words[threadIdx.x] = 1;
  // CHECK-DAG: refusals.cu:{{.*}} error: access to one array through types of different sizes
  reinterpret_cast<char *>(words)[1000 + threadIdx.x] = 2;
}

// CHECK-DAG: refusals.cu:[[@LINE+1]]:{{.*}} error: a shuffle that is not part of a reduction
__global__ void rotate(int *x) { x[threadIdx.x] = __shfl_xor_sync(~0U, x[threadIdx.x], 5); }

// CHECK-DAG: refusals.cu:[[@LINE+1]]:{{.*}} error: the math function 'lgammaf' is not
__global__ void special(float *x) { x[threadIdx.x] = lgammaf(x[threadIdx.x]); }

// CHECK-DAG: refusals.cu:[[@LINE+1]]:{{.*}} error: arithmetic on 'double' is not
__global__ void wide(double *x) { x[threadIdx.x] *= 3; }

// CHECK-DAG: refusals.cu:[[@LINE+1]]:{{.*}} error: a volatile access is not
__global__ void poll(int *out, volatile int *in) { out[threadIdx.x] = in[threadIdx.x]; }
