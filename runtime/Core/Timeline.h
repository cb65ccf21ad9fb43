//===- Timeline.h - Event times, less the time spent compiling ------------===//
//
// A first launch waits for the compiler, and a program that times it with events would measure
// mostly that. So the wait is marked with two events of the runtime's own, between which the stream
// has no work, and left out of intervals on the same stream.
//
//===----------------------------------------------------------------------===//
#pragma once

#include "Core/Device.h"

#include <map>
#include <mutex>
#include <unordered_map>

namespace weft::runtime {

class Timeline {
public:
  explicit Timeline(Device &device) : device(device) {}

  void record(cudaEvent_t event, cudaStream_t stream);
  void forget(cudaEvent_t event);
  void forget(cudaStream_t stream);
  /// Calls `wait`, which submits nothing, with the stream's clock stopped.
  void pause(cudaStream_t stream, const std::function<void()> &wait);
  float elapsedMilliseconds(cudaEvent_t start, cudaEvent_t end);

private:
  struct Pause {
    cudaEvent_t start, end;
  };
  struct StreamHistory {
    uint64_t recordCount = 0;
    std::vector<Pause> pauses;
  };
  struct Place {
    /// An event may outlive its stream.
    std::shared_ptr<const StreamHistory> stream;
    size_t pausesBefore;
  };

  Device &device;
  std::mutex mutex;
  /// Holds only the streams on which the program has recorded an event.
  std::map<StreamKey, std::shared_ptr<StreamHistory>> streams;
  std::unordered_map<cudaEvent_t, Place> places;
};

} // namespace weft::runtime
