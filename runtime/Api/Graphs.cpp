//===- Graphs.cpp - The API for graphs ------------------------------------===//
#include "Api/Transfers.h"
#include "Graph/Capture.h"
#include "cuda_runtime_api.h"

#include <algorithm>

using namespace weft::runtime;

namespace {

Graph &graphOf(cudaGraph_t handle) { return checked(reinterpret_cast<Graph *>(handle)); }
GraphNode &nodeOf(cudaGraphNode_t handle) { return checked(reinterpret_cast<GraphNode *>(handle)); }
ExecutableGraph &executableOf(cudaGraphExec_t handle) {
  return checked(reinterpret_cast<ExecutableGraph *>(handle));
}
cudaGraph_t handleOf(Graph *graph) { return reinterpret_cast<cudaGraph_t>(graph); }
cudaGraphNode_t handleOf(GraphNode &node) { return reinterpret_cast<cudaGraphNode_t>(&node); }

/// Adds a node whose work is `record()`.
template <typename Record>
cudaError_t addNode(cudaGraphNode_t *node, cudaGraph_t handle, const cudaGraphNode_t *dependencies,
                    size_t dependencyCount, cudaGraphNodeType type, Record record) {
  return apiCall([&] {
    require(node && (dependencies || !dependencyCount));
    Graph &graph = graphOf(handle);
    std::vector<size_t> indices;
    for (cudaGraphNode_t dependency : std::span(dependencies, dependencyCount))
      indices.push_back(graph.indexOf(&nodeOf(dependency)));
    *node = handleOf(graph.add(type, record(), std::move(indices)));
  });
}

Work recordKernelNode(const cudaKernelNodeParams *parameters) {
  require(!checked(parameters).extra, cudaErrorNotSupported);
  Kernel &kernel = Kernel::find(Context::current(), parameters->func);
  Launch launch = {parameters->gridDim, parameters->blockDim, parameters->kernelParams,
                   parameters->sharedMemBytes};
  kernel.validate(launch);
  return recordLaunch(kernel, launch);
}

void setKernelNode(GraphNode &node, const cudaKernelNodeParams *parameters) {
  require(node.type == cudaGraphNodeTypeKernel);
  node.work = recordKernelNode(parameters);
}

Work recordGraph(ExecutableGraph graph) {
  return [graph = std::move(graph)](cudaStream_t stream) { graph.launch(stream); };
}

cudaGraphExecUpdateResultInfo compare(const Graph &old, Graph &updated) {
  if (old.nodes.size() != updated.nodes.size())
    return {cudaGraphExecUpdateErrorTopologyChanged, nullptr, nullptr};
  for (GraphNode &node : updated.nodes) {
    if (node.dependencies != old.nodes[node.index].dependencies)
      return {cudaGraphExecUpdateErrorTopologyChanged, handleOf(node), nullptr};
    if (node.type != old.nodes[node.index].type)
      return {cudaGraphExecUpdateErrorNodeTypeChanged, handleOf(node), nullptr};
  }
  return {cudaGraphExecUpdateSuccess, nullptr, nullptr};
}

} // namespace

// The mode only says which unsafe calls CUDA should refuse meanwhile, and none is unsafe here.
cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode) {
  return apiCall([&] {
    Context::current().device.streamOptions(stream);
    captures().begin(stream);
  });
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t *graph) {
  return apiCall([&] {
    checked(graph) = nullptr;
    *graph = handleOf(captures().end(stream).release());
  });
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus *status) {
  return apiCall([&] { checked(status) = captures().status(stream); });
}

cudaError_t cudaGraphCreate(cudaGraph_t *graph, unsigned flags) {
  return apiCall([&] {
    require(graph && flags == 0);
    *graph = handleOf(new Graph());
  });
}

cudaError_t cudaGraphClone(cudaGraph_t *clone, cudaGraph_t graph) {
  return apiCall([&] {
    require(clone);
    *clone = handleOf(new Graph(graphOf(graph)));
  });
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  return apiCall([&] { delete &graphOf(graph); });
}

cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t *nodes, size_t *count) {
  return apiCall([&] {
    std::deque<GraphNode> &all = graphOf(graph).nodes;
    size_t room = nodes ? checked(count) : 0;
    for (size_t index = 0; index < room; ++index)
      nodes[index] = index < all.size() ? handleOf(all[index]) : nullptr;
    checked(count) = nodes ? std::min(room, all.size()) : all.size();
  });
}

cudaError_t cudaGraphNodeGetType(cudaGraphNode_t node, cudaGraphNodeType *type) {
  return apiCall([&] { checked(type) = nodeOf(node).type; });
}

cudaError_t cudaGraphAddEmptyNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                  const cudaGraphNode_t *dependencies, size_t count) {
  return addNode(node, graph, dependencies, count, cudaGraphNodeTypeEmpty, [] { return Work(); });
}

cudaError_t cudaGraphAddKernelNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                   const cudaGraphNode_t *dependencies, size_t count,
                                   const cudaKernelNodeParams *launch) {
  return addNode(node, graph, dependencies, count, cudaGraphNodeTypeKernel,
                 [&] { return recordKernelNode(launch); });
}

cudaError_t cudaGraphAddMemcpyNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                   const cudaGraphNode_t *dependencies, size_t count,
                                   const cudaMemcpy3DParms *copy) {
  return addNode(node, graph, dependencies, count, cudaGraphNodeTypeMemcpy,
                 [&] { return recordCopy(copyOf(checked(copy))); });
}

cudaError_t cudaGraphAddMemcpyNode1D(cudaGraphNode_t *node, cudaGraph_t graph,
                                     const cudaGraphNode_t *dependencies, size_t count, void *to,
                                     const void *from, size_t bytes, cudaMemcpyKind kind) {
  return addNode(node, graph, dependencies, count, cudaGraphNodeTypeMemcpy,
                 [&] { return recordCopy(linearCopy(to, from, bytes, kind)); });
}

cudaError_t cudaGraphAddMemsetNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                   const cudaGraphNode_t *dependencies, size_t count,
                                   const cudaMemsetParams *fill) {
  return addNode(node, graph, dependencies, count, cudaGraphNodeTypeMemset, [&] {
    unsigned valueBytes = checked(fill).elementSize;
    require(valueBytes == 1 || valueBytes == 2 || valueBytes == 4);
    size_t widthBytes = fill->width * valueBytes;
    return recordFill({pitched(fill->dst, fill->height > 1 ? fill->pitch : widthBytes), widthBytes,
                       fill->height, fill->value, valueBytes});
  });
}

cudaError_t cudaGraphAddHostNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                 const cudaGraphNode_t *dependencies, size_t count,
                                 const cudaHostNodeParams *call) {
  return addNode(node, graph, dependencies, count, cudaGraphNodeTypeHost,
                 [&] { return recordHostCall(checked(call)); });
}

cudaError_t cudaGraphAddChildGraphNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                       const cudaGraphNode_t *dependencies, size_t count,
                                       cudaGraph_t child) {
  return addNode(node, graph, dependencies, count, cudaGraphNodeTypeGraph,
                 [&] { return recordGraph(ExecutableGraph(graphOf(child))); });
}

cudaError_t cudaGraphAddMemAllocNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                     const cudaGraphNode_t *dependencies, size_t count,
                                     cudaMemAllocNodeParams *allocation) {
  return addNode(node, graph, dependencies, count, cudaGraphNodeTypeMemAlloc, [&] {
    require(checked(allocation).poolProps.location.id == Context::current().ordinal,
            cudaErrorNotSupported);
    check(cudaMalloc(&allocation->dptr, allocation->bytesize));
    return Work();
  });
}

cudaError_t cudaGraphAddMemFreeNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                    const cudaGraphNode_t *dependencies, size_t count,
                                    void *pointer) {
  return addNode(node, graph, dependencies, count, cudaGraphNodeTypeMemFree,
                 [&] { return recordFree(pointer); });
}

cudaError_t cudaGraphAddDependencies(cudaGraph_t handle, const cudaGraphNode_t *from,
                                     const cudaGraphNode_t *to, size_t count) {
  return apiCall([&] {
    require(!count || (from && to));
    Graph &graph = graphOf(handle);
    for (size_t edge = 0; edge < count; ++edge)
      graph.nodes[graph.indexOf(&nodeOf(to[edge]))].dependencies.push_back(
          graph.indexOf(&nodeOf(from[edge])));
  });
}

cudaError_t cudaGraphKernelNodeSetParams(cudaGraphNode_t node, const cudaKernelNodeParams *launch) {
  return apiCall([&] { setKernelNode(nodeOf(node), launch); });
}

// The flags concern uploading, priorities and memory pools, none of which a graph has here.
cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t *executable, cudaGraph_t graph,
                                          unsigned long long) {
  return apiCall([&] {
    require(executable);
    *executable = reinterpret_cast<cudaGraphExec_t>(new ExecutableGraph(graphOf(graph)));
  });
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t *executable, cudaGraph_t graph,
                                 unsigned long long flags) {
  return cudaGraphInstantiateWithFlags(executable, graph, flags);
}

cudaError_t cudaGraphExecKernelNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                             const cudaKernelNodeParams *launch) {
  return apiCall([&] {
    std::deque<GraphNode> &nodes = executableOf(executable).graph.nodes;
    require(nodeOf(node).index < nodes.size());
    setKernelNode(nodes[nodeOf(node).index], launch);
  });
}

cudaError_t cudaGraphExecUpdate(cudaGraphExec_t executable, cudaGraph_t graph,
                                cudaGraphExecUpdateResultInfo *result) {
  return apiCall([&] {
    checked(result) = compare(executableOf(executable).graph, graphOf(graph));
    require(result->result == cudaGraphExecUpdateSuccess, cudaErrorGraphExecUpdateFailure);
    executableOf(executable).graph = graphOf(graph);
  });
}

// A graph has nothing of its own on the device.
cudaError_t cudaGraphUpload(cudaGraphExec_t executable, cudaStream_t) {
  return apiCall([&] { executableOf(executable); });
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t executable, cudaStream_t stream) {
  return apiCall([&] {
    Context::current();
    if (captures().isCapturing(stream))
      captures().add(stream, cudaGraphNodeTypeGraph, recordGraph(executableOf(executable)));
    else
      executableOf(executable).launch(stream);
  });
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t executable) {
  return apiCall([&] { delete &executableOf(executable); });
}
