// RUN: weft compile %s --emit module -o %t.weftmod
// DEFINE: %{run} = weft compile %t.weftmod --emit simt --block 64 --no-alias --small-grid --kernel
// DEFINE: %{pass} = weft-opt --weft-remove-staging --weft-simplify
// RUN: %{run} reads_from_the_source | %{pass} | FileCheck %s --implicit-check-not=shared \
// RUN:   --implicit-check-not=simt.barrier
// RUN: %{run} cell_may_be_unwritten | %{pass} | FileCheck %s --check-prefix=STAYS
// RUN: %{run} only_some_threads_write | %{pass} | FileCheck %s --check-prefix=STAYS
// RUN: %{run} source_is_overwritten | %{pass} | FileCheck %s --check-prefix=STAYS

// CHECK: simt.shared_bytes
// CHECK: simt.load %arg0
// CHECK: simt.store %arg1
__global__ void reads_from_the_source(const float *in, float *out) {
  __shared__ float tile[64];
  tile[threadIdx.x] = in[threadIdx.x];
  __syncthreads();
  out[threadIdx.x] = tile[5];
}

// STAYS: %[[TILE:.+]] = simt.buffer shared
// STAYS: simt.barrier
// STAYS: simt.load %[[TILE]]
__global__ void cell_may_be_unwritten(const float *in, float *out) {
  __shared__ float tile[65];
  tile[threadIdx.x] = in[threadIdx.x];
  __syncthreads();
  out[threadIdx.x] = tile[threadIdx.x + 1];
}

__global__ void only_some_threads_write(const float *in, float *out, unsigned n) {
  __shared__ float tile[64];
  if (threadIdx.x < n)
    tile[threadIdx.x] = in[threadIdx.x];
  __syncthreads();
  out[threadIdx.x] = tile[5];
}

__global__ void source_is_overwritten(float *data) {
  __shared__ float tile[64];
  tile[threadIdx.x] = data[threadIdx.x];
  __syncthreads();
  data[threadIdx.x] = tile[5];
}
