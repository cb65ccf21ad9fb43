//===- Arenas.cpp - The mapping from CUDA's pointers to OpenCL's buffers --===//
#include "OpenCL/Arenas.h"

#include "Core/Launch.h"

#include <algorithm>
#include <sys/mman.h>

namespace weft::runtime::opencl {
namespace {

constexpr size_t firstArenaBytes = 32 << 20;

char *carve(Arena &arena, size_t bytes) {
  auto gap = std::ranges::find_if(arena.gaps, [&](auto &each) { return each.second >= bytes; });
  if (gap == arena.gaps.end())
    return nullptr;
  auto [start, gapBytes] = *gap;
  arena.gaps.erase(gap);
  if (gapBytes > bytes)
    arena.gaps[start + bytes] = gapBytes - bytes;
  ++arena.allocationCount;
  return start;
}

void giveBack(Arena &arena, char *start, size_t bytes) {
  if (auto next = arena.gaps.extract(start + bytes))
    bytes += next.mapped();
  auto gap = arena.gaps.emplace(start, bytes).first;
  if (gap != arena.gaps.begin() && std::prev(gap)->first + std::prev(gap)->second == start) {
    std::prev(gap)->second += bytes;
    arena.gaps.erase(gap);
  }
  --arena.allocationCount;
}

} // namespace

Arenas::Arenas(cl_context context, cl_command_queue queue, const Hardware &hardware)
    : alignment(std::max(256U, hardware.get<cl_uint>(CL_DEVICE_MEM_BASE_ADDR_ALIGN) / 8)),
      context(context), queue(queue), hardware(hardware) {}

char *Arenas::allocate(Arena::Kind kind, size_t bytes) {
  // An arena starts with a gap, which takes in both misalignment and pointers just below an array.
  const size_t limitBytes = hardware.maxAllocationBytes / alignment * alignment - 2 * alignment;
  if (bytes > limitBytes)
    fail(cudaErrorMemoryAllocation, "cannot allocate " + std::to_string(bytes - 1) +
                                        " bytes: the limit for one allocation on '" +
                                        hardware.name + "' is " + std::to_string(limitBytes - 1) +
                                        " (CL_DEVICE_MAX_MEM_ALLOC_SIZE, less padding)");
  bytes = roundUp(bytes, alignment);
  char *start = nullptr;
  for (auto each = arenas.begin(); !start && each != arenas.end(); ++each)
    if (each->second.kind == kind)
      start = carve(each->second, bytes);
  if (!start) {
    dropEmptyArenas(nullptr);
    Arena *arena = grow(kind, bytes + 2 * alignment);
    if (!arena)
      return nullptr;
    start = carve(*arena, bytes);
  }
  allocatedBytes += bytes;
  return start;
}

void Arenas::release(char *start, size_t bytes) {
  bytes = roundUp(bytes, alignment);
  Arena &arena = std::prev(arenas.upper_bound(start))->second;
  giveBack(arena, start, bytes);
  allocatedBytes -= bytes;
  // One is kept, for a loop that allocates and frees.
  if (arena.allocationCount == 0)
    dropEmptyArenas(&arena);
}

void Arenas::dropEmptyArenas(const Arena *spared) {
  changeCount += std::erase_if(arenas, [&](const auto &each) {
    return each.second.allocationCount == 0 && &each.second != spared;
  });
}

Arena *Arenas::grow(Arena::Kind kind, size_t bytes) {
  size_t heldBytes = 0, heldOfKind = 0;
  for (const auto &[start, arena] : arenas) {
    heldBytes += arena.bytes;
    heldOfKind += arena.kind == kind ? arena.bytes : 0;
  }
  // Drivers may promise more than they have, and fail at some later launch.
  const size_t mostBytes = std::min(hardware.maxAllocationBytes, hardware.memoryBytes - heldBytes);
  if (bytes > mostBytes)
    return nullptr;
  // Doubling keeps the arenas few, since a kernel that follows pointers takes them all. But a
  // driver may pin host memory for all of any other kind, which is slow and scarce.
  const bool isPlain = kind == Arena::Kind::Device && hardware.svm == Hardware::Svm::None;
  const size_t stepBytes = std::max(isPlain ? heldOfKind : heldOfKind / 4, firstArenaBytes);
  for (size_t wanted = std::clamp(stepBytes, bytes, mostBytes);;
       wanted = std::max(wanted / 2, bytes)) {
    Arena arena;
    arena.kind = kind;
    arena.bytes = wanted;
    if (mapAddresses(arena) && createBuffer(arena)) {
      auto *first = reinterpret_cast<char *>(
          roundUp(reinterpret_cast<uintptr_t>(arena.start) + alignment, alignment));
      arena.gaps[first] = arena.bytes - arena.offsetOf(first);
      ++changeCount;
      const void *start = arena.start;
      return &arenas.emplace(start, std::move(arena)).first->second;
    }
    if (wanted == bytes)
      return nullptr;
  }
}

bool Arenas::mapAddresses(Arena &arena) {
  if (arena.kind == Arena::Kind::Mirrored) {
    // Mapping such a buffer is how OpenCL gives out pinned memory.
    Buffer pinned(
        cl().clCreateBuffer(context, CL_MEM_ALLOC_HOST_PTR, arena.bytes, nullptr, nullptr));
    void *start = pinned
                      ? cl().clEnqueueMapBuffer(queue, pinned, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE,
                                                0, arena.bytes, 0, nullptr, nullptr, nullptr)
                      : nullptr;
    if (!start)
      return false;
    arena.addresses = {start, [this, pinned](void *mapped) {
                         Event done;
                         cl().clEnqueueUnmapMemObject(queue, pinned, mapped, 0, nullptr,
                                                      done.address());
                         cl().clWaitForEvents(1, done.address());
                       }};
  } else if (hardware.svm != Hardware::Svm::None) {
    cl_svm_mem_flags grain = arena.kind == Arena::Kind::Shared ? CL_MEM_SVM_FINE_GRAIN_BUFFER : 0;
    void *start = cl().clSVMAlloc(context, CL_MEM_READ_WRITE | grain, arena.bytes, 0);
    if (!start)
      return false;
    arena.addresses = {start, [this](void *shared) { cl().clSVMFree(context, shared); }};
  } else {
    // The margins keep other arenas from being the nearest to a pointer that strays from this one.
    const size_t marginBytes = roundUp(arena.bytes, 4096), totalBytes = 3 * marginBytes;
    void *reserved =
        mmap(nullptr, totalBytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (reserved == MAP_FAILED)
      return false;
    arena.addresses = {static_cast<char *>(reserved) + marginBytes,
                       [=](void *) { munmap(reserved, totalBytes); }};
  }
  arena.start = static_cast<char *>(arena.addresses.get());
  return true;
}

bool Arenas::createBuffer(Arena &arena) {
  bool isView = arena.kind != Arena::Kind::Mirrored && hardware.svm != Hardware::Svm::None;
  arena.buffer = Buffer(cl().clCreateBuffer(context, isView ? CL_MEM_USE_HOST_PTR : 0, arena.bytes,
                                            isView ? arena.start : nullptr, nullptr));
  // A driver finds the memory at the first use.
  const char zero = 0;
  return arena.buffer && cl().clEnqueueWriteBuffer(queue, arena.buffer, CL_TRUE, 0, sizeof zero,
                                                   &zero, 0, nullptr, nullptr) == CL_SUCCESS;
}

const Arena *Arenas::containing(const void *pointer) const {
  auto above = arenas.upper_bound(pointer);
  if (above == arenas.begin())
    return nullptr;
  const Arena &arena = std::prev(above)->second;
  return arena.offsetOf(pointer) < arena.bytes ? &arena : nullptr;
}

const Arena *Arenas::nearest(const void *pointer) const {
  if (const Arena *arena = containing(pointer))
    return arena;
  for (const auto &[start, arena] : arenas)
    if (arena.offsetOf(pointer) + arena.bytes < 3 * arena.bytes)
      return &arena;
  return nullptr;
}

} // namespace weft::runtime::opencl
