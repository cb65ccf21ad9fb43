// The passes that depend on a launch's size, each beside a kernel that it must leave alone.
//
// DEFINE: %{in} = {"divisibility": 16, "alias_class": 0}
// DEFINE: %{out} = {"divisibility": 16, "alias_class": 1}
// DEFINE: %{aligned} = %{in}, %{out}, {"divisibility": 16, "small": true}
// DEFINE: %{explain} = weft compile %s --block 256 --explain -o %t.ttir --kernel
// RUN: echo '{"small_grid": true, "min_threads": 2097152, "slots": [%{aligned}]}' > %t.large
// RUN: echo '{"small_grid": true, "min_threads": 2048, "slots": [%{aligned}]}' > %t.small
// RUN: %{explain} blur --assume %t.large 2>&1 | FileCheck %s --check-prefix=BLUR
// RUN: %{explain} blurThroughShuffles --assume %t.large 2>&1 \
// RUN:   | FileCheck %s --check-prefix=KEPT --implicit-check-not="{{share their|without bounds|each trip}}"
// RUN: %{explain} decayColumns --assume %t.small 2>&1 | FileCheck %s --check-prefix=COLUMNS
// RUN: %{explain} scanColumns --assume %t.small 2>&1 \
// RUN:   | FileCheck %s --check-prefix=KEPT --implicit-check-not="{{share their|without bounds|each trip}}"

// KEPT: remark: this kernel runs as a tile

// BLUR: remark: tiles far from any boundary run without bounds tests
// BLUR: remark: {{[0-9]+}} neighbouring threads share their loads
__global__ void blur(const float *in, float *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i > 0 && i < n - 1)
    out[i] = in[i - 1] + in[i] + in[i + 1];
}

__global__ void blurThroughShuffles(const float *in, float *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float next = i < n - 1 ? in[i + 1] : 0;
  out[i] = next + __shfl_up_sync(~0u, next, 1);
}

// COLUMNS: remark: each trip of this loop loads the data of the next
__global__ void decayColumns(const float *in, float *out, int n) {
  int column = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0;
  for (int row = 0; row < n; ++row)
    sum = sum / 2 + in[row * n + column];
  out[column] = sum;
}

// The next trip reads what this one stores.
__global__ void scanColumns(const float *, float *out, int n) {
  int column = blockIdx.x * blockDim.x + threadIdx.x;
  for (int row = 1; row < n; ++row)
    out[row * n + column] += out[(row - 1) * n + column];
}
