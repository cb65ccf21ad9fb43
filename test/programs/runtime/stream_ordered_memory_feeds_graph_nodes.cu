// Memory from the default pool and from a graph's own nodes holds what kernels write, and a kernel
// node takes new arguments between launches.
#include "../../../conformance/check.h"

constexpr int count = 96;

__global__ void addTo(int *to, const int *from, int amount) {
  to[threadIdx.x] = from[threadIdx.x] + amount;
}

int main() {
  cudaMemPool_t pool;
  uint64_t threshold = UINT64_MAX;
  CUDA(cudaDeviceGetDefaultMemPool(&pool, 0));
  CUDA(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &threshold));
  DeviceArray<int> values(count);
  int *result = values.get(), *staged;
  cudaStream_t stream;
  CUDA(cudaStreamCreate(&stream));
  CUDA(cudaMallocAsync(&staged, count * sizeof(int), stream));
  addTo<<<1, count, 0, stream>>>(staged, result, 3);
  addTo<<<1, count, 0, stream>>>(result, staged, 3);
  CUDA(cudaFreeAsync(staged, stream));

  cudaGraph_t graph;
  cudaGraphNode_t allocated, added, copied, freed;
  CUDA(cudaGraphCreate(&graph, 0));
  cudaMemAllocNodeParams allocation = {};
  allocation.poolProps.allocType = cudaMemAllocationTypePinned;
  allocation.poolProps.location = {cudaMemLocationTypeDevice, 0};
  allocation.bytesize = count * sizeof(int);
  CUDA(cudaGraphAddMemAllocNode(&allocated, graph, nullptr, 0, &allocation));
  int amount = 11;
  void *arguments[] = {&allocation.dptr, &result, &amount};
  cudaKernelNodeParams launch = {reinterpret_cast<void *>(addTo), 1, count, 0, arguments, nullptr};
  CUDA(cudaGraphAddKernelNode(&added, graph, &allocated, 1, &launch));
  CUDA(cudaGraphAddMemcpyNode1D(&copied, graph, &added, 1, result, allocation.dptr,
                                allocation.bytesize, cudaMemcpyDeviceToDevice));
  CUDA(cudaGraphAddMemFreeNode(&freed, graph, &copied, 1, allocation.dptr));

  cudaGraphExec_t executable;
  CUDA(cudaGraphInstantiate(&executable, graph, 0));
  amount = 101;
  CUDA(cudaGraphLaunch(executable, stream));
  CUDA(cudaGraphExecKernelNodeSetParams(executable, added, &launch));
  CUDA(cudaGraphLaunch(executable, stream));
  expectEqual("values", values.read(), std::vector<int>(count, 3 + 3 + 11 + 101));
  CUDA(cudaGraphExecDestroy(executable));
  CUDA(cudaGraphDestroy(graph));
  return pass();
}
