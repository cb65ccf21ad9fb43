// RUN: rm -rf %t && mkdir -p %t && weftcc %s -o %t/app
// DEFINE: %{run} = env WEFT_LOG=1 WEFT_CACHE_DIR=%t/cache

// Each kernel updates memory in place, so a rehearsal that the program could see would show.
// RUN: %{run} WEFT_TUNE=1 %t/app 2>&1 | FileCheck %s --check-prefixes=TUNE,RIGHT
// TUNE: tuning scale({{.+}}): candidate 0 takes
// TUNE: tuning scale({{.+}}): candidate 1 takes
// TUNE: tuning scale({{.+}}): candidate {{[0-9]}} wins
// TUNE: tuning count({{.+}}): candidate {{[0-9]}} wins
// TUNE: tuning indirect({{.+}}): skipped, because it follows a pointer that is not an argument
// TUNE: tuning onHost({{.+}}): skipped, because it writes memory that this runtime did not allocate
// RIGHT: value 13, calls 4096, host 1

// A later run finds the records, and times nothing.
// RUN: ls %t/cache/*/*.tuning | count 2
// RUN: %{run} WEFT_TUNE=1 %t/app 2>&1 | FileCheck %s --check-prefix=RIGHT --implicit-check-not=takes
// RUN: %{run} %t/app 2>&1 | FileCheck %s --check-prefix=RIGHT --implicit-check-not=tuning
// RUN: %{run} WEFT_TUNE=0 %t/app 2>&1 | FileCheck %s --check-prefix=RIGHT --implicit-check-not=candidate

// A damaged record is made again.
// RUN: truncate --size=20 %t/cache/*/*.tuning
// RUN: %{run} WEFT_TUNE=1 %t/app 2>&1 | FileCheck %s --check-prefixes=TUNE,RIGHT

// RUN: not env WEFT_TUNE=yes %t/app 2>&1 | FileCheck %s --check-prefix=BAD
// BAD: WEFT_TUNE is 'yes'; expected a number from 0 to 1

// RUN: not weft compile %s --kernel scale --candidate 99 2>&1 | FileCheck %s --check-prefix=RANGE
// RANGE: error: 'scale{{.*}}' has no candidate 99; its last is

#include <cstdio>

constexpr int threads = 256, blocks = 16, size = threads * blocks;

__device__ int calls;

__device__ int id() { return blockIdx.x * blockDim.x + threadIdx.x; }

__global__ void scale(const int *in, int *out) { out[id()] = 3 * in[id()] + 2; }
__global__ void count(int *values) {
  atomicAdd(&values[id()], 10);
  atomicAdd(&calls, 1);
}
__global__ void indirect(int **table) { ++table[0][id()]; }
__global__ void onHost(int *values) { ++values[id()]; }

int main() {
  static int host[size];
  int *values, **table;
  if (cudaMallocManaged(&values, sizeof host) != cudaSuccess)
    return 1;
  cudaMallocManaged(&table, sizeof values);
  cudaMemset(values, 0, sizeof host);
  *table = values;
  scale<<<blocks, threads>>>(values, values);

  // A captured launch is tuned when its graph runs.
  cudaStream_t stream;
  cudaGraph_t graph;
  cudaGraphExec_t executable;
  cudaStreamCreate(&stream);
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  count<<<blocks, threads, 0, stream>>>(values);
  cudaStreamEndCapture(stream, &graph);
  cudaGraphInstantiate(&executable, graph, 0);
  cudaGraphLaunch(executable, stream);

  indirect<<<blocks, threads>>>(table);
  cudaHostRegister(host, sizeof host, cudaHostRegisterMapped);
  onHost<<<blocks, threads>>>(host);
  int counted = 0;
  cudaMemcpyFromSymbol(&counted, calls, sizeof counted);
  std::printf("value %d, calls %d, host %d\n", values[size - 1], counted, host[size - 1]);
}
