// DEFINE: %{explain} = weft compile %s --block 128 --align 16 --small-grid --explain --emit ttir \
// DEFINE:   -o %t.ttir
// RUN: %{explain} --no-alias --kernel leftLooking 2>&1 | FileCheck %s --check-prefix=JAMMED
// RUN: %{explain} --no-alias --kernel rightLooking 2>&1 | FileCheck %s --check-prefix=JAMMED
// RUN: %{explain} --no-alias --kernel readsAhead 2>&1 | FileCheck %s --check-prefix=KEPT
// RUN: %{explain} --kernel leftLooking 2>&1 | FileCheck %s --check-prefix=KEPT

// JAMMED: remark: {{[0-9]+}} trips of this loop run together
// KEPT: remark: the trips of this loop cannot share their loads
// KEPT-NOT: remark: {{[0-9]+}} trips

#define X(row) x[(row) * 4096 + threadIdx.x]

__global__ void leftLooking(const float *l, float *x) {
  for (int i = 0; i < 64; ++i) {
    float sum = X(i);
    for (int j = 0; j < i; ++j)
      sum -= l[i * 64 + j] * X(j);
    X(i) = sum;
  }
}

__global__ void rightLooking(const float *l, float *x) {
  for (int j = 0; j < 64; ++j) {
    float pivot = X(j) /= l[j * 65];
    for (int i = j + 1; i < 64; ++i)
      X(i) -= l[i * 64 + j] * pivot;
  }
}

__global__ void readsAhead(const float *l, float *x) {
  for (int i = 0; i < 64; ++i) {
    float sum = 0;
    for (int j = 0; j < i; ++j)
      sum -= l[i * 64 + j] * X(j + 1);
    X(i) = sum;
  }
}
