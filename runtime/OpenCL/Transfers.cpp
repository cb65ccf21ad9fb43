//===- Transfers.cpp - Copies and fills on an OpenCL device ---------------===//
//
// The addresses say where each side is, whatever direction the program named. Every arena has a
// buffer, so the same commands serve with SVM and without.
//
//===----------------------------------------------------------------------===//
#include "OpenCL/Transfers.h"

namespace weft::runtime::opencl {
namespace {

using Triple = std::array<size_t, 3>;

/// One side of a transfer.
struct Place : Pitched {
  Place(Session &session, const Pitched &memory) : Pitched(memory) {
    if (char *onHost = session.mirrors.useOnHost(start)) {
      start = onHost;
      return;
    }
    const Arena *arena = session.arenas.containing(start);
    isPageable = !arena;
    if (arena && arena->kind == Arena::Kind::Device) {
      buffer = arena->buffer;
      bufferBytes = arena->bytes;
      offset = arena->offsetOf(start);
    }
  }

  Place(cl_mem buffer, cudaExtent dense)
      : Pitched{nullptr, dense.width, dense.height}, buffer(buffer) {}

  size_t offsetOfSlice(size_t z) const { return offset + z * rowsPerSlice * rowPitch; }

  /// Null for the host's memory.
  cl_mem buffer = nullptr;
  size_t bufferBytes = 0, offset = 0;
  bool isPageable = false;
};

cl_int copyBytes(cl_command_queue queue, const Place &to, const Place &from, size_t z,
                 size_t bytes) {
  if (!from.buffer)
    return cl().clEnqueueWriteBuffer(queue, to.buffer, CL_FALSE, to.offsetOfSlice(z), bytes,
                                     from.row(0, z), 0, nullptr, nullptr);
  if (!to.buffer)
    return cl().clEnqueueReadBuffer(queue, from.buffer, CL_FALSE, from.offsetOfSlice(z), bytes,
                                    to.row(0, z), 0, nullptr, nullptr);
  return cl().clEnqueueCopyBuffer(queue, from.buffer, to.buffer, from.offsetOfSlice(z),
                                  to.offsetOfSlice(z), bytes, 0, nullptr, nullptr);
}

cl_int copyRows(cl_command_queue queue, const Place &to, const Place &from, size_t z,
                cudaExtent extent) {
  auto originOf = [&](const Place &place) {
    size_t offset = place.buffer ? place.offsetOfSlice(z) : 0;
    return Triple{offset % place.rowPitch, offset / place.rowPitch, 0};
  };
  const Triple target = originOf(to), source = originOf(from);
  const Triple region = {extent.width, extent.height, 1};
  if (!from.buffer)
    return cl().clEnqueueWriteBufferRect(queue, to.buffer, CL_FALSE, target.data(), source.data(),
                                         region.data(), to.rowPitch, 0, from.rowPitch, 0,
                                         from.row(0, z), 0, nullptr, nullptr);
  if (!to.buffer)
    return cl().clEnqueueReadBufferRect(queue, from.buffer, CL_FALSE, source.data(), target.data(),
                                        region.data(), from.rowPitch, 0, to.rowPitch, 0,
                                        to.row(0, z), 0, nullptr, nullptr);
  return cl().clEnqueueCopyBufferRect(queue, from.buffer, to.buffer, source.data(), target.data(),
                                      region.data(), from.rowPitch, 0, to.rowPitch, 0, 0, nullptr,
                                      nullptr);
}

void enqueueCopy(cl_command_queue queue, const Place &to, const Place &from, cudaExtent extent) {
  if (to.rowsPerSlice == extent.height && from.rowsPerSlice == extent.height)
    extent = {extent.width, extent.height * extent.depth, 1};
  const bool isDense =
      extent.height == 1 || (to.rowPitch == extent.width && from.rowPitch == extent.width);
  for (size_t z = 0; z < extent.depth; ++z)
    expect(isDense ? copyBytes(queue, to, from, z, extent.width * extent.height)
                   : copyRows(queue, to, from, z, extent),
           "copy memory");
}

/// Within one buffer, OpenCL copies rectangles only if their pitches are equal.
void copyThroughStage(cl_context context, cl_command_queue queue, const Place &to,
                      const Place &from, cudaExtent extent) {
  const Buffer buffer(create("create a buffer", cl().clCreateBuffer, context, CL_MEM_READ_WRITE,
                             extent.width * extent.height * extent.depth, nullptr));
  const Place stage(buffer, extent);
  enqueueCopy(queue, stage, from, extent);
  enqueueCopy(queue, to, stage, extent);
}

/// Drivers fill a word at a time, so the bulk gets the widest one.
void fillBytes(cl_command_queue queue, cl_mem buffer, size_t begin, size_t end, const Fill &fill) {
  std::array<char, 16> pattern;
  fill.write(pattern.data(), pattern.size());
  auto fillPart = [&](size_t from, size_t to, size_t patternBytes) {
    if (from < to)
      expect(cl().clEnqueueFillBuffer(queue, buffer, pattern.data(), patternBytes, from, to - from,
                                      0, nullptr, nullptr),
             "fill memory");
  };
  const size_t bulkBegin = std::min(roundUp(begin, pattern.size()), end);
  const size_t bulkEnd = std::max(end - end % pattern.size(), bulkBegin);
  fillPart(begin, bulkBegin, fill.valueBytes);
  fillPart(bulkBegin, bulkEnd, pattern.size());
  fillPart(bulkEnd, end, fill.valueBytes);
}

/// Copies a filled piece to the start of `to`, and then doubles what is done.
void fillByCopying(cl_context context, cl_command_queue queue, const Place &to, size_t bytes,
                   const Fill &fill) {
  constexpr size_t pieceBytes = 1 << 16;
  if (bytes == 0)
    return;
  std::vector<char> piece(std::min(bytes, pieceBytes));
  fill.write(piece.data(), piece.size());
  const cudaExtent extent = {piece.size(), 1, 1};
  const Buffer source(create("create a buffer", cl().clCreateBuffer, context,
                             CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, piece.size(), piece.data()));
  enqueueCopy(queue, to, Place(source, extent), extent);
  for (size_t done = piece.size(); done < bytes; done *= 2) {
    Place rest = to;
    rest.offset += done;
    enqueueCopy(queue, rest, to, {std::min(done, bytes - done), 1, 1});
  }
}

} // namespace

void submitCopy(Session &session, const Copy &copy, cudaStream_t stream, bool isBlocking) {
  std::unique_lock lock(session.mutex);
  const Place to(session, copy.to), from(session, copy.from);
  const cudaExtent extent = copy.extent;
  if (!to.buffer && !from.buffer) {
    lock.unlock();
    session.awaitStream(stream);
    for (size_t z = 0; z < extent.depth; ++z)
      for (size_t y = 0; y < extent.height; ++y)
        std::memmove(to.row(y, z), from.row(y, z), extent.width);
    return;
  }

  cl_command_queue queue = session.streams.extend(stream);
  if (to.buffer == from.buffer && to.rowPitch != from.rowPitch && extent.height * extent.depth > 1)
    copyThroughStage(session.context, queue, to, from, extent);
  else if (to.start != from.start) // CUDA lets memory be copied onto itself.
    enqueueCopy(queue, to, from, extent);
  if (!to.isPageable && !from.isPageable && !(isBlocking && (!to.buffer || !from.buffer)))
    return session.streams.start(queue);
  Event done = session.streams.flush(stream);
  lock.unlock();
  session.await({done});
}

void submitFill(Session &session, const Fill &fill, cudaStream_t stream) {
  std::unique_lock lock(session.mutex);
  const Place to(session, fill.to);
  if (!to.buffer) {
    lock.unlock();
    session.awaitStream(stream);
    for (size_t y = 0; y < fill.height; ++y)
      fill.write(to.row(y, 0), fill.widthBytes);
    return;
  }

  cl_command_queue queue = session.streams.extend(stream);
  const size_t denseRows = to.rowPitch == fill.widthBytes ? fill.height : 1;
  // In a buffer of 2 GiB or more, NVIDIA's driver for CUDA 13 loses some fills and faults on
  // others.
  if (to.bufferBytes >= size_t{1} << 31)
    fillByCopying(session.context, queue, to, denseRows * fill.widthBytes, fill);
  else
    fillBytes(queue, to.buffer, to.offset, to.offset + denseRows * fill.widthBytes, fill);
  // OpenCL cannot fill a rectangle, so the rows that are done are doubled.
  for (size_t done = denseRows; done < fill.height; done *= 2) {
    Place rest = to;
    rest.offset += done * to.rowPitch;
    enqueueCopy(queue, rest, to, {fill.widthBytes, std::min(done, fill.height - done), 1});
  }
  session.streams.start(queue);
}

} // namespace weft::runtime::opencl
