//===- Graph.h - Recorded work --------------------------------------------===//
//
// Graphs live above the devices, so they work alike on all of them. Launching one submits its nodes
// to one stream, in an order that respects their dependencies.
//
//===----------------------------------------------------------------------===//
#pragma once

#include "Core/Kernel.h"

#include <deque>

namespace weft::runtime {

/// Submits one node's work to a stream of the current device.
using Work = std::function<void(cudaStream_t)>;

class Graph;

/// What a conditional node chooses between. The program fills the bodies in after it adds the node.
struct Conditional {
  cudaGraphConditionalNodeType type = cudaGraphCondTypeIf;
  /// An `unsigned` in device memory.
  const void *value = nullptr;
  std::vector<Graph> bodies;
  /// What the program was given for each body.
  std::vector<cudaGraph_t> handles;
};

struct GraphNode {
  /// The node's place in its graph, which clones and executable graphs keep.
  size_t index;
  cudaGraphNodeType type;
  /// Empty if there is nothing to do.
  Work work;
  std::vector<size_t> dependencies;
  Graph *owner;
  Conditional conditional;
};

class Graph {
public:
  Graph() = default;
  Graph(const Graph &other);
  Graph &operator=(const Graph &other) = delete;

  GraphNode &add(cudaGraphNodeType type, Work work, std::vector<size_t> dependencies);
  /// Fails if a node belongs to another graph.
  std::vector<size_t> indicesOf(const cudaGraphNode_t *handles, size_t count) const;

  std::deque<GraphNode> nodes;
  /// What each launch does first, which is to give conditions their values. It owns their memory.
  std::vector<Work> preparations;
  /// Whether it is the body of a conditional node.
  bool isBody = false;
};

class ExecutableGraph {
public:
  /// Fails if the graph has a cycle.
  explicit ExecutableGraph(const Graph &source);

  void launch(cudaStream_t stream) const;
  /// Takes the work of a graph of the same shape.
  void update(const Graph &source);

  Graph graph;

private:
  std::vector<size_t> order;
};

inline Graph &graphOf(cudaGraph_t handle) { return checked(reinterpret_cast<Graph *>(handle)); }
inline GraphNode &nodeOf(cudaGraphNode_t handle) {
  return checked(reinterpret_cast<GraphNode *>(handle));
}
inline ExecutableGraph &executableOf(cudaGraphExec_t handle) {
  return checked(reinterpret_cast<ExecutableGraph *>(handle));
}
inline cudaGraph_t handleOf(Graph *graph) { return reinterpret_cast<cudaGraph_t>(graph); }
inline cudaGraphNode_t handleOf(GraphNode &node) {
  return reinterpret_cast<cudaGraphNode_t>(&node);
}

/// The work of a kernel node.
class RecordedLaunch {
public:
  /// Copies the launch's arguments, which the program may change as soon as it has made the call.
  RecordedLaunch(const void *stub, Kernel &kernel, const Launch &original);

  void operator()(cudaStream_t stream) const;
  cudaKernelNodeParams parameters() const;
  /// Takes what a node keeps when its parameters are set.
  void inherit(const RecordedLaunch &earlier) { launch.cooperative = earlier.launch.cooperative; }

private:
  struct Arguments {
    std::deque<std::string> values;
    std::vector<void *> addresses;
  };

  const void *stub;
  Kernel &kernel;
  Launch launch;
  std::shared_ptr<Arguments> arguments = std::make_shared<Arguments>();
};

Work recordGraph(ExecutableGraph graph);
Work recordHostCall(cudaHostNodeParams call);

} // namespace weft::runtime
