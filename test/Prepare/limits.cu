// Each limit refuses what is just past it, and takes what is just within it.
// DEFINE: %{compile} = weft compile %s --emit llvm -o /dev/null
// DEFINE: %{case} = none
// DEFINE: %{refuse} = not %{compile} -D%{case}=1 2>&1 | FileCheck %s --check-prefix=%{case}
// RUN: %{compile}

#define TWICE(x) x x
#define TIMES_8(x) TWICE(TWICE(TWICE(x)))
#define TIMES_64(x) TIMES_8(TIMES_8(x))

// REDEFINE: %{case} = LOOPS
// RUN: %{refuse}
// LOOPS: limits.cu:{{1[57]}}:{{.*}} error: loops are nested more than 64 deep
__global__ void loops(volatile int *out, int n) {
  TIMES_64(for (int i = 0; i < n; ++i))
#if LOOPS
  for (int i = 0; i < n; ++i)
#endif
    *out = i;
}

// REDEFINE: %{case} = BRANCHES
// RUN: %{refuse}
// BRANCHES: limits.cu:[[@LINE+5]]:{{.*}} error: branches are nested more than 8192 deep
__global__ void branches(volatile int *out) {
  TIMES_64(TIMES_8(TWICE(if (*out) return;)))
#if BRANCHES
  TIMES_64(TIMES_8(TWICE(if (*out) return; TWICE(if (*out) return;) TWICE(TWICE(if (*out) return;)))))
  if (*out) return;
#endif
  *out = 1;
}

// REDEFINE: %{case} = BARRIERS
// RUN: %{refuse}
// BARRIERS: limits.cu:[[@LINE+4]]:{{.*}} error: branches with barriers or warp operations are nested more than 512 deep
__global__ void barriers(const int *in) {
  TIMES_64(TIMES_8(if (*in) return; __syncthreads();))
#if BARRIERS
  if (*in) return;
#endif
  __syncthreads();
}

// REDEFINE: %{case} = LOCAL
// RUN: %{refuse}
// RUN: not %{compile} '-DLOCAL=(1L << 36)' 2>&1 | FileCheck %s --check-prefix=LOCAL
// LOCAL: limits.cu:[[@LINE+4]]: error: local variable 'bytes' takes {{[0-9]+}} bytes, but the limit is 524288
#ifndef LOCAL
#define LOCAL 0
#endif
__global__ void local(char *out, int n) {
  char bytes[(512 << 10) + LOCAL];
  bytes[n] = 1;
  *out = bytes[*out];
}

// REDEFINE: %{case} = PARAMETERS
// RUN: %{refuse}
// PARAMETERS: error: kernel has 32768 bytes of parameters, but the limit is 32764
#if PARAMETERS
struct Table { double values[4096]; };
__global__ void parameters(Table) {}
#endif

// REDEFINE: %{case} = SCALARS
// RUN: %{refuse}
// SCALARS: error: {{.*}}the limit is 8192
#if SCALARS
struct Shorts { short values[8193]; };
__global__ void scalars(Shorts) {}
#endif

// Clang recurses for each arm, further than the usual stack allows.
// RUN: %{compile} -DARMS
#ifdef ARMS
int arms(int n) { TIMES_64(TIMES_64(TWICE(if (n) return 1; else))) return 0; }
#endif

// REDEFINE: %{case} = VALUE
// RUN: %{refuse}
// VALUE: limits.cu:[[@LINE+3]]:{{.*}} error: this value has 16384 scalar elements, but the limit is 8192
#if VALUE
typedef float Vector __attribute__((vector_size(65536)));
__global__ void value(Vector *out) { out[0] = out[1] * out[2]; }
#endif

// REDEFINE: %{case} = DATA
// RUN: %{refuse}
// DATA: error: device variable 'initialized' takes this file's initialized variables past the limit of 1 GiB
__device__ char zeros[1L << 31];
#if DATA
__device__ char initialized[1L << 36] = {1};
#endif

// A count that would fill the memory is only a hint.
__global__ void unrolled(float *out) {
#pragma unroll
  for (int i = 0; i < 100000000; ++i)
    out[0] = out[0] * out[i] + 1;
}
