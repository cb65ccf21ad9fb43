// DEFINE: %{pointers} = {"alias_class": 0}, {"alias_class": 1}
// DEFINE: %{recover} = weft compile %s --block 256 --assume %t.launch --emit simt -o %t.mlir --kernel
// DEFINE: %{show} = weft-opt %t.mlir --weft-recover-axes | FileCheck %s --check-prefix
// RUN: echo '{"small_grid": true, "min_threads": 2048, "slots": [%{pointers}]}' > %t.launch
// RUN: %{recover} flatIndex && %{show} FLAT
// RUN: %{recover} digitsOfOneId && %{show} DIGITS
// RUN: %{recover} stridedLoop && %{show} STRIDED
// RUN: %{recover} tripsCollide && %{show} KEPT
// RUN: %{recover} exchanges && %{show} KEPT

// KEPT-NOT: simt.thread_space
// KEPT: return

// FLAT: simt.thread_space %c1000_i32, %{{.+}}, %c1_i32 for 1
// FLAT-NOT: {{div|rem}}
__global__ void flatIndex(const float *in, float *out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = in[i % 1000 * 700 + i / 1000];
}

// The columns are along x, although the grid has them along y.
// DIGITS: %[[Y:.+]] = simt.grid_dim 1
// DIGITS: %[[COLUMNS:.+]] = arith.muli %[[Y]], %c16_i32
// DIGITS: simt.thread_space %[[COLUMNS]], %{{.+}}, %c1_i32 for 3
// DIGITS-NOT: {{div|rem|thread_id|block_id}}
__global__ void digitsOfOneId(const float *in, float *out) {
  int row = blockIdx.x * 16 + threadIdx.x / 16, column = blockIdx.y * 16 + threadIdx.x % 16;
  out[row * 1000 + column] = in[row] * in[column];
}

// STRIDED: simt.thread_space %c700_i32, %c1000_i32, %c1_i32 for 1 {programs_per_block = 128
// STRIDED-NOT: scf.for
__global__ void stridedLoop(const float *in, float *out) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < 700000; i += gridDim.x * blockDim.x)
    out[i % 1000 * 700 + i / 1000] = in[i];
}

__global__ void tripsCollide(const float *in, float *out) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < 700000; i += gridDim.x * blockDim.x)
    out[i % 1000 * 699 + i / 1000] = in[i];
}

__global__ void exchanges(const float *in, float *out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = __shfl_xor_sync(~0u, in[i % 1000 * 700 + i / 1000], 1);
}
