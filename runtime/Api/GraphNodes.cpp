//===- GraphNodes.cpp - The API for adding and changing the nodes of a graph ===//
#include "Api/Transfers.h"
#include "Graph/Memory.h"
#include "cuda_runtime_api.h"

using namespace weft::runtime;

namespace {

Work record(const cudaKernelNodeParams &parameters) {
  require(!parameters.extra, cudaErrorNotSupported);
  Kernel &kernel = Kernel::find(Context::current(), parameters.func);
  Launch launch = {parameters.gridDim, parameters.blockDim, parameters.kernelParams,
                   parameters.sharedMemBytes};
  kernel.validate(launch);
  return RecordedLaunch(parameters.func, kernel, launch);
}

Work record(const cudaMemcpy3DParms &copy) { return recordCopy(copyOf(copy)); }
Work record(const cudaHostNodeParams &call) { return recordHostCall(call); }
Work record(const Graph &child) { return recordGraph(ExecutableGraph(child)); }

Work record(const cudaMemsetParams &fill) {
  unsigned valueBytes = fill.elementSize;
  require(valueBytes == 1 || valueBytes == 2 || valueBytes == 4);
  size_t widthBytes = fill.width * valueBytes;
  return recordFill({pitched(fill.dst, fill.height > 1 ? fill.pitch : widthBytes), widthBytes,
                     fill.height, fill.value, valueBytes});
}

Work record(cudaMemAllocNodeParams &allocation) {
  Context &context = Context::current();
  require(allocation.poolProps.location.id == context.ordinal, cudaErrorNotSupported);
  return recordAllocation(context, allocation.bytesize, allocation.dptr);
}

Work record(cudaGraphNodeParams &parameters) {
  switch (parameters.type) {
  case cudaGraphNodeTypeKernel:
    return record(parameters.kernel);
  case cudaGraphNodeTypeMemcpy:
    return record(parameters.memcpy.copyParams);
  case cudaGraphNodeTypeMemset:
    return record(parameters.memset);
  case cudaGraphNodeTypeHost:
    return record(parameters.host);
  case cudaGraphNodeTypeGraph:
    return record(graphOf(parameters.graph.graph));
  case cudaGraphNodeTypeMemAlloc:
    return record(parameters.alloc);
  case cudaGraphNodeTypeMemFree:
    return recordFree(parameters.free.dptr);
  case cudaGraphNodeTypeEmpty:
    return {};
  case cudaGraphNodeTypeConditional: {
    // Its work is known when the graph is instantiated.
    auto [handle, type, size, bodies] = parameters.conditional;
    require(handle && size >= 1 &&
            (type == cudaGraphCondTypeSwitch || size <= (type == cudaGraphCondTypeIf ? 2 : 1)));
    return {};
  }
  }
  fail(cudaErrorNotSupported);
}

void addBodies(Conditional &conditional, cudaConditionalNodeParams &parameters) {
  conditional.type = parameters.type;
  conditional.value = reinterpret_cast<const void *>(parameters.handle);
  conditional.bodies.resize(parameters.size);
  for (Graph &body : conditional.bodies) {
    body.isBody = true;
    conditional.handles.push_back(handleOf(&body));
  }
  parameters.phGraph_out = conditional.handles.data();
}

/// Adds a node whose work is `makeWork()`.
template <typename MakeWork>
cudaError_t addNode(cudaGraphNode_t *node, cudaGraph_t handle, const cudaGraphNode_t *dependencies,
                    size_t count, cudaGraphNodeType type, MakeWork makeWork) {
  return apiCall([&] {
    require(node);
    Graph &graph = graphOf(handle);
    std::vector<size_t> indices = graph.indicesOf(dependencies, count);
    *node = handleOf(graph.add(type, makeWork(), std::move(indices)));
  });
}

/// Changes a node, or else its copy in `executable`.
template <typename Parameters>
cudaError_t setNode(std::optional<cudaGraphExec_t> executable, cudaGraphNode_t handle,
                    cudaGraphNodeType type, const Parameters *parameters) {
  return apiCall([&] {
    const GraphNode &node = nodeOf(handle);
    if (executable && node.owner->isBody)
      fail(cudaErrorNotSupported, "a node inside a conditional node cannot be set in an executable "
                                  "graph; set it in its own graph and call cudaGraphExecUpdate");
    std::deque<GraphNode> &nodes =
        executable ? executableOf(*executable).graph.nodes : node.owner->nodes;
    require(node.index < nodes.size() && nodes[node.index].type == type);
    Work &work = nodes[node.index].work;
    Work earlier = std::exchange(work, record(checked(parameters)));
    if (const auto *launch = earlier.target<RecordedLaunch>())
      work.target<RecordedLaunch>()->inherit(*launch);
  });
}

} // namespace

cudaError_t cudaGraphConditionalHandleCreate(cudaGraphConditionalHandle *handle, cudaGraph_t graph,
                                             unsigned valueAtLaunch, unsigned flags) {
  return apiCall([&] {
    require(handle && flags <= cudaGraphCondAssignDefault);
    void *value = nullptr;
    check(cudaMalloc(&value, sizeof valueAtLaunch));
    graphOf(graph).preparations.push_back(recordOwnership(value));
    Context::current().clear(value, sizeof valueAtLaunch);
    if (flags == cudaGraphCondAssignDefault)
      graphOf(graph).preparations.push_back(
          record(cudaMemsetParams{value, 0, valueAtLaunch, sizeof valueAtLaunch, 1, 1}));
    *handle = reinterpret_cast<uintptr_t>(value);
  });
}

