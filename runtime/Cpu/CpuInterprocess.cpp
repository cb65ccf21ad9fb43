//===- CpuInterprocess.cpp - Sharing the CPU's memory with other processes ===//
//
// An allocation's pages move, at the same address, into a file in memory, which the user's other
// processes open through /proc. Work has finished when its call returns, so an event shares
// nothing.
//
//===----------------------------------------------------------------------===//
#include "Cpu/CpuInterprocess.h"

#include "Core/Error.h"
#include "Cpu/Pages.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

namespace weft::runtime {
namespace {

struct SharedFile {
  int process, descriptor;
  /// Tells the file from a later one with the same descriptor.
  uint64_t inode;
  size_t offsetBytes, sizeBytes;
};
static_assert(sizeof(SharedFile) <= CUDA_IPC_HANDLE_SIZE);

std::span<char> pagesAround(std::span<char> memory) {
  size_t leadBytes = reinterpret_cast<uintptr_t>(memory.data()) % getpagesize();
  return {memory.data() - leadBytes, roundUp(leadBytes + memory.size(), getpagesize())};
}

uint64_t inodeOf(int descriptor) {
  struct stat status = {};
  return fstat(descriptor, &status) == 0 ? status.st_ino : 0;
}

int moveToFile(std::span<char> pages) {
  int descriptor = memfd_create("weft", MFD_CLOEXEC);
  void *copy = ftruncate(descriptor, static_cast<off_t>(pages.size())) == 0
                   ? mmap(nullptr, pages.size(), PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0)
                   : MAP_FAILED;
  if (copy == MAP_FAILED) {
    close(descriptor);
    fail(cudaErrorMemoryAllocation);
  }
  std::memcpy(copy, pages.data(), pages.size());
  require(mremap(copy, pages.size(), pages.size(), MREMAP_MAYMOVE | MREMAP_FIXED, pages.data()) !=
              MAP_FAILED,
          cudaErrorMapBufferObjectFailed);
  return descriptor;
}

} // namespace

cudaIpcMemHandle_t CpuInterprocess::share(std::span<char> memory) {
  if (!hasOwnPages(memory.size()))
    fail(cudaErrorNotSupported, "on a CPU, only allocations of 2 MiB or more can be shared");
  std::span<char> pages = pagesAround(memory);
  std::lock_guard lock(mutex);
  if (!descriptors.contains(memory.data()))
    descriptors.emplace(memory.data(), moveToFile(pages));
  int descriptor = descriptors[memory.data()];
  SharedFile file = {getpid(), descriptor, inodeOf(descriptor),
                     static_cast<size_t>(memory.data() - pages.data()), memory.size()};
  cudaIpcMemHandle_t handle = {};
  std::memcpy(&handle, &file, sizeof file);
  return handle;
}

std::span<char> CpuInterprocess::open(const cudaIpcMemHandle_t &handle) {
  SharedFile file = {};
  std::memcpy(&file, &handle, sizeof file);
  std::string path =
      "/proc/" + std::to_string(file.process) + "/fd/" + std::to_string(file.descriptor);
  int descriptor = ::open(path.c_str(), O_RDWR | O_CLOEXEC);
  require(descriptor >= 0, cudaErrorInvalidResourceHandle);
  void *pages = inodeOf(descriptor) == file.inode
                    ? mmap(nullptr, file.offsetBytes + file.sizeBytes, PROT_READ | PROT_WRITE,
                           MAP_SHARED, descriptor, 0)
                    : MAP_FAILED;
  ::close(descriptor);
  require(pages != MAP_FAILED, cudaErrorInvalidResourceHandle);
  return {static_cast<char *>(pages) + file.offsetBytes, file.sizeBytes};
}

void CpuInterprocess::close(std::span<char> memory) {
  std::span<char> pages = pagesAround(memory);
  munmap(pages.data(), pages.size());
}

cudaIpcEventHandle_t CpuInterprocess::share(cudaEvent_t event) {
  device.synchronize(event);
  return {};
}

cudaEvent_t CpuInterprocess::open(const cudaIpcEventHandle_t &) {
  return device.createEvent(cudaEventDisableTiming | cudaEventInterprocess);
}

void CpuInterprocess::withdraw(const void *start) {
  std::lock_guard lock(mutex);
  if (auto entry = descriptors.extract(start))
    ::close(entry.mapped());
}

} // namespace weft::runtime
