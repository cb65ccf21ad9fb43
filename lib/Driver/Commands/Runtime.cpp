//===- Runtime.cpp - Commands that the runtime library carries out --------===//
//
// The runtime is asked just as a program would ask it, and says for itself why a back end cannot
// start. It chooses its back end once in a process, so each is tried in a child.
//
//===----------------------------------------------------------------------===//

#include "Runtime.h"

#include "weft/Support/Installation.h"
#include "weft/Support/ReportedError.h"

#include "llvm/Support/DynamicLibrary.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/FormatVariadic.h"

#include <cuda_runtime_api.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace llvm;

namespace weft {
namespace {

constexpr const char *backEnds[] = {"triton", "cpu", "opencl", "sass"};

Error openRuntime(sys::DynamicLibrary &runtime) {
  std::string reason;
  runtime =
      sys::DynamicLibrary::getPermanentLibrary(installedPath("lib/libweftrt.so").c_str(), &reason);
  return runtime.isValid() ? Error::success() : createStringError(reason);
}

Error printDevices(const char *backEnd) {
  setenv("WEFT_BACKEND", backEnd, /*replace=*/1);
  sys::DynamicLibrary runtime;
  if (Error error = openRuntime(runtime))
    return error;
  // A program is shown only one of OpenCL's devices.
  if (StringRef(backEnd) == "opencl") {
    auto *print =
        reinterpret_cast<cudaError_t (*)()>(runtime.getAddressOfSymbol("weft_printOpenClDevices"));
    return print() == cudaSuccess ? Error::success() : createStringError("not available");
  }
  auto *getCount = reinterpret_cast<decltype(&cudaGetDeviceCount)>(
      runtime.getAddressOfSymbol("weft_cudaGetDeviceCount"));
  auto *getProperties = reinterpret_cast<decltype(&cudaGetDeviceProperties)>(
      runtime.getAddressOfSymbol("weft_cudaGetDeviceProperties"));

  int count = 0;
  if (getCount(&count) != cudaSuccess)
    return createStringError("not available");
  for (int index = 0; index < count; ++index) {
    cudaDeviceProp device;
    if (getProperties(&device, index) != cudaSuccess)
      return createStringError("not available");
    outs() << formatv("{0}: device {1}: {2}, {3} multiprocessors, {4} MiB\n", backEnd, index,
                      static_cast<const char *>(device.name), device.multiProcessorCount,
                      device.totalGlobalMem >> 20);
  }
  return Error::success();
}

} // namespace

Error listDevices() {
  for (const char *backEnd : backEnds) {
    pid_t child = fork();
    if (child == 0) {
      if (Error error = printDevices(backEnd))
        outs() << backEnd << ": " << toString(std::move(error)) << '\n';
      outs().flush();
      _exit(EXIT_SUCCESS);
    }
    int status = 0;
    if (child < 0 || sys::RetryAfterSignal(-1, waitpid, child, &status, 0) < 0)
      return errorCodeToError(errnoAsErrorCode());
    if (status != 0)
      return createStringError(formatv("the {0} back end crashed as it started", backEnd));
  }
  return Error::success();
}

Error manageCache(bool clearsCode, bool clearsTuning) {
  sys::DynamicLibrary runtime;
  if (Error error = openRuntime(runtime))
    return error;
  auto *manage =
      reinterpret_cast<cudaError_t (*)(bool, bool)>(runtime.getAddressOfSymbol("weft_manageCache"));
  if (manage(clearsCode, clearsTuning) != cudaSuccess)
    return make_error<ReportedError>();
  return Error::success();
}

} // namespace weft
