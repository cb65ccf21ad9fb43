//===- TritonKernels.cpp - The calls of Python's `weft.triton_cpu` --------===//
//
// That package compiles Triton IR itself, so its kernels have no module and no manifest. It borrows
// the kernel cache and a thread pool. These calls are private, and change with the package.
//
//===----------------------------------------------------------------------===//
#include "Compile/Cache.h"
#include "Compile/Digest.h"
#include "Compile/Files.h"
#include "Core/Error.h"
#include "Core/Settings.h"
#include "Cpu/Faults.h"
#include "Cpu/KernelLibrary.h"
#include "Cpu/Pages.h"
#include "Cpu/Processor.h"
#include "Cpu/ThreadPool.h"
#include "weft/Format/CpuKernel.h"
#include "weft/linkage.h"

#include <pthread.h>

using namespace weft;
using namespace weft::runtime;

namespace {

std::string nameEntry(const char *key) {
  static const std::string processor = processorIdentity();
  return digestOf({"weft triton 1", fileStamp(installedFile("bin/weft")), processor, key}) +
         ".kernel";
}

ThreadPool &pool() {
  static ThreadPool *const threads = [] {
    // The old pool's threads are not in a forked child, so it cannot be destroyed.
    pthread_atfork(nullptr, nullptr, [] { std::construct_at(&pool(), pool().size()); });
    return new ThreadPool(settings().threads);
  }();
  return *threads;
}

} // namespace

__WEFT_FUNCTION(cudaError_t, countTritonThreads, unsigned *threads);
/// `bytes` is null if the key has no entry, and otherwise lasts until this thread's next call.
__WEFT_FUNCTION(cudaError_t, findTritonEntry, const char *key, const char **bytes, size_t *size);
__WEFT_FUNCTION(cudaError_t, storeTritonEntry, const char *key, const char *bytes, size_t size);
/// `code` is the entry of `key`. The kernel is never unloaded.
__WEFT_FUNCTION(cudaError_t, loadTritonKernel, const char *key, const char *code, size_t size,
                const void **kernel);
/// Returns when every program has ended. A fault does not affect later launches.
__WEFT_FUNCTION(cudaError_t, runTritonKernel, const void *kernel, const uint64_t *arguments,
                const uint32_t *grid);

cudaError_t countTritonThreads(unsigned *threads) {
  return apiCall([&] { *threads = pool().size(); });
}

cudaError_t findTritonEntry(const char *key, const char **bytes, size_t *size) {
  return apiCall([&] {
    thread_local std::optional<Sections> entry;
    entry = kernelCache().find(nameEntry(key));
    *bytes = entry ? entry->at(0).data() : nullptr;
    *size = entry ? entry->at(0).size() : 0;
  });
}

cudaError_t storeTritonEntry(const char *key, const char *bytes, size_t size) {
  return apiCall([&] { kernelCache().store(nameEntry(key), {std::string(bytes, size)}); });
}

cudaError_t loadTritonKernel(const char *key, const char *code, size_t size, const void **kernel) {
  return apiCall([&] {
    CompiledKernel compiled;
    compiled.code.assign(code, size);
    compiled.file = kernelCache().fileOf(nameEntry(key));
    *kernel = new CpuCode(findCpuCode(openKernelLibrary(compiled)));
  });
}

cudaError_t runTritonKernel(const void *kernel, const uint64_t *arguments, const uint32_t *grid) {
  const auto &code = *static_cast<const CpuCode *>(kernel);
  std::atomic<cudaError_t> fault = cudaSuccess;
  pool().run(uint64_t{grid[0]} * grid[1] * grid[2], [&](uint64_t begin, uint64_t end) {
    if (fault.load(std::memory_order_relaxed) != cudaSuccess)
      return;
    char *workspace = threadBuffer(std::max<uint64_t>(code.workspaceBytes, 1));
    if (!workspace)
      fault = cudaErrorMemoryAllocation;
    else if (!runCatchingFaults([&] { code.entry(arguments, grid, begin, end, workspace); }))
      fault = cudaErrorIllegalAddress;
  });
  return fault;
}
