//===- GraphTest.cpp - Building, capturing and launching graphs -----------===//
#include "cuda_runtime.h"

#include <gtest/gtest.h>

namespace {

class Graphs : public testing::Test {
protected:
  Graphs() {
    trace.clear();
    cudaStreamCreate(&stream);
    cudaStreamCreate(&branch);
    cudaEventCreate(&event);
  }

  /// Work that appends its letter to `trace`.
  static cudaHostNodeParams note(const char *letter) {
    return {[](void *text) { trace += static_cast<const char *>(text); },
            const_cast<char *>(letter)};
  }
  static void submit(cudaStream_t where, const char *letter) {
    EXPECT_EQ(cudaLaunchHostFunc(where, note(letter).fn, note(letter).userData), cudaSuccess);
  }
  cudaGraphNode_t addNode(const char *letter) {
    cudaGraphNode_t node = nullptr;
    cudaHostNodeParams call = note(letter);
    EXPECT_EQ(cudaGraphAddHostNode(&node, graph, nullptr, 0, &call), cudaSuccess);
    return node;
  }
  void capture(std::initializer_list<const char *> letters) {
    ASSERT_EQ(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal), cudaSuccess);
    for (const char *letter : letters)
      submit(stream, letter);
    ASSERT_EQ(cudaStreamEndCapture(stream, &graph), cudaSuccess);
  }
  void launch() {
    if (!executable)
      ASSERT_EQ(cudaGraphInstantiate(&executable, graph), cudaSuccess);
    ASSERT_EQ(cudaGraphLaunch(executable, stream), cudaSuccess);
    ASSERT_EQ(cudaStreamSynchronize(stream), cudaSuccess);
  }

  static inline std::string trace;
  cudaStream_t stream = nullptr, branch = nullptr;
  cudaEvent_t event = nullptr;
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t executable = nullptr;
};

TEST_F(Graphs, DependenciesDecideTheOrder) {
  cudaGraphCreate(&graph, 0);
  cudaGraphNode_t last = addNode("c"), first = addNode("a"), middle = addNode("b");
  cudaGraphNode_t from[] = {first, middle}, to[] = {middle, last};
  ASSERT_EQ(cudaGraphAddDependencies(graph, from, to, 2), cudaSuccess);
  launch();
  EXPECT_EQ(trace, "abc");

  cudaGraphAddDependencies(graph, &last, &first, 1);
  EXPECT_EQ(cudaGraphInstantiate(&executable, graph), cudaErrorInvalidValue);
}

TEST_F(Graphs, CapturingTheThreadsStreamTakesInTheDefaultOne) {
  cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal);
  submit(nullptr, "a");
  cudaEventRecord(event);
  cudaStreamWaitEvent(branch, event);
  submit(branch, "b");
  cudaEventRecord(event, branch);
  EXPECT_EQ(cudaStreamWaitEvent(nullptr, event), cudaSuccess);
  ASSERT_EQ(cudaStreamEndCapture(cudaStreamPerThread, &graph), cudaSuccess);
  launch();
  launch();
  EXPECT_EQ(trace, "abab");
}

TEST_F(Graphs, ACaptureMayWaitForAnEventThatWasNeverRecorded) {
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  EXPECT_EQ(cudaStreamWaitEvent(stream, event), cudaSuccess);
  EXPECT_EQ(cudaStreamEndCapture(stream, &graph), cudaSuccess);
}

TEST_F(Graphs, OtherStreamsRunDuringACapture) {
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  submit(stream, "b");
  submit(branch, "a");
  cudaStreamSynchronize(branch);
  ASSERT_EQ(cudaStreamEndCapture(stream, &graph), cudaSuccess);
  launch();
  launch();
  EXPECT_EQ(trace, "abb");
}

TEST_F(Graphs, ForkMustBeJoined) {
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  cudaEventRecord(event, stream);
  cudaStreamWaitEvent(branch, event);
  submit(branch, "a");
  EXPECT_EQ(cudaStreamEndCapture(stream, &graph), cudaErrorStreamCaptureUnjoined);
  EXPECT_EQ(cudaStreamSynchronize(branch), cudaSuccess);
  EXPECT_EQ(trace, "");
}

TEST_F(Graphs, WaitingSpoilsACapture) {
  EXPECT_EQ(cudaStreamBeginCapture(nullptr, cudaStreamCaptureModeGlobal),
            cudaErrorStreamCaptureUnsupported);
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  EXPECT_EQ(cudaStreamSynchronize(stream), cudaErrorStreamCaptureUnsupported);
  EXPECT_EQ(cudaStreamEndCapture(stream, &graph), cudaErrorStreamCaptureInvalidated);
  EXPECT_EQ(graph, nullptr);
}

TEST_F(Graphs, UpdateNeedsTheSameShape) {
  cudaGraphExecUpdateResultInfo outcome{};
  capture({"a", "b"});
  launch();
  capture({"c", "d"});
  EXPECT_EQ(cudaGraphExecUpdate(executable, graph, &outcome), cudaSuccess);
  capture({"e"});
  EXPECT_EQ(cudaGraphExecUpdate(executable, graph, &outcome), cudaErrorGraphExecUpdateFailure);
  EXPECT_EQ(outcome.result, cudaGraphExecUpdateErrorTopologyChanged);
  launch();
  EXPECT_EQ(trace, "abcd");
}

TEST_F(Graphs, CapturedAllocationLastsAsLongAsTheGraph) {
  char *memory = nullptr, result[4] = {};
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  cudaMallocAsync(&memory, 3, stream);
  cudaMemsetAsync(memory, 'x', 3, stream);
  cudaMemcpyAsync(result, memory, 3, cudaMemcpyDeviceToHost, stream);
  cudaFreeAsync(memory, stream);
  ASSERT_EQ(cudaStreamEndCapture(stream, &graph), cudaSuccess);
  cudaGraphInstantiate(&executable, graph);
  cudaGraphDestroy(graph);
  launch();
  EXPECT_STREQ(result, "xxx");
  cudaGraphExecDestroy(executable);
  EXPECT_EQ(cudaFree(memory), cudaErrorInvalidValue);
}

TEST_F(Graphs, FillRepeatsWideValues) {
  std::array<uint16_t, 6> result = {};
  void *memory = nullptr;
  cudaMalloc(&memory, sizeof result);
  cudaMemset(memory, 0, sizeof result);
  cudaGraphCreate(&graph, 0);
  cudaGraphNode_t node = nullptr;
  cudaMemsetParams fill = {memory, 6, 0x1234, 2, 2, 2};
  ASSERT_EQ(cudaGraphAddMemsetNode(&node, graph, nullptr, 0, &fill), cudaSuccess);
  launch();
  cudaMemcpy(result.data(), memory, sizeof result, cudaMemcpyDeviceToHost);
  EXPECT_EQ(result, (std::array<uint16_t, 6>{0x1234, 0x1234, 0, 0x1234, 0x1234, 0}));
}

} // namespace
