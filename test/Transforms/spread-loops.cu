// DEFINE: %{explain} = weft compile %s --block 128 --align 16 --no-alias --small-grid --explain \
// DEFINE:   --emit ttir -o %t.ttir
// RUN: %{explain} --kernel timesVector 2>&1 | FileCheck %s --check-prefix=SPREAD
// RUN: FileCheck %s --check-prefix=ORDERED < %t.ttir
// RUN: %{explain} --kernel timesVector --fp-order=fast 2>&1 | FileCheck %s --check-prefix=SPREAD
// RUN: FileCheck %s --check-prefix=FREE < %t.ttir
// RUN: %{explain} --kernel unrolledByHand 2>&1 | FileCheck %s --check-prefix=SPREAD
// RUN: %{explain} --kernel conditionalSum 2>&1 | FileCheck %s --check-prefix=SPREAD
// RUN: %{explain} --kernel normalize 2>&1 | FileCheck %s --check-prefix=HELD
// RUN: FileCheck %s --check-prefix=ONCE < %t.ttir
// RUN: %{explain} --kernel runningSum 2>&1 | FileCheck %s --check-prefix=RUNNING
// RUN: %{explain} --kernel runningSum --fp-order=fast 2>&1 | FileCheck %s --check-prefix=SPREAD
// RUN: %{explain} --kernel compensated --fp-order=fast 2>&1 | FileCheck %s --check-prefix=CARRIES
// RUN: %{explain} --kernel readsLastTrip 2>&1 | FileCheck %s --check-prefix=DEPENDS

#define ROW(matrix) (matrix + (blockIdx.x * blockDim.x + threadIdx.x) * 256L)

// SPREAD: remark: this loop's trips run side by side
// ORDERED: tt.dot {{.+}} tensor<1x128xf32> * tensor<128x32xf32>
// FREE-NOT: tt.dot
// FREE: tt.reduce
__global__ void timesVector(const float *a, const float *x, float *y) {
  float sum = 0;
  for (int i = 0; i < 256; ++i)
    sum += ROW(a)[i] * x[i];
  *ROW(y) = sum;
}

__global__ void unrolledByHand(const float *a, float *y) {
  float sum = 0;
  for (int i = 0; i < 256; i += 2)
    sum = sum + ROW(a)[i] + ROW(a)[i + 1];
  *ROW(y) = sum;
}

__global__ void conditionalSum(const float *a, const float *x, float *y) {
  float sum = 0;
  for (int i = 0; i < 256; ++i)
    if (x[i] > 0)
      sum += ROW(a)[i];
  *ROW(y) = sum;
}

// HELD: remark: this loop's whole row is held in registers
// ONCE-COUNT-2: tt.load
// ONCE-NOT: tt.load
// ONCE-COUNT-2: tt.store
// ONCE-NOT: tt.{{load|store}}
__global__ void normalize(const float *a, float *y) {
  float sum = 0;
  for (int i = 0; i < 256; ++i)
    sum += ROW(y)[i] = ROW(a)[i] + 1;
  for (int i = 0; i < 256; ++i)
    ROW(y)[i] = ROW(y)[i] / sum - ROW(a)[i];
}

// RUNNING: remark: {{.+}} its running sum keeps its order; '--fp-order=fast' would free it
__global__ void runningSum(const float *a, float *y) {
  float sum = 0;
  for (int i = 0; i < 256; ++i)
    ROW(y)[i] = sum += ROW(a)[i];
}

// CARRIES: remark: {{.+}} it carries a value that is no plain sum, minimum or maximum
__global__ void compensated(const float *a, float *y) {
  float sum = 0, lost = 0;
  for (int i = 0; i < 256; ++i) {
    float term = ROW(a)[i] - lost, next = sum + term;
    lost = (next - sum) - term;
    sum = next;
  }
  *ROW(y) = sum;
}

// DEPENDS: remark: {{.+}} one trip may touch what another writes
__global__ void readsLastTrip(float *y) {
  for (int i = 1; i < 256; ++i)
    ROW(y)[i] += ROW(y)[i - 1];
}
