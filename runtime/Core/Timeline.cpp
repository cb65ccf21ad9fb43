//===- Timeline.cpp - Event times, less the time spent compiling ----------===//
#include "Core/Timeline.h"

namespace weft::runtime {

void Timeline::record(cudaEvent_t event, cudaStream_t stream) {
  device.recordEvent(event, stream);
  std::lock_guard lock(mutex);
  std::shared_ptr<StreamHistory> &history = streams[StreamKey(stream)];
  if (!history)
    history = std::make_shared<StreamHistory>();
  ++history->recordCount;
  places[event] = {history, history->pauses.size()};
}

void Timeline::forget(cudaEvent_t event) {
  std::lock_guard lock(mutex);
  places.erase(event);
}

void Timeline::forget(cudaStream_t stream) {
  std::lock_guard lock(mutex);
  streams.erase(StreamKey(stream));
}

void Timeline::pause(cudaStream_t stream, const std::function<void()> &wait) {
  std::unique_lock lock(mutex);
  auto found = streams.find(StreamKey(stream));
  if (found == streams.end()) {
    lock.unlock();
    return wait();
  }
  const std::shared_ptr<StreamHistory> history = found->second;
  auto progress = [&] { return std::pair(history->recordCount, history->pauses.size()); };
  auto before = progress();
  lock.unlock();

  Pause pause = {device.createEvent(cudaEventDefault), device.createEvent(cudaEventDefault)};
  device.recordEvent(pause.start, stream);
  wait();
  device.recordEvent(pause.end, stream);

  lock.lock();
  // Otherwise another thread is using the stream, which was then not idle.
  if (progress() == before)
    return history->pauses.push_back(pause);
  device.destroyEvent(pause.start);
  device.destroyEvent(pause.end);
}

float Timeline::elapsedMilliseconds(cudaEvent_t start, cudaEvent_t end) {
  std::lock_guard lock(mutex);
  float milliseconds = 0;
  auto first = places.find(start), last = places.find(end);
  if (first != places.end() && last != places.end() && first->second.stream == last->second.stream)
    for (size_t index = first->second.pausesBefore; index < last->second.pausesBefore; ++index) {
      const Pause &pause = first->second.stream->pauses[index];
      milliseconds += device.elapsedMilliseconds(start, pause.start);
      start = pause.end;
    }
  return milliseconds + device.elapsedMilliseconds(start, end);
}

} // namespace weft::runtime
