// The passes for launches that fill a GPU along two axes.
//
// DEFINE: %{in} = {"divisibility": 16, "alias_class": 0}
// DEFINE: %{n} = {"divisibility": 16, "small": true}
// DEFINE: %{explain} = weft compile %s --block 16,16 --explain --emit ttir -o %t.ttir --assume
// RUN: echo '{"small_grid": true, "min_threads": 2097152,' > %t.apart
// RUN: cp %t.apart %t.overlap
// RUN: echo '"slots": [%{in}, {"divisibility": 16, "alias_class": 1}, %{n}]}' >> %t.apart
// RUN: echo '"slots": [%{in}, %{in}, %{n}]}' >> %t.overlap
// RUN: %{explain} %t.apart --kernel blur 2>&1 | FileCheck %s --check-prefix=WINDOW
// RUN: %{explain} %t.overlap --kernel blur 2>&1 | FileCheck %s --check-prefix=RELOADS
// RUN: %{explain} %t.apart --kernel lowerTimes 2>&1 | FileCheck %s --check-prefix=BANDS

// WINDOW: remark: 8 neighbouring threads share their loads
// WINDOW: remark: this loop keeps its window of elements in registers
// RELOADS-NOT: keeps its window
// RELOADS: remark: this kernel runs as a tile
__global__ void blur(const float *in, float *out, int n) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  float sum = 0;
  for (int dy = 0; dy < 9; ++dy)
    for (int dx = 0; dx < 9; ++dx)
      sum += in[(y + dy) * n + x + dx];
  out[y * n + x] = sum;
}

// BANDS: remark: this loop runs as a matrix product
// BANDS: remark: tiles run in bands
__global__ void lowerTimes(const float *in, float *out, int n) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  float sum = 0;
  for (int k = 0; k <= y; ++k)
    sum += in[y * n + k] * in[k * n + x];
  out[y * n + x] = sum;
}
