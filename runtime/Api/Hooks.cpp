//===- Hooks.cpp - What Clang's generated host code calls -----------------===//
#include "Core/Context.h"
#include "Cpu/Precompiled.h"
#include "weft/launch_hooks.h"

#include <unistd.h>

using namespace weft::runtime;

namespace {

/// Clang wraps the device code that it embeds in this.
struct FatBinaryWrapper {
  uint32_t magic, version;
  const void *image;
  /// Clang leaves it null, and `weftcc --target` sets it.
  const weft::PrecompiledKernels *precompiled;
};

/// The `<<<...>>>` of a launch waits here while its arguments, which may launch too, are evaluated.
struct PendingLaunches {
  struct Configuration {
    dim3 grid, block;
    size_t sharedBytes = 0;
    cudaStream_t stream = nullptr;
  };

  std::array<Configuration, 16> stack;
  size_t depth = 0;
};
constinit thread_local PendingLaunches pending;

/// The main thread's own objects are destroyed before any of `atexit`'s functions run, however late
/// a driver has added those.
struct ExitNotice {
  ~ExitNotice() {
    if (isUsableInThisProcess())
      for (const std::unique_ptr<Context> &context : Context::started())
        context->device.prepareForExit();
  }
};

Module &moduleOf(void **handle) { return *reinterpret_cast<Module *>(handle); }

} // namespace

void **__cudaAddModule(const void *wrapper) {
  if (gettid() == getpid())
    thread_local ExitNotice notice;
  const auto &fields = *static_cast<const FatBinaryWrapper *>(wrapper);
  Module &module = registry().addModule(fields.image);
  if (fields.precompiled)
    requireProcessorFor(*fields.precompiled);
  module.precompiled = fields.precompiled;
  return reinterpret_cast<void **>(&module);
}

void __cudaAddKernel(void **module, const void *stub, const char *name) {
  registry().add(stub, moduleOf(module), name);
}

void __cudaAddVariable(void **module, const void *shadow, const char *name) {
  registry().add(shadow, moduleOf(module), name);
}

void __cudaRemoveModule(void **module) {
  if (!isUsableInThisProcess())
    return;
  registry().remove(moduleOf(module));
  // The program is probably exiting, and what its kernels have printed would be lost.
  for (const std::unique_ptr<Context> &context : Context::started())
    if (context->reports.anyWatched())
      apiCall([&] {
        context->device.activate();
        context->reports.collectAll();
      });
}

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t sharedBytes, void *stream) {
  return apiCall([&] {
    if (pending.depth == pending.stack.size())
      fail(cudaErrorLaunchMaxDepthExceeded, "launches are nested more than " +
                                                std::to_string(pending.depth) +
                                                " deep in each other's arguments");
    pending.stack[pending.depth++] = {grid, block, sharedBytes, static_cast<cudaStream_t>(stream)};
  });
}

void __cudaTakeCallConfiguration(dim3 *grid, dim3 *block, size_t *sharedBytes,
                                 cudaStream_t *stream) {
  // A kernel that is called with no configuration gets an empty grid, which its launch rejects.
  auto taken =
      pending.depth ? pending.stack[--pending.depth] : PendingLaunches::Configuration{0, 0};
  *grid = taken.grid;
  *block = taken.block;
  *sharedBytes = taken.sharedBytes;
  *stream = taken.stream;
}
