//===- MockDriver.h - A stand-in for NVIDIA's driver ----------------------===//
//
// It has two GPUs whose memory is the host's. It records launches and runs nothing.
//
//===----------------------------------------------------------------------===//
#pragma once

#include "Nvidia/Driver.h"

#include <array>
#include <vector>

namespace weft::runtime::mock {

constexpr int multiprocessors = 10;
constexpr int blocksPerMultiprocessor = 3;
constexpr int optInSharedBytes = 100 << 10;

struct RecordedLaunch {
  std::array<unsigned, 3> grid, block;
  unsigned sharedBytes;
  cudaStream_t stream;
  bool cooperative;
  std::vector<uint64_t> arguments;
};

struct State {
  /// How many arguments to record, which a real driver would read from the binary.
  size_t argumentCount = 0;
  std::vector<RecordedLaunch> launches;
  std::vector<size_t> allocationSizes;
  std::vector<cudaStream_t> synchronizedStreams;
  /// What was allocated in a stream and is not yet freed.
  std::vector<void *> pooled;
  cudaStream_t capturedStream = nullptr;
  int maxDynamicSharedBytes = 48 << 10;
  DriverCopy lastCopy;
};

State &state();

} // namespace weft::runtime::mock
