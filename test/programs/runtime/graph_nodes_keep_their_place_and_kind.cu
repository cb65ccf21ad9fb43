// Setting a node's parameters keeps it cooperative, and never touches another graph's node.
#include "../../../conformance/check.h"

#include <cooperative_groups.h>

__global__ void put(int *cell, int value) {
  *cell = cooperative_groups::this_grid().is_valid() ? value : -value;
}

int main() {
  DeviceArray<int> out(1);
  int *cell = out.get(), value = 1;
  void *arguments[] = {&cell, &value};
  cudaKernelNodeParams launch = {reinterpret_cast<void *>(put), 1, 1, 0, arguments, nullptr};

  cudaStream_t stream;
  cudaGraph_t graph;
  CUDA(cudaStreamCreate(&stream));
  CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  CUDA(cudaLaunchCooperativeKernel(launch.func, 1, 1, arguments, 0, stream));
  CUDA(cudaStreamEndCapture(stream, &graph));
  cudaGraphNode_t first, branch, inner;
  size_t count = 1;
  CUDA(cudaGraphGetNodes(graph, &first, &count));

  cudaGraphNodeParams never = {cudaGraphNodeTypeConditional};
  never.conditional.type = cudaGraphCondTypeIf;
  never.conditional.size = 1;
  CUDA(cudaGraphConditionalHandleCreate(&never.conditional.handle, graph, 0,
                                        cudaGraphCondAssignDefault));
  CUDA(cudaGraphAddNode(&branch, graph, &first, 1, &never));
  CUDA(cudaGraphAddKernelNode(&inner, never.conditional.phGraph_out[0], nullptr, 0, &launch));

  cudaGraphExec_t executable;
  CUDA(cudaGraphInstantiate(&executable, graph, 0));
  value = 2;
  CUDA(cudaGraphExecKernelNodeSetParams(executable, first, &launch));
  value = 3;
  EXPECT(cudaGraphExecKernelNodeSetParams(executable, inner, &launch) == cudaErrorNotSupported);
  cudaGetLastError();
  CUDA(cudaGraphLaunch(executable, stream));
  expectEqual("stored", out.read(), {2});
  return pass();
}
