//===- Mirrors.cpp - Host memory that kernels use, on a device that cannot share it ===//
#include "OpenCL/Mirrors.h"

#include <algorithm>

namespace weft::runtime::opencl {
namespace {

/// Memory is compared in pages, and read from the device in pieces that stay in the cache.
constexpr size_t pageBytes = 4096, pieceBytes = 4 << 20;

/// Writes no other byte of `host`, since another thread may be using it.
void copyChanges(char *host, const char *device, const char *twin, size_t bytes) {
  char unused = 0;
  for (size_t index = 0; index < bytes; ++index)
    *(device[index] != twin[index] ? host + index : &unused) = device[index];
}

} // namespace

void Mirrors::add(char *onHost, char *onDevice, size_t bytes) {
  byDevice[onDevice] = &(byHost[onHost] = {onHost, onDevice, bytes, {}});
  unsharedCount += onHost == onDevice;
}

char *Mirrors::remove(const void *onHost) {
  char *onDevice = byHost.extract(onHost).mapped().onDevice;
  byDevice.erase(onDevice);
  unsharedCount -= onHost == onDevice;
  return onDevice;
}

Mirrors::Mirror *Mirrors::findOnHost(const void *pointer) {
  auto below = byHost.lower_bound(pointer);
  if (below == byHost.end())
    return nullptr;
  Mirror &mirror = below->second;
  return pointer < mirror.onHost + mirror.bytes ? &mirror : nullptr;
}

Mirrors::Mirror *Mirrors::findOnDevice(const void *pointer) {
  auto below = byDevice.lower_bound(pointer);
  if (below == byDevice.end())
    return nullptr;
  Mirror *mirror = below->second;
  return pointer <= mirror->onDevice + mirror->bytes ? mirror : nullptr;
}

void Mirrors::lend(const void *pointer) {
  if (Mirror *mirror = findOnDevice(pointer))
    return lend(*mirror);
  if (findOnHost(pointer))
    fail(cudaErrorInvalidDevicePointer,
         "a kernel cannot use the host's address of registered memory on OpenCL; pass the one that "
         "cudaHostGetDevicePointer gives");
  // It lies between allocations, so nothing says which one the kernel will index.
  if (const Arena *arena = arenas.containing(pointer);
      arena && arena->kind == Arena::Kind::Mirrored)
    lendAll();
}

void Mirrors::lendAll() {
  for (auto &[start, mirror] : byHost)
    lend(mirror);
}

void Mirrors::lend(Mirror &mirror) {
  if (std::exchange(hostIsBusy, false))
    streams.await(streams.allEnds());
  if (mirror.twin.empty() || std::memcmp(mirror.onHost, mirror.twin.data(), mirror.bytes) != 0) {
    if (mirror.isLent) {
      streams.await(streams.allEnds());
      takeBack(mirror);
    }
    mirror.twin.assign(mirror.onHost, mirror.onHost + mirror.bytes);
    const Arena &arena = *arenas.containing(mirror.onDevice);
    expect(cl().clEnqueueWriteBuffer(streams.ownQueue, arena.buffer, CL_TRUE,
                                     arena.offsetOf(mirror.onDevice), mirror.bytes,
                                     mirror.twin.data(), 0, nullptr, nullptr),
           "copy host memory to the device");
  }
  if (!std::exchange(mirror.isLent, true))
    lent.push_back(&mirror);
}

void Mirrors::takeBack(Mirror &mirror) {
  const Arena &arena = *arenas.containing(mirror.onDevice);
  std::vector<char> piece(std::min(pieceBytes, mirror.bytes));
  for (size_t start = 0; start < mirror.bytes; start += pieceBytes) {
    const size_t count = std::min(pieceBytes, mirror.bytes - start);
    expect(cl().clEnqueueReadBuffer(streams.ownQueue, arena.buffer, CL_TRUE,
                                    arena.offsetOf(mirror.onDevice) + start, count, piece.data(), 0,
                                    nullptr, nullptr),
           "copy host memory back from the device");
    for (size_t page = 0; page < count; page += pageBytes) {
      const size_t bytes = std::min(pageBytes, count - page);
      char *twin = &mirror.twin[start + page];
      if (std::memcmp(&piece[page], twin, bytes) == 0)
        continue;
      copyChanges(mirror.onHost + start + page, &piece[page], twin, bytes);
      std::memcpy(twin, &piece[page], bytes);
    }
  }
}

void Mirrors::reclaim() {
  if (lent.empty())
    return;
  std::vector<Mirror *> returning = std::exchange(lent, {});
  for (Mirror *mirror : returning)
    mirror->isLent = false;
  streams.await(streams.allEnds());
  for (Mirror *mirror : returning)
    takeBack(*mirror);
}

char *Mirrors::useOnHost(const char *pointer) {
  Mirror *onHost = findOnHost(pointer);
  Mirror *mirror = onHost ? onHost : findOnDevice(pointer);
  if (!mirror)
    return nullptr;
  if (mirror->isLent)
    reclaim();
  hostIsBusy = true;
  return mirror->onHost + (pointer - (onHost ? mirror->onHost : mirror->onDevice));
}

void Mirrors::useAllOnHost() {
  reclaim();
  hostIsBusy = true;
}

} // namespace weft::runtime::opencl
