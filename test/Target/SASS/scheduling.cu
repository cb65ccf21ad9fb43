// RUN: weft compile %s --emit module -o %t.weftmod
// DEFINE: %{kernel} = weft compile %t.weftmod --emit sass --block 1024 --kernel

// A load passes a store only if they cannot meet, and only if the policy lets it.
// RUN: %{kernel} twoCopies --no-alias | FileCheck %s --check-prefix=OVERLAPPED
// OVERLAPPED: LDG
// OVERLAPPED-NOT: STG
// OVERLAPPED: LDG
// RUN: %{kernel} twoCopies | FileCheck %s --check-prefix=IN-ORDER
// RUN: %{kernel} twoCopies --no-alias --schedule source | FileCheck %s --check-prefix=IN-ORDER
// IN-ORDER: LDG
// IN-ORDER-NOT: LDG
// IN-ORDER: STG
// IN-ORDER: LDG
// RUN: %{kernel} twoCopies --schedule safe | FileCheck %s --check-prefix=SAFE --implicit-check-not=:S0
// SAFE: [B012345:R5:W{{[0-4]}}:Y:S15] LDG
__global__ void twoCopies(const int *in, int *out) {
  out[0] = in[0];
  out[9] = in[9];
}

// RUN: %{kernel} pastBarrier | FileCheck %s --check-prefix=BARRIER
// BARRIER: STS
// BARRIER: BAR.SYNC
// BARRIER: LDS
__global__ void pastBarrier(int *out) {
  __shared__ int staged[1025];
  staged[threadIdx.x] = threadIdx.x;
  __syncthreads();
  out[threadIdx.x] = staged[threadIdx.x + 1];
}

// The block's size decides how many registers a thread can have.
// RUN: %{kernel} crowded --explain 2>&1 >/dev/null | FileCheck %s --check-prefix=SPILLS
// RUN: weft compile %t.weftmod --emit sass --block 256 --kernel crowded --explain 2>&1 >/dev/null \
// RUN:   | FileCheck %s --check-prefix=FITS
// SPILLS: scheduling.cu:[[@LINE+2]]: remark: {{[56][0-9]}} registers, {{[1-9][0-9]}} words and 0 predicates spilled
// FITS: remark: {{[0-9]+}} registers, 0 words and 0 predicates spilled, 0 bytes of stack, {{[0-9]+}} instructions, about {{[0-9]+}} cycles
__global__ void crowded(volatile int *x) {
  int held[80];
  for (int i = 0; i < 80; ++i)
    held[i] = x[i];
  for (int i = 0; i < 80; ++i)
    x[i] = held[79 - i];
}
