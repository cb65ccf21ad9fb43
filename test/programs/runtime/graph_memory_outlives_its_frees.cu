// A graph allocates memory that is freed outside it, is launched again, and is then destroyed while
// the memory is still in use.
#include "../../../conformance/check.h"

constexpr size_t bytes = 8 << 20;

__global__ void set(int *cell, int value) { *cell = value; }

size_t usedBytes() {
  size_t used;
  CUDA(cudaDeviceGetGraphMemAttribute(0, cudaGraphMemAttrUsedMemCurrent, &used));
  return used;
}

int main() {
  cudaStream_t stream;
  cudaGraph_t graph;
  cudaGraphExec_t executable;
  int *cells, seen = 0;
  CUDA(cudaStreamCreate(&stream));
  CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  CUDA(cudaMallocAsync(&cells, bytes, stream));
  set<<<1, 1, 0, stream>>>(cells, 7);
  CUDA(cudaStreamEndCapture(stream, &graph));
  CUDA(cudaGraphInstantiate(&executable, graph, 0));
  CUDA(cudaGraphDestroy(graph));

  CUDA(cudaGraphLaunch(executable, stream));
  CUDA(cudaFreeAsync(cells, stream));
  CUDA(cudaGraphLaunch(executable, stream));
  CUDA(cudaGraphExecDestroy(executable));
  CUDA(cudaMemcpy(&seen, cells, sizeof seen, cudaMemcpyDeviceToHost));
  EXPECT(seen == 7 && usedBytes() >= bytes);
  CUDA(cudaFree(cells));
  CUDA(cudaDeviceGraphMemTrim(0));
  EXPECT(usedBytes() == 0);
  return pass();
}
