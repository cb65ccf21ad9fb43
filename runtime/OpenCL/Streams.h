//===- Streams.h - CUDA's streams, as in-order command queues -------------===//
//
// A queue has no notion of the default stream, which waits for all blocking streams and they for
// it. So each stream remembers the event at its end, and one that has not yet waited for that event
// does so before its next command. Streams that are left alone cost nothing.
//
//===----------------------------------------------------------------------===//
#pragma once

#include "Core/Device.h"
#include "OpenCL/Hardware.h"

#include <atomic>
#include <map>

namespace weft::runtime::opencl {

/// The caller holds the session's lock, unless a function says otherwise.
class Streams {
public:
  Streams(cl_context context, const Hardware &hardware);

  cudaStream_t create(Device::StreamOptions options);
  void destroy(cudaStream_t stream);
  Device::StreamOptions options(cudaStream_t stream) { return find(stream).options; }

  /// The queue for the stream's next commands, which one of the next two then starts.
  cl_command_queue extend(cudaStream_t stream);
  void start(cl_command_queue queue) const;
  /// Returns an event that ends when they have.
  Event flush(cudaStream_t stream) { return endOf(find(stream)); }
  /// An event that is ordered like a command, and holds the time at which the stream reached it.
  Event stamp(cudaStream_t stream);
  void waitFor(cudaStream_t stream, const Event &event);
  /// Calls `function` on another thread, at this place in the stream.
  void callHost(cudaStream_t stream, std::function<void()> function);

  /// The events that end the work of one stream, with the streams that it follows, or of all.
  std::vector<Event> ends(cudaStream_t stream);
  std::vector<Event> allEnds();

  /// These need no lock. Once they have seen a command fail, `fault` says so.
  void await(const std::vector<Event> &events);
  bool areDone(const std::vector<Event> &events);

  /// For the runtime's blocking commands, which wait for no stream.
  const Queue ownQueue;
  std::atomic<cudaError_t> fault = cudaSuccess;

private:
  struct Stream {
    Queue queue;
    Device::StreamOptions options;
    /// Null if commands have been added since the last event.
    Event end;
    /// Its latest end that the default stream has waited for, and the other way round.
    Event awaitedByDefault, awaitedOfDefault;
    /// It then stays until its work is done, for others to wait for.
    bool isDestroyed = false;

    bool blocks() const { return !(options.flags & cudaStreamNonBlocking); }
  };

  Stream &add(StreamKey key, Device::StreamOptions options);
  Stream &find(cudaStream_t stream);
  static const Event &endOf(Stream &stream);
  static void follow(Stream &later, Stream &earlier, Event &awaited);
  void noteFailure(cl_int status);

  cl_context context;
  const Hardware &hardware;
  std::map<StreamKey, Stream> streams;
  Stream &defaultStream;
  uintptr_t lastHandle = 0;
};

} // namespace weft::runtime::opencl
