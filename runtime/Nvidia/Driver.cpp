//===- Driver.cpp - NVIDIA's driver, opened at run time -------------------===//
#include "Nvidia/Driver.h"

#include "Core/Immortal.h"
#include "Core/Settings.h"

#include <dlfcn.h>

namespace weft::runtime {
namespace {

[[noreturn]] void refuse(cudaError_t code, const std::string &problem) {
  fail(code, (settings().backend == Settings::Backend::Sass ? "the SASS" : "the Triton") +
                 std::string(" back end needs an NVIDIA GPU and its driver, but ") + problem +
                 "\n  install the driver for CUDA 12 or later (`nvidia-smi` should list a GPU), or "
                 "set WEFT_BACKEND=cpu");
}

void *findFunction(void *library, const char *symbol) {
  void *function = dlsym(library, symbol);
  if (!function)
    refuse(cudaErrorInsufficientDriver, std::string("the driver has no ") + symbol);
  return function;
}

} // namespace

Driver::Driver() {
  void *library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
  if (!library)
    refuse(cudaErrorInsufficientDriver, std::string("the driver cannot be loaded: ") + dlerror());
#define WEFT_DRIVER_FUNCTION(name, suffix, ...)                                                    \
  name = reinterpret_cast<decltype(name)>(findFunction(library, #name suffix));
#include "Nvidia/DriverFunctions.def"

  cudaError_t result = cuInit(0);
  if (result == cudaSuccess && query(cuDeviceGetCount) == 0)
    result = cudaErrorNoDevice;
  if (result != cudaSuccess)
    refuse(result, std::string("the driver says: ") + cudaGetErrorString(result));
}

const Driver &driver() { return immortal<Driver>(); }

bool isCapturedByDriver(cudaStream_t stream) {
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  check(driver().cuStreamIsCapturing(stream, &status));
  return status != cudaStreamCaptureStatusNone;
}

} // namespace weft::runtime
