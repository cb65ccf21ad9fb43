//===- Streams.cpp - CUDA's streams, as in-order command queues -----------===//
#include "OpenCL/Streams.h"

#include <algorithm>

namespace weft::runtime::opencl {
namespace {

Queue createQueue(cl_context context, cl_device_id device) {
  return Queue(create("create a queue", cl().clCreateCommandQueue, context, device,
                      CL_QUEUE_PROFILING_ENABLE));
}

void enqueueWait(cl_command_queue queue, const Event &event) {
  expect(cl().clEnqueueBarrierWithWaitList(queue, 1, event.address(), nullptr), "order two queues");
}

} // namespace

Streams::Streams(cl_context context, const Hardware &hardware)
    : ownQueue(createQueue(context, hardware.id)), context(context), hardware(hardware),
      defaultStream(add(StreamKey(nullptr), {})) {}

Streams::Stream &Streams::add(StreamKey key, Device::StreamOptions options) {
  Stream stream;
  stream.queue = createQueue(context, hardware.id);
  stream.options = options;
  // A new stream must not look busy.
  await({endOf(stream)});
  return streams.emplace(key, std::move(stream)).first->second;
}

cudaStream_t Streams::create(Device::StreamOptions options) {
  auto *handle = reinterpret_cast<cudaStream_t>(lastHandle += 16);
  add(StreamKey(handle), {options.flags, 0});
  return handle;
}

void Streams::destroy(cudaStream_t stream) {
  require(stream && stream != cudaStreamLegacy && stream != cudaStreamPerThread,
          cudaErrorInvalidResourceHandle);
  Stream &doomed = find(stream);
  endOf(doomed);
  doomed.isDestroyed = true;
  std::erase_if(streams, [&](const auto &each) {
    return each.second.isDestroyed && areDone({each.second.end});
  });
}

Streams::Stream &Streams::find(cudaStream_t stream) {
  StreamKey key(stream);
  if (auto found = streams.find(key); found != streams.end() && !found->second.isDestroyed)
    return found->second;
  require(stream == cudaStreamPerThread, cudaErrorInvalidResourceHandle);
  return add(key, {});
}

const Event &Streams::endOf(Stream &stream) {
  if (!stream.end) {
    expect(cl().clEnqueueMarkerWithWaitList(stream.queue, 0, nullptr, stream.end.address()),
           "mark a queue");
    expect(cl().clFlush(stream.queue), "start a queue");
  }
  return stream.end;
}

void Streams::follow(Stream &later, Stream &earlier, Event &awaited) {
  if (endOf(earlier) == awaited)
    return;
  awaited = earlier.end;
  enqueueWait(later.queue, awaited);
}

cl_command_queue Streams::extend(cudaStream_t handle) {
  Stream &stream = find(handle);
  if (&stream == &defaultStream) {
    for (auto &[key, other] : streams)
      if (&other != &stream && other.blocks())
        follow(stream, other, other.awaitedByDefault);
  } else if (stream.blocks()) {
    follow(stream, defaultStream, stream.awaitedOfDefault);
  }
  stream.end = {};
  return stream.queue;
}

void Streams::start(cl_command_queue queue) const {
  // NVIDIA's driver starts a command as it is queued, and a flush adds a sixth to a launch.
  if (!hardware.target.ptx)
    expect(cl().clFlush(queue), "start a queue");
}

Event Streams::stamp(cudaStream_t stream) {
  extend(stream);
  return flush(stream);
}

void Streams::waitFor(cudaStream_t stream, const Event &event) {
  enqueueWait(extend(stream), event);
}

// An event's callback must return promptly, and the program's function need not.
void Streams::callHost(cudaStream_t stream, std::function<void()> function) {
  Event before = stamp(stream);
  Event after(opencl::create("create an event", cl().clCreateUserEvent, context));
  std::thread([before, after, function = std::move(function)] {
    if (cl().clWaitForEvents(1, before.address()) == CL_SUCCESS)
      function();
    cl().clSetUserEventStatus(after, CL_COMPLETE);
  }).detach();
  waitFor(stream, after);
}

std::vector<Event> Streams::ends(cudaStream_t handle) {
  Stream &stream = find(handle);
  std::vector<Event> events = {endOf(stream)};
  if (&stream == &defaultStream)
    for (auto &[key, other] : streams)
      if (&other != &stream && other.blocks())
        events.push_back(endOf(other));
  return events;
}

std::vector<Event> Streams::allEnds() {
  std::vector<Event> events;
  events.reserve(streams.size());
  for (auto &[key, stream] : streams)
    events.push_back(endOf(stream));
  return events;
}

void Streams::noteFailure(cl_int status) {
  if (status >= CL_SUCCESS)
    return;
  fault = cudaErrorLaunchFailure;
  fail(fault, "OpenCL reports that a command failed as it ran (" + statusName(status) +
                  "); a kernel may have used a bad address");
}

void Streams::await(const std::vector<Event> &events) {
  for (const Event &event : events)
    noteFailure(cl().clWaitForEvents(1, event.address()));
}

bool Streams::areDone(const std::vector<Event> &events) {
  return std::ranges::all_of(events, [&](const Event &event) {
    cl_int status = CL_QUEUED;
    noteFailure(cl().clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status,
                                    &status, nullptr));
    noteFailure(status);
    return status == CL_COMPLETE;
  });
}

} // namespace weft::runtime::opencl
