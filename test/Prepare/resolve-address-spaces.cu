// RUN: weft compile %s --kernel traced --emit llvm | FileCheck %s
// RUN: not weft compile %s -DLOADED --kernel loaded 2>&1 | FileCheck %s --check-prefix=LOADED

__constant__ int table[4];

// CHECK: store i32 1111
__global__ void traced(int *out) {
  __shared__ int tile[32];
  int local;
  *out = __isGlobal(out + 1) + 10 * __isShared(tile + threadIdx.x) + 100 * __isLocal(&local) +
         1000 * __isConstant(table) + 10000 * __isShared(out);
}

#ifdef LOADED
// LOADED: resolve-address-spaces.cu:[[@LINE+1]]:{{[0-9]+}}: error:
__global__ void loaded(int **pointers) { **pointers = __isShared(*pointers); }
#endif
