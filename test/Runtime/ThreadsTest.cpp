//===- ThreadsTest.cpp - Several host threads in the API at once ----------===//
//
// Most of this test's worth is under ThreadSanitizer: see `make check-threads`.
//
//===----------------------------------------------------------------------===//
#include "cuda_runtime.h"

#include <gtest/gtest.h>

#include <thread>

namespace weft::runtime {
namespace {

constexpr size_t bytes = 1 << 20;

/// Fills memory from a pool through a graph, and reads it back after an event.
void roundTrip(char value) {
  cudaStream_t stream = nullptr;
  cudaEvent_t event = nullptr;
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t ready = nullptr;
  char *onDevice = nullptr, *onHost = nullptr;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  cudaEventCreate(&event);
  cudaMallocHost(&onHost, bytes);
  cudaMallocAsync(&onDevice, bytes, stream);

  cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal);
  cudaMemsetAsync(onDevice, value, bytes, stream);
  cudaMemcpyAsync(onHost, onDevice, bytes, cudaMemcpyDefault, stream);
  cudaStreamEndCapture(stream, &graph);
  cudaGraphInstantiate(&ready, graph, 0);
  cudaGraphLaunch(ready, stream);
  cudaEventRecord(event, stream);
  cudaEventSynchronize(event);
  EXPECT_EQ(onHost[bytes - 1], value);

  cudaGraphExecDestroy(ready);
  cudaGraphDestroy(graph);
  cudaFreeAsync(onDevice, stream);
  cudaFreeHost(onHost);
  cudaEventDestroy(event);
  cudaStreamDestroy(stream);
  EXPECT_EQ(cudaGetLastError(), cudaSuccess);
}

TEST(Threads, EachKeepsItsOwnWorkApart) {
  std::vector<std::jthread> threads;
  for (char value = 1; value <= 4; ++value)
    threads.emplace_back([value] {
      for (int round = 0; round < 8; ++round)
        roundTrip(value);
    });
}

} // namespace
} // namespace weft::runtime
