//===- Graph.cpp - Recorded work ------------------------------------------===//
#include "Graph/Graph.h"

#include "Core/ChildLaunches.h"

#include <queue>

namespace weft::runtime {

namespace {

/// The host waits for the condition's value, and so decides what to submit.
Work recordConditional(const Conditional &conditional) {
  std::vector<ExecutableGraph> bodies(conditional.bodies.begin(), conditional.bodies.end());
  return [type = conditional.type, address = conditional.value,
          bodies = std::move(bodies)](cudaStream_t stream) {
    auto evaluate = [&] {
      Context &context = Context::current();
      context.device.synchronize(stream);
      context.afterWait();
      unsigned value = 0;
      context.download(&value, address, sizeof value);
      return value;
    };
    if (type == cudaGraphCondTypeWhile) {
      while (evaluate())
        bodies.front().launch(stream);
      return;
    }
    size_t chosen = type == cudaGraphCondTypeIf ? !evaluate() : evaluate();
    if (chosen < bodies.size())
      bodies[chosen].launch(stream);
  };
}

} // namespace

Graph::Graph(const Graph &other) : nodes(other.nodes), preparations(other.preparations) {
  for (GraphNode &node : nodes)
    node.owner = this;
}

GraphNode &Graph::add(cudaGraphNodeType type, Work work, std::vector<size_t> dependencies) {
  return nodes.emplace_back(nodes.size(), type, std::move(work), std::move(dependencies), this,
                            Conditional());
}

std::vector<size_t> Graph::indicesOf(const cudaGraphNode_t *handles, size_t count) const {
  require(handles || !count);
  std::vector<size_t> indices;
  for (cudaGraphNode_t handle : std::span(handles, count)) {
    require(nodeOf(handle).owner == this);
    indices.push_back(nodeOf(handle).index);
  }
  return indices;
}

ExecutableGraph::ExecutableGraph(const Graph &source) : graph(source) {
  update(source);
  std::vector<size_t> unmet(graph.nodes.size());
  std::vector<std::vector<size_t>> dependents(graph.nodes.size());
  // Taking the earliest ready node keeps the order in which the program submitted the work.
  std::priority_queue<size_t, std::vector<size_t>, std::greater<>> ready;
  for (const GraphNode &node : graph.nodes) {
    unmet[node.index] = node.dependencies.size();
    for (size_t dependency : node.dependencies)
      dependents[dependency].push_back(node.index);
    if (node.dependencies.empty())
      ready.push(node.index);
  }
  while (!ready.empty()) {
    order.push_back(ready.top());
    ready.pop();
    for (size_t dependent : dependents[order.back()])
      if (--unmet[dependent] == 0)
        ready.push(dependent);
  }
  require(order.size() == graph.nodes.size());
}

void ExecutableGraph::update(const Graph &source) {
  graph.preparations = source.preparations;
  for (const GraphNode &node : source.nodes)
    graph.nodes[node.index].work =
        node.type == cudaGraphNodeTypeConditional ? recordConditional(node.conditional) : node.work;
}

void ExecutableGraph::launch(cudaStream_t stream) const {
  for (const Work &prepare : graph.preparations)
    prepare(stream);
  for (size_t index : order)
    if (const Work &work = graph.nodes[index].work)
      work(stream);
}

RecordedLaunch::RecordedLaunch(const void *stub, Kernel &kernel, const Launch &original)
    : stub(stub), kernel(kernel), launch(original) {
  for (uint32_t sizeBytes : kernel.signature.parameterSizesBytes) {
    const auto *value = static_cast<const char *>(original.parameters[arguments->values.size()]);
    arguments->addresses.push_back(arguments->values.emplace_back(value, sizeBytes).data());
  }
  launch.parameters = arguments->addresses.data();
}

void RecordedLaunch::operator()(cudaStream_t stream) const {
  if (&kernel.context != &Context::selected())
    fail(cudaErrorInvalidDevice, "a graph's device must be current when the graph is launched");
  Launch replay = launch;
  replay.stream = stream;
  launchWithChildren(kernel, replay);
}

cudaKernelNodeParams RecordedLaunch::parameters() const {
  return {const_cast<void *>(stub),
          launch.grid,
          launch.block,
          static_cast<unsigned>(launch.sharedBytes),
          launch.parameters,
          nullptr};
}

Work recordGraph(ExecutableGraph graph) {
  return [graph = std::move(graph)](cudaStream_t stream) { graph.launch(stream); };
}

Work recordHostCall(cudaHostNodeParams call) {
  require(call.fn);
  return [call](cudaStream_t stream) {
    Context::current().device.callHost(stream, [call] { call.fn(call.userData); });
  };
}

} // namespace weft::runtime
