// RUN: weft compile %s --emit module -o %t.weftmod
// DEFINE: %{kernel} = weft compile %t.weftmod --emit sass --block 128 --kernel

// RUN: %{kernel} shortBranch | FileCheck %s --check-prefix=SHORT --implicit-check-not=BRA
// SHORT: @P{{[0-6]}} LDG
__global__ void shortBranch(float *x, int n) { x[threadIdx.x] = threadIdx.x < n ? x[threadIdx.x + n] : 0; }

// RUN: %{kernel} earlyReturn | FileCheck %s --check-prefix=RETURN --implicit-check-not=BSSY
// RETURN: @{{!?}}P0 EXIT
// RETURN: STG
__global__ void earlyReturn(float *x, int n) {
  if (threadIdx.x < n)
    x[threadIdx.x] = 1;
}

// RUN: %{kernel} unevenLoop | FileCheck %s --check-prefix=UNEVEN
// UNEVEN: BSSY [[B:B[0-9]+]], [[AFTER:.L[0-9]+]]
// UNEVEN: BRA
// UNEVEN: BSYNC [[B]]
// UNEVEN-NEXT: [[AFTER]]:
// UNEVEN: VOTE.ANY
__global__ void unevenLoop(const int *next, unsigned *out) {
  int at = threadIdx.x;
  while (at > 0)
    at = next[at];
  *out = __ballot_sync(~0u, at);
}

// RUN: %{kernel} evenLoop | FileCheck %s --check-prefix=EVEN --implicit-check-not=BSSY
// EVEN: BRA
// EVEN: VOTE.ANY
__global__ void evenLoop(const int *__restrict__ next, unsigned *out, int at) {
  while (at > 0)
    at = next[at];
  *out = __ballot_sync(~0u, at + threadIdx.x);
}

// The other path writes the same register, so it may not start while the load is in flight.
// RUN: %{kernel} loadsInOnePath | FileCheck %s --check-prefix=DRAINED
// DRAINED: W[[LOAD:[0-4]]]:{{.*}} LDS
// DRAINED: [B{{[-0-4]*}}[[LOAD]]{{.*}} BSYNC
__global__ void loadsInOnePath(volatile int *x) {
  __shared__ volatile int shared[128];
  int value = -1;
  if (threadIdx.x % 2) {
    __syncwarp(0xaaaaaaaa);
    value = shared[threadIdx.x];
  }
  x[0] = value;
}

// Threads that leave the loop must not be waited for at the join inside it.
// RUN: %{kernel} leavesPastJoin | FileCheck %s --check-prefix=LEAVES
// LEAVES: BREAK [[B:B[0-9]+]]
// LEAVES: BSYNC [[B]]
__global__ void leavesPastJoin(volatile int *x) {
  for (int round = 0;; ++round) {
    if (x[threadIdx.x]) {
      if (x[round])
        break;
      x[0] = round;
    }
    x[1] = __activemask();
  }
  x[2] = __activemask();
}
