// RUN: weft compile %s --emit module -o %t.weftmod
// DEFINE: %{kernel} = weft compile %t.weftmod --emit sass --block 128 --kernel

// What lives across the call stays in a register that the callee leaves alone.
// RUN: %{kernel} callsTwice | FileCheck %s --check-prefix=TWICE --implicit-check-not=STL
// TWICE: MOV.LABEL R2, [[BACK:.L[0-9]+]]
// TWICE-NEXT: CALL.REL.NOINC [[SCALE:.L[0-9]+]]
// TWICE-NEXT: [[BACK]]:
// TWICE: CALL.REL.NOINC [[SCALE]]
// TWICE: [[SCALE]]:
// TWICE-COUNT-2: FMUL
// TWICE: RET.REL.NODEC R2
__device__ __noinline__ float2 scale(float2 v, float by) { return {v.x * by, v.y * by}; }
__global__ void callsTwice(float2 *x) {
  float2 v = x[threadIdx.x];
  x[0] = scale(v, 2);
  x[1] = scale(v, 3);
}

// RUN: %{kernel} recurses | FileCheck %s --check-prefix=RECURSES
// RECURSES: CALL.REL.NOINC [[WALK:.L[0-9]+]]
// RECURSES: [[WALK]]:
// RECURSES: IADD3 R1, R1, -
// RECURSES: BMOV.32.CLEAR R0, B0
// RECURSES: CALL.REL.NOINC [[WALK]]
// RECURSES: BMOV.32 B0, R0
// RECURSES: RET.REL.NODEC R2
__device__ int walk(const int *tree, int at) {
  return at < 0 ? 1 : walk(tree, tree[2 * at]) * 3 - walk(tree, tree[2 * at + 1]);
}
__global__ void recurses(int *tree) { tree[threadIdx.x] = walk(tree, threadIdx.x); }

// A listing with calls assembles to the same cubin.
// RUN: %{kernel} recurses -o %t.sass
// RUN: weft compile %t.sass --emit cubin -o %t.assembled.cubin
// RUN: weft compile %t.weftmod --emit cubin --block 128 --kernel recurses -o %t.cubin
// RUN: cmp %t.cubin %t.assembled.cubin

// A callee's pointer that is always shared needs no test of its space.
// RUN: %{kernel} passesShared | FileCheck %s --check-prefix=SHARED --implicit-check-not=LDG
// SHARED: CALL.REL.NOINC
// SHARED: LDS
__device__ __noinline__ int read(const int *cell) { return *cell; }
__global__ void passesShared(int *x) {
  __shared__ int cells[128];
  cells[threadIdx.x] = 1;
  *x = read(&cells[threadIdx.x]);
}

// RUN: %{kernel} shufflesInCallee | FileCheck %s --check-prefix=INLINED --implicit-check-not=CALL
// INLINED: SHFL
__device__ __noinline__ int neighbour(int v) { return __shfl_xor_sync(~0u, v, 1); }
__global__ void shufflesInCallee(int *x) { *x = neighbour(threadIdx.x); }
