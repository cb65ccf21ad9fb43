//===- Graph.cpp - Recorded work ------------------------------------------===//
#include "Graph/Graph.h"

#include "cuda_runtime_api.h"

#include <queue>

namespace weft::runtime {

GraphNode &Graph::add(cudaGraphNodeType type, Work work, std::vector<size_t> dependencies) {
  return nodes.emplace_back(nodes.size(), type, std::move(work), std::move(dependencies));
}

size_t Graph::indexOf(const GraphNode *node) const {
  require(node && node->index < nodes.size() && &nodes[node->index] == node);
  return node->index;
}

ExecutableGraph::ExecutableGraph(const Graph &source) : graph(source) {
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

void ExecutableGraph::launch(cudaStream_t stream) const {
  for (size_t index : order)
    if (const Work &work = graph.nodes[index].work)
      work(stream);
}

Work recordLaunch(Kernel &kernel, const Launch &launch) {
  struct Arguments {
    std::deque<std::string> values;
    std::vector<void *> addresses;
  };
  auto arguments = std::make_shared<Arguments>();
  for (uint32_t sizeBytes : kernel.signature.parameterSizesBytes) {
    const auto *value = static_cast<const char *>(launch.parameters[arguments->values.size()]);
    arguments->addresses.push_back(arguments->values.emplace_back(value, sizeBytes).data());
  }
  return [&kernel, launch, arguments](cudaStream_t stream) {
    require(&kernel.context == &Context::selected(), cudaErrorInvalidDevice);
    Launch replay = launch;
    replay.parameters = arguments->addresses.data();
    replay.stream = stream;
    kernel.launch(replay);
  };
}

Work recordHostCall(cudaHostNodeParams call) {
  require(call.fn);
  return [call](cudaStream_t stream) {
    Context::current().device.callHost(stream, [call] { call.fn(call.userData); });
  };
}

Work recordFree(void *pointer) {
  return [memory = std::shared_ptr<void>(pointer, cudaFree)](cudaStream_t) {};
}

} // namespace weft::runtime
