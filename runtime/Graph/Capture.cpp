//===- Capture.cpp - Recording a graph from streams -----------------------===//
#include "Graph/Capture.h"

#include "Core/Context.h"
#include "Core/Immortal.h"

#include <ranges>

namespace weft::runtime {
namespace {

/// Whether every node from `firstNode` on comes before one of `lastNodes`. A captured node depends
/// on earlier ones only.
bool reachesAll(const Graph &graph, size_t firstNode, std::set<size_t> lastNodes) {
  for (const GraphNode &node : graph.nodes | std::views::drop(firstNode) | std::views::reverse) {
    if (!lastNodes.contains(node.index))
      return false;
    lastNodes.insert(node.dependencies.begin(), node.dependencies.end());
  }
  return true;
}

} // namespace

StreamKey Captures::keyOf(cudaStream_t stream) const {
  const StreamKey own(cudaStreamPerThread);
  return !stream && streams.contains(own) ? own : StreamKey(stream);
}

Captures::Position *Captures::find(cudaStream_t stream) {
  auto found = streams.find(keyOf(stream));
  return found == streams.end() ? nullptr : &found->second;
}

Captures::Position &Captures::positionOf(cudaStream_t stream) {
  require(find(stream), cudaErrorIllegalState);
  return *find(stream);
}

void Captures::spoil(Capture &capture, cudaError_t error) {
  capture.spoiled = true;
  fail(error);
}

cudaStreamCaptureStatus Captures::status(cudaStream_t stream) {
  std::lock_guard lock(mutex);
  const Position *position = find(stream);
  if (!position)
    return cudaStreamCaptureStatusNone;
  return position->capture->spoiled ? cudaStreamCaptureStatusInvalidated
                                    : cudaStreamCaptureStatusActive;
}

void Captures::begin(cudaStream_t stream, Graph *into, const std::vector<size_t> &lastNodes) {
  require(stream && stream != cudaStreamLegacy, cudaErrorStreamCaptureUnsupported);
  std::lock_guard lock(mutex);
  require(!find(stream), cudaErrorIllegalState);
  std::unique_ptr<Graph> newGraph = into ? nullptr : std::make_unique<Graph>();
  Graph &graph = into ? *into : *newGraph;
  Position &position = streams[StreamKey(stream)];
  position.capture =
      std::make_shared<Capture>(StreamKey(stream), ++lastId, std::move(newGraph), graph);
  position.lastNodes = {lastNodes.begin(), lastNodes.end()};
  active = true;
}

Graph *Captures::end(cudaStream_t stream) {
  std::lock_guard lock(mutex);
  Position last = positionOf(stream);
  if (last.capture->origin != keyOf(stream))
    spoil(*last.capture, cudaErrorStreamCaptureUnmatched);
  auto isPart = [&](const auto &entry) { return entry.second.capture == last.capture; };
  std::erase_if(streams, isPart);
  std::erase_if(events, isPart);
  active = !streams.empty();
  require(!last.capture->spoiled, cudaErrorStreamCaptureInvalidated);
  Capture &capture = *last.capture;
  require(reachesAll(capture.graph, capture.firstNode, last.lastNodes),
          cudaErrorStreamCaptureUnjoined);
  return capture.newGraph ? capture.newGraph.release() : &capture.graph;
}

Captures::Description Captures::describe(cudaStream_t stream) {
  std::lock_guard lock(mutex);
  Position &position = positionOf(stream);
  Graph &graph = position.capture->graph;
  position.describedNodes.clear();
  for (size_t index : position.lastNodes)
    position.describedNodes.push_back(handleOf(graph.nodes[index]));
  return {position.capture->id, &graph, position.describedNodes};
}

void Captures::follow(cudaStream_t stream, const cudaGraphNode_t *nodes, size_t count,
                      bool onlyThese) {
  std::lock_guard lock(mutex);
  Position &position = positionOf(stream);
  std::vector<size_t> indices = position.capture->graph.indicesOf(nodes, count);
  if (onlyThese)
    position.lastNodes.clear();
  position.lastNodes.insert(indices.begin(), indices.end());
}

void Captures::add(cudaStream_t stream, cudaGraphNodeType type, Work work) {
  std::lock_guard lock(mutex);
  Position *position = find(stream);
  require(position && !position->capture->spoiled, cudaErrorStreamCaptureInvalidated);
  std::set<size_t> &last = position->lastNodes;
  last = {position->capture->graph.add(type, std::move(work), {last.begin(), last.end()}).index};
}

bool Captures::recordEvent(cudaEvent_t event, cudaStream_t stream) {
  if (!active.load())
    return false;
  std::lock_guard lock(mutex);
  const Position *position = find(stream);
  if (position)
    events[event] = *position;
  else
    events.erase(event);
  return position;
}

bool Captures::waitEvent(cudaStream_t stream, cudaEvent_t event) {
  if (!active.load())
    return false;
  std::lock_guard lock(mutex);
  Position *waiting = find(stream);
  auto found = events.find(event);
  if (found == events.end()) {
    if (waiting && !Context::current().device.isDone(event))
      spoil(*waiting->capture, cudaErrorStreamCaptureIsolation);
    return waiting;
  }
  const Position &awaited = found->second;
  if (!keyOf(stream).handle)
    spoil(*awaited.capture, cudaErrorStreamCaptureImplicit);
  if (!waiting)
    streams[StreamKey(stream)] = awaited;
  else if (waiting->capture != awaited.capture)
    spoil(*waiting->capture, cudaErrorStreamCaptureMerge);
  else
    waiting->lastNodes.insert(awaited.lastNodes.begin(), awaited.lastNodes.end());
  return true;
}

void Captures::forbid(cudaStream_t stream) {
  if (!active.load())
    return;
  std::lock_guard lock(mutex);
  if (Position *position = find(stream))
    spoil(*position->capture, cudaErrorStreamCaptureUnsupported);
}

Captures &captures() { return immortal<Captures>(); }

} // namespace weft::runtime
