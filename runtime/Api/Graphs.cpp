//===- Graphs.cpp - The API for capturing, inspecting and launching graphs ===//
#include "Graph/Capture.h"
#include "cuda_runtime_api.h"

#include <algorithm>

using namespace weft::runtime;

namespace {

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

/// As CUDA answers with a list: only its length if there is no room, and otherwise what fits.
void giveNodes(const std::vector<cudaGraphNode_t> &all, cudaGraphNode_t *nodes, size_t &count) {
  size_t room = nodes ? count : 0;
  for (size_t index = 0; index < room; ++index)
    nodes[index] = index < all.size() ? all[index] : nullptr;
  count = nodes ? std::min(room, all.size()) : all.size();
}

} // namespace

// The mode only says which unsafe calls CUDA should refuse meanwhile, and none is unsafe here.
cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode) {
  return apiCall([&] {
    Context::current().device.streamOptions(stream);
    captures().begin(stream);
  });
}

cudaError_t cudaStreamBeginCaptureToGraph(cudaStream_t stream, cudaGraph_t handle,
                                          const cudaGraphNode_t *dependencies,
                                          const cudaGraphEdgeData *, size_t count,
                                          cudaStreamCaptureMode) {
  return apiCall([&] {
    Context::current().device.streamOptions(stream);
    Graph &graph = graphOf(handle);
    captures().begin(stream, &graph, graph.indicesOf(dependencies, count));
  });
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t *graph) {
  return apiCall([&] {
    cudaGraph_t unwanted = nullptr;
    cudaGraph_t &result = graph ? *graph : unwanted;
    result = nullptr;
    result = handleOf(captures().end(stream));
  });
}

cudaError_t cudaStreamGetCaptureInfo(cudaStream_t stream, cudaStreamCaptureStatus *status,
                                     unsigned long long *id, cudaGraph_t *graph,
                                     const cudaGraphNode_t **dependencies, size_t *count) {
  return apiCall([&] {
    checked(status) = captures().status(stream);
    if (*status != cudaStreamCaptureStatusActive)
      return;
    Captures::Description capture = captures().describe(stream);
    if (id)
      *id = capture.id;
    if (graph)
      *graph = handleOf(capture.graph);
    if (dependencies)
      *dependencies = capture.lastNodes.data();
    if (count)
      *count = capture.lastNodes.size();
  });
}

cudaError_t cudaStreamUpdateCaptureDependencies(cudaStream_t stream, cudaGraphNode_t *dependencies,
                                                size_t count, unsigned flags) {
  return apiCall([&] {
    require(flags <= cudaStreamSetCaptureDependencies);
    captures().follow(stream, dependencies, count, flags == cudaStreamSetCaptureDependencies);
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
    std::vector<cudaGraphNode_t> all;
    for (GraphNode &node : graphOf(graph).nodes)
      all.push_back(handleOf(node));
    giveNodes(all, nodes, checked(count));
  });
}

cudaError_t cudaGraphGetRootNodes(cudaGraph_t graph, cudaGraphNode_t *nodes, size_t *count) {
  return apiCall([&] {
    std::vector<cudaGraphNode_t> roots;
    for (GraphNode &node : graphOf(graph).nodes)
      if (node.dependencies.empty())
        roots.push_back(handleOf(node));
    giveNodes(roots, nodes, checked(count));
  });
}

cudaError_t cudaGraphGetEdges(cudaGraph_t graph, cudaGraphNode_t *from, cudaGraphNode_t *to,
                              size_t *count) {
  return apiCall([&] {
    require(!from == !to);
    std::deque<GraphNode> &nodes = graphOf(graph).nodes;
    std::vector<cudaGraphNode_t> sources, targets;
    for (GraphNode &node : nodes)
      for (size_t dependency : node.dependencies) {
        sources.push_back(handleOf(nodes[dependency]));
        targets.push_back(handleOf(node));
      }
    size_t room = checked(count);
    giveNodes(sources, from, room);
    giveNodes(targets, to, *count);
  });
}

cudaError_t cudaGraphNodeGetDependencies(cudaGraphNode_t handle, cudaGraphNode_t *nodes,
                                         size_t *count) {
  return apiCall([&] {
    const GraphNode &node = nodeOf(handle);
    std::vector<cudaGraphNode_t> dependencies;
    dependencies.reserve(node.dependencies.size());
    for (size_t index : node.dependencies)
      dependencies.push_back(handleOf(node.owner->nodes[index]));
    giveNodes(dependencies, nodes, checked(count));
  });
}

cudaError_t cudaGraphNodeGetType(cudaGraphNode_t node, cudaGraphNodeType *type) {
  return apiCall([&] { checked(type) = nodeOf(node).type; });
}

cudaError_t cudaGraphAddDependencies(cudaGraph_t handle, const cudaGraphNode_t *from,
                                     const cudaGraphNode_t *to, size_t count) {
  return apiCall([&] {
    Graph &graph = graphOf(handle);
    std::vector<size_t> sources = graph.indicesOf(from, count),
                        targets = graph.indicesOf(to, count);
    for (size_t edge = 0; edge < count; ++edge)
      graph.nodes[targets[edge]].dependencies.push_back(sources[edge]);
  });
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

cudaError_t cudaGraphExecUpdate(cudaGraphExec_t executable, cudaGraph_t graph,
                                cudaGraphExecUpdateResultInfo *result) {
  return apiCall([&] {
    checked(result) = compare(executableOf(executable).graph, graphOf(graph));
    require(result->result == cudaGraphExecUpdateSuccess, cudaErrorGraphExecUpdateFailure);
    executableOf(executable).update(graphOf(graph));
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