cudaError_t cudaGraphAddNode(cudaGraphNode_t *node, cudaGraph_t graph,
                             const cudaGraphNode_t *dependencies, size_t count,
                             cudaGraphNodeParams *parameters) {
  return apiCall([&] {
    check(addNode(node, graph, dependencies, count, checked(parameters).type,
                  [&] { return record(*parameters); }));
    if (parameters->type == cudaGraphNodeTypeConditional)
      addBodies(nodeOf(*node).conditional, parameters->conditional);
  });
}

cudaError_t cudaGraphAddEmptyNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                  const cudaGraphNode_t *dependencies, size_t count) {
  return addNode(node, graph, dependencies, count, cudaGraphNodeTypeEmpty, [&] { return Work(); });
}

cudaError_t cudaGraphAddKernelNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                   const cudaGraphNode_t *dependencies, size_t count,
                                   const cudaKernelNodeParams *launch) {
  return addNode(node, graph, dependencies, count, cudaGraphNodeTypeKernel,
                 [&] { return record(checked(launch)); });
}

cudaError_t cudaGraphAddMemcpyNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                   const cudaGraphNode_t *dependencies, size_t count,
                                   const cudaMemcpy3DParms *copy) {
  return addNode(node, graph, dependencies, count, cudaGraphNodeTypeMemcpy,
                 [&] { return record(checked(copy)); });
}

cudaError_t cudaGraphAddMemsetNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                   const cudaGraphNode_t *dependencies, size_t count,
                                   const cudaMemsetParams *fill) {
  return addNode(node, graph, dependencies, count, cudaGraphNodeTypeMemset,
                 [&] { return record(checked(fill)); });
}

cudaError_t cudaGraphAddHostNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                 const cudaGraphNode_t *dependencies, size_t count,
                                 const cudaHostNodeParams *call) {
  return addNode(node, graph, dependencies, count, cudaGraphNodeTypeHost,
                 [&] { return record(checked(call)); });
}

cudaError_t cudaGraphAddMemcpyNode1D(cudaGraphNode_t *node, cudaGraph_t graph,
                                     const cudaGraphNode_t *dependencies, size_t count, void *to,
                                     const void *from, size_t bytes, cudaMemcpyKind kind) {
  return addNode(node, graph, dependencies, count, cudaGraphNodeTypeMemcpy,
                 [&] { return recordCopy(linearCopy(to, from, bytes, kind)); });
}

cudaError_t cudaGraphAddChildGraphNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                       const cudaGraphNode_t *dependencies, size_t count,
                                       cudaGraph_t child) {
  return addNode(node, graph, dependencies, count, cudaGraphNodeTypeGraph,
                 [&] { return record(graphOf(child)); });
}

cudaError_t cudaGraphAddMemAllocNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                     const cudaGraphNode_t *dependencies, size_t count,
                                     cudaMemAllocNodeParams *allocation) {
  return addNode(node, graph, dependencies, count, cudaGraphNodeTypeMemAlloc,
                 [&] { return record(checked(allocation)); });
}

cudaError_t cudaGraphAddMemFreeNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                    const cudaGraphNode_t *dependencies, size_t count,
                                    void *pointer) {
  return addNode(node, graph, dependencies, count, cudaGraphNodeTypeMemFree,
                 [&] { return recordFree(pointer); });
}

cudaError_t cudaGraphKernelNodeGetParams(cudaGraphNode_t node, cudaKernelNodeParams *launch) {
  return apiCall(
      [&] { checked(launch) = checked(nodeOf(node).work.target<RecordedLaunch>()).parameters(); });
}

cudaError_t cudaGraphKernelNodeSetParams(cudaGraphNode_t node, const cudaKernelNodeParams *launch) {
  return setNode(std::nullopt, node, cudaGraphNodeTypeKernel, launch);
}

cudaError_t cudaGraphExecKernelNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                             const cudaKernelNodeParams *launch) {
  return setNode(executable, node, cudaGraphNodeTypeKernel, launch);
}

cudaError_t cudaGraphMemcpyNodeSetParams(cudaGraphNode_t node, const cudaMemcpy3DParms *copy) {
  return setNode(std::nullopt, node, cudaGraphNodeTypeMemcpy, copy);
}

cudaError_t cudaGraphExecMemcpyNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                             const cudaMemcpy3DParms *copy) {
  return setNode(executable, node, cudaGraphNodeTypeMemcpy, copy);
}

cudaError_t cudaGraphMemsetNodeSetParams(cudaGraphNode_t node, const cudaMemsetParams *fill) {
  return setNode(std::nullopt, node, cudaGraphNodeTypeMemset, fill);
}

cudaError_t cudaGraphExecMemsetNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                             const cudaMemsetParams *fill) {
  return setNode(executable, node, cudaGraphNodeTypeMemset, fill);
}

cudaError_t cudaGraphHostNodeSetParams(cudaGraphNode_t node, const cudaHostNodeParams *call) {
  return setNode(std::nullopt, node, cudaGraphNodeTypeHost, call);
}

cudaError_t cudaGraphExecHostNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                           const cudaHostNodeParams *call) {
  return setNode(executable, node, cudaGraphNodeTypeHost, call);
}
