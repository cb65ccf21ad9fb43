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

struct GraphNode {
  /// The node's place in its graph, which clones and executable graphs keep.
  size_t index;
  cudaGraphNodeType type;
  /// Empty if there is nothing to do.
  Work work;
  std::vector<size_t> dependencies;
};

class Graph {
public:
  GraphNode &add(cudaGraphNodeType type, Work work, std::vector<size_t> dependencies);
  /// Fails if `node` belongs to another graph.
  size_t indexOf(const GraphNode *node) const;

  std::deque<GraphNode> nodes;
};

class ExecutableGraph {
public:
  /// Fails if the graph has a cycle.
  explicit ExecutableGraph(const Graph &source);

  void launch(cudaStream_t stream) const;

  Graph graph;

private:
  std::vector<size_t> order;
};

/// Copies the launch's arguments, which the program may change as soon as it has made the call.
Work recordLaunch(Kernel &kernel, const Launch &launch);
Work recordHostCall(cudaHostNodeParams call);
/// Every launch of the graph uses the memory, so it is freed with the last copy of this work.
Work recordFree(void *pointer);

} // namespace weft::runtime
