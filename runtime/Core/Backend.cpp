//===- Backend.cpp - Choosing and starting the back end -------------------===//
//
// The choice is made once. A back end that the user named either starts or fails every call.
//
//===----------------------------------------------------------------------===//
#include "Compile/TritonWorker.h"
#include "Core/Context.h"
#include "Core/Guest.h"
#include "Core/Sanitizing.h"
#include "Core/Settings.h"
#include "Cpu/Precompiled.h"
#include "Host/CpuDevice.h"
#include "Nvidia/NvidiaDevice.h"
#include "OpenCL/OpenClDevice.h"

namespace weft::runtime {
namespace {

Devices openDevices() {
  if (isSanitizing() && settings().backend != Settings::Backend::Automatic &&
      settings().backend != Settings::Backend::Cpu)
    fail(cudaErrorInitializationError,
         "a program built with --sanitize runs on the CPU, but WEFT_BACKEND is '" +
             environmentVariable("WEFT_BACKEND") + "'");
  if (settings().backend == Settings::Backend::Cpu || isSanitizing())
    return openCpuDevices();
  if (settings().backend == Settings::Backend::OpenCl)
    return openOpenClDevices();
  if (settings().backend == Settings::Backend::Sass)
    return openNvidiaDevices(CompileTarget::Product::Cubin);
  if (settings().backend == Settings::Backend::Automatic && hasPrecompiledKernels())
    return openCpuDevices();
  bool named = settings().backend == Settings::Backend::Triton;
  if (!named && guest().usesHostMemory)
    return openCpuDevices();
  Devices gpus;
  try {
    gpus = openNvidiaDevices();
    tritonWorker().version();
    return gpus;
  } catch (const Failure &failure) {
    if (named)
      throw;
    if (!gpus.empty())
      report("warning: running on the CPU, because " + failure.message);
    else if (settings().log)
      report("running on the CPU, because " + failure.message);
    return openCpuDevices();
  }
}

struct Backend {
  Backend();

  std::vector<std::unique_ptr<Context>> contexts;
  cudaError_t startError = cudaSuccess;
};

std::atomic<const Backend *> startedBackend = nullptr;
thread_local int selectedOrdinal = 0;

Backend::Backend() {
  try {
    for (std::unique_ptr<Device> &device : openDevices())
      if (contexts.size() < maxDevices)
        contexts.push_back(std::make_unique<Context>(contexts.size(), std::move(device)));
    startedBackend = this;
  } catch (...) {
    startError = recordFailure();
  }
}

const std::vector<std::unique_ptr<Context>> &contexts() {
  const Backend &backend = immortal<Backend>();
  check(backend.startError);
  return backend.contexts;
}

} // namespace

int Context::count() { return static_cast<int>(contexts().size()); }

Context &Context::at(int ordinal) {
  if (ordinal == cudaCpuDeviceId && guest().usesHostMemory)
    ordinal = 0;
  require(ordinal >= 0 && ordinal < count(), cudaErrorInvalidDevice);
  return *contexts()[ordinal];
}

Context &Context::selected() {
  int (*currentGpu)() = guest().currentGpu;
  return currentGpu ? at(currentGpu()) : *contexts()[selectedOrdinal];
}

Context &Context::current() {
  Context &context = selected();
  context.checkHealth();
  context.device.activate();
  return context;
}

void Context::select(int ordinal) {
  at(ordinal).device.activate();
  selectedOrdinal = at(ordinal).ordinal;
}

std::span<const std::unique_ptr<Context>> Context::started() {
  const Backend *backend = startedBackend.load();
  if (!backend)
    return {};
  return backend->contexts;
}

} // namespace weft::runtime
