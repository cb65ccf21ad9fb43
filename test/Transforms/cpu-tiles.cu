// RUN: weft compile %s --target cpu --block 128 --no-alias --small-grid --min-threads 2048 \
// RUN:   --explain --emit ttir 2>&1 >/dev/null | FileCheck %s

template <class T>
__device__ void scanRow(const T *in, T *out, int width) {
  int row = (blockIdx.x * blockDim.x + threadIdx.x) * width;
  T running = 0;
  for (int x = 0; x < width; ++x)
    out[row + x] = running += in[row + x];
}

// CHECK: cpu-tiles.cu:[[#@LINE+1]]: remark: this kernel runs as a tile 1x1x1
__global__ void integers(const int *in, int *out, int width) { scanRow(in, out, width); }

// One row's sum would wait for each addition.
// CHECK: cpu-tiles.cu:[[#@LINE+1]]: remark: this kernel runs as a tile 32x1x1
__global__ void floats(const float *in, float *out, int width) { scanRow(in, out, width); }

// A loop that carries nothing keeps a long tile.
// CHECK: cpu-tiles.cu:[[#@LINE+1]]: remark: this kernel runs as a tile 256x1x1
__global__ void copyColumns(const int *in, int *out, int width, int height) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  for (int y = 0; y < height; ++y)
    out[y * width + x] = in[y * width + x];
}
