//===- Capture.h - Recording a graph from streams -------------------------===//
//
// A capturing stream adds nodes to a graph where another would run work. Each such stream, and each
// event recorded in one, stands for the nodes that later work has to follow.
//
//===----------------------------------------------------------------------===//
#pragma once

#include "Graph/Graph.h"

#include <set>

namespace weft::runtime {

class Captures {
public:
  /// Costs one load while nothing is being captured.
  bool isCapturing(cudaStream_t stream) {
    return active.load() && status(stream) != cudaStreamCaptureStatusNone;
  }
  cudaStreamCaptureStatus status(cudaStream_t stream);

  /// Records into a new graph, or after some nodes of the program's own.
  void begin(cudaStream_t stream, Graph *into = nullptr, const std::vector<size_t> &lastNodes = {});
  /// A new graph then belongs to the caller.
  Graph *end(cudaStream_t stream);

  struct Description {
    unsigned long long id;
    Graph *graph;
    /// The nodes that the next one will follow. Valid until the next call about the stream.
    std::span<const cudaGraphNode_t> lastNodes;
  };
  Description describe(cudaStream_t stream);
  void follow(cudaStream_t stream, const cudaGraphNode_t *nodes, size_t count, bool onlyThese);

  void add(cudaStream_t stream, cudaGraphNodeType type, Work work);

  /// These return whether the call was part of a capture, and so is not for the device.
  bool recordEvent(cudaEvent_t event, cudaStream_t stream);
  bool waitEvent(cudaStream_t stream, cudaEvent_t event);

  /// For a call that cannot be recorded: fails, and spoils the capture, if the stream is in one.
  void forbid(cudaStream_t stream);

private:
  struct Capture {
    StreamKey origin;
    unsigned long long id;
    std::unique_ptr<Graph> newGraph;
    Graph &graph;
    size_t firstNode = graph.nodes.size();
    bool spoiled = false;
  };
  struct Position {
    std::shared_ptr<Capture> capture;
    std::set<size_t> lastNodes;
    std::vector<cudaGraphNode_t> describedNodes;
  };

  /// A program that captures `cudaStreamPerThread` and uses the default stream was written for
  /// `--default-stream per-thread`, under which they are one.
  StreamKey keyOf(cudaStream_t stream) const;
  Position *find(cudaStream_t stream);
  Position &positionOf(cudaStream_t stream);
  [[noreturn]] static void spoil(Capture &capture, cudaError_t error);

  std::atomic<bool> active = false;
  std::mutex mutex;
  unsigned long long lastId = 0;
  std::map<StreamKey, Position> streams;
  std::map<cudaEvent_t, Position> events;
};

Captures &captures();

/// Calls `work(stream)`, or records it if the stream is capturing.
template <typename Submit>
void enqueue(cudaStream_t stream, cudaGraphNodeType type, Submit work) {
  if (captures().isCapturing(stream))
    captures().add(stream, type, std::move(work));
  else
    work(stream);
}

} // namespace weft::runtime
