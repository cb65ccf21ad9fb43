// RUN: weft compile %s --emit module -o %t.weftmod
// DEFINE: %{kernel} = weft compile %t.weftmod --emit sass --block 128 --kernel
// DEFINE: %{together} = FileCheck %s --check-prefix=TOGETHER --implicit-check-not=WARPSYNC --implicit-check-not=YIELD
// TOGETHER: EXIT

// RUN: %{kernel} sidesMeet | FileCheck %s --check-prefix=SIDES
// RUN: %{kernel} sidesMeet --target cuda:70 | FileCheck %s --check-prefix=SIDES
// SIDES: CALL.REL.NOINC [[ROUTINE:.L[0-9]+]]
// SIDES: CALL.REL.NOINC [[ROUTINE]]
// SIDES: [[ROUTINE]]:
// SIDES: WARPSYNC
// SIDES: SHFL.IDX
// SIDES: RET.REL.NODEC
__global__ void sidesMeet(int *x) {
  int t = threadIdx.x;
  if (t % 2)
    x[t] = __shfl_sync(~0u, x[t + 1], 0);
  else
    x[t + 2] = 3 * __shfl_sync(~0u, t, 1);
}

// The near miss: each warp takes one side.
// RUN: %{kernel} warpsDiffer | %{together}
__global__ void warpsDiffer(int *x) {
  int t = threadIdx.x;
  if (t / 32 % 2)
    x[t] = __shfl_sync(~0u, x[t + 1], 0);
  else
    x[t + 2] = 3 * __shfl_sync(~0u, t, 1);
}

// RUN: %{kernel} guardedReduction | %{together}
__global__ void guardedReduction(int *x, int n) {
  __shared__ int first;
  if (threadIdx.x >= n)
    return;
  int v = x[threadIdx.x];
  for (int i = 0; i < v % 5; ++i)
    v += x[i];
  v += __shfl_down_sync(~0u, v, 1);
  if (threadIdx.x < 8)
    first = v + __shfl_down_sync(0xff, v, 4);
  __syncthreads();
  x[threadIdx.x] = first;
}

// RUN: %{kernel} storesAndEnds | FileCheck %s --check-prefix=STORES --implicit-check-not=CALL
// STORES: WARPSYNC
// STORES: BAR.SYNC
__global__ void storesAndEnds(int *x) {
  __shared__ int last;
  if (threadIdx.x == 5) {
    last = *x;
    return;
  }
  __syncthreads();
  x[threadIdx.x] = last;
}

// RUN: %{kernel} spinLock | FileCheck %s --check-prefix=SPINS
// SPINS: YIELD
// SPINS: ATOMG.E.CAS
__global__ void spinLock(int *lock) {
  while (atomicCAS(lock, 0, 1) != 0) {
  }
  atomicExch(lock, 0);
}

// RUN: %{kernel} retries | %{together}
__global__ void retries(int *x) {
  for (int seen = *x, old = seen - 1; seen != old;)
    seen = atomicCAS(x, old = seen, seen * 3);
}
