// REQUIRES: x86_64
// DEFINE: %{compile} = weft compile %s --target cpu:skylake-avx512 --block 256 --no-alias --small-grid
// RUN: %{compile} --kernel histogram --emit ttir | FileCheck %s --check-prefix=PRIVATE
// RUN: %{compile} --kernel signalledHistogram --emit ttir | FileCheck %s --check-prefix=SHARED
// RUN: %{compile} --kernel floatHistogram --emit ttir | FileCheck %s --check-prefix=PRIVATE
// RUN: %{compile} --kernel floatHistogram --fp-order=strict --emit ttir | FileCheck %s --check-prefix=SHARED
// RUN: %{compile} --kernel takeTickets --emit cpu-llvm | FileCheck %s --check-prefix=TICKETS
// RUN: %{compile} --kernel resample --emit cpu-llvm | FileCheck %s --check-prefix=WINDOW
// RUN: %{compile} --kernel rareBranch --emit cpu-llvm | FileCheck %s --check-prefix=RARE
// RUN: %{compile} --kernel stagedSums --emit cpu-llvm | FileCheck %s --check-prefix=SUMS
// RUN: weft compile %s --target cpu:skylake-avx512 --kernel storedAddresses --emit cpu-llvm | FileCheck %s --check-prefix=STORED

// PRIVATE: tt.atomic_rmw {{.*}}weft.deferrable
// SHARED-NOT: weft.deferrable
// SHARED: tt.return
__global__ void histogram(const int *keys, int *bins) {
  atomicAdd(bins + keys[blockIdx.x * 256 + threadIdx.x], 1);
}

__global__ void signalledHistogram(const int *keys, int *bins, int *done) {
  atomicAdd(bins + keys[blockIdx.x * 256 + threadIdx.x], 1);
  __threadfence();
  atomicAdd(done, 1);
}

__global__ void floatHistogram(const int *keys, float *bins) {
  atomicAdd(bins + keys[blockIdx.x * 256 + threadIdx.x], 0.1f);
}

// TICKETS: vector.reduce.add
// TICKETS: atomicrmw add
__global__ void takeTickets(const int *sizes, int *next, int *starts) {
  int i = blockIdx.x * 256 + threadIdx.x;
  starts[i] = atomicAdd(next, sizes[i]);
}

// WINDOW: llvm.x86.avx512.permvar
__global__ void resample(const float *in, float *out, float scale) {
  int i = blockIdx.x * 256 + threadIdx.x;
  out[i] = in[int(i * scale)];
}

// RARE: fcmp
// RARE: br i1
// RARE: llvm.sqrt
__global__ void rareBranch(float *data) {
  float x = data[blockIdx.x * 256 + threadIdx.x];
  if (x > 100)
    x = sqrtf(x) / (x + 1) + 3 / x;
  data[blockIdx.x * 256 + threadIdx.x] = x;
}

// SUMS: %[[SUM:.*]] = phi <64 x float>
// SUMS-NOT: store
// SUMS: llvm.fma.v64f32({{.*}}%[[SUM]])
__global__ void stagedSums(const float *in, float *out, int n) {
  __shared__ float staged[512];
  staged[threadIdx.x] = staged[threadIdx.x + 256] = in[threadIdx.x];
  __syncthreads();
  float sum = 0;
  for (int k = 0; k < n; ++k)
    sum += staged[k] * staged[threadIdx.x + k];
  out[threadIdx.x] = sum;
}

// The address takes just too much arithmetic to be computed again after the barrier.
// STORED: llvm.masked.gather
#define SIX(step) step step step step step step
__global__ void storedAddresses(const unsigned *in, const int *table, int *out, unsigned n, unsigned m) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned x = in[i];
  x = (x ^ x >> 15) * 2654435761u;
  x = (x ^ x >> 15) * 2654435761u;
  x = (x ^ x >> 15) * 2654435761u;
  x = (x ^ x >> 15) * 2654435761u;
  SIX(x = (x ^ n) + m; x = (x ^ n) + m; x = (x ^ n) + m; x = (x ^ n) + m;)
  x = (x ^ n) + m;
  const int *entry = table + (int)x;
  out[i] = *entry;
  __syncthreads();
  out[i ^ 1] += *entry;
}
