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

// RUN: %{kernel} readsClock | FileCheck %s --check-prefix=CLOCK
// CLOCK: S06] CS2R
// CLOCK-NEXT: IADD3
__global__ void readsClock(long long *x) {
  for (long long end = *x; end - clock64() > 5;) {
  }
}

// Wide loads leave gaps among the registers, which must not cost the second resident block.
// RUN: weft compile %t.weftmod --emit sass --block 512 --kernel eightSums --explain -o %t.sass 2>&1 | FileCheck %s --check-prefix=RESIDENT
// RESIDENT: remark: {{[3-5][0-9]|6[0-4]}} registers, 0 words
__global__ void eightSums(float *x, int n) {
  __shared__ float rows[64][8], columns[8][64];
  int row = threadIdx.x / 64 * 8, column = threadIdx.x % 64;
  float sums[8] = {};
  for (int step = 0; step < n; ++step) {
    rows[0][threadIdx.x] = x[step * n + threadIdx.x];
    columns[0][threadIdx.x] = x[threadIdx.x * n + step];
    __syncthreads();
    for (int k = 0; k < 8; ++k)
      for (int i = 0; i < 8; ++i)
        sums[i] += rows[row + i][k] * columns[k][column];
    __syncthreads();
  }
  for (int i = 0; i < 8; ++i)
    x[(row + i) * n + column] = sums[i];
}
