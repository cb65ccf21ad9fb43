// RUN: weft compile %s --kernel meet --block 64 -o - | FileCheck %s --check-prefix=MEET
// RUN: weft compile %s --kernel apart --block 64 -o - | FileCheck %s --check-prefix=APART

// The two sides' shuffles are one exchange.
// MEET-COUNT-1: tt.gather
// MEET-NOT:     tt.gather
__global__ void meet(int *a, int *b) {
  int t = threadIdx.x;
  if (t & 1)
    a[t] = __shfl_xor_sync(~0u, a[t], 1) * 3;
  else
    b[t] = __shfl_xor_sync(~0u, b[t], 1) + 7;
}

// Whole blocks take one side, so each keeps its own.
// APART-COUNT-2: tt.gather
__global__ void apart(int *a, int *b) {
  int t = threadIdx.x;
  if (blockIdx.x & 1)
    a[t] = __shfl_xor_sync(~0u, a[t], 1) * 3;
  else
    b[t] = __shfl_xor_sync(~0u, b[t], 1) + 7;
}
