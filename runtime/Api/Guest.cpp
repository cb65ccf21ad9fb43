//===- Guest.cpp - The calls of weft/embed.h ------------------------------===//
//
// The host's arrays run on a CPU device of their own, beside the back end that `WEFT_BACKEND`
// chooses, so using them starts no driver. Only OpenCL takes that device's place, and works on
// copies. Each call turns a failure into text and then forgives it.
//
//===----------------------------------------------------------------------===//
#include "Core/Guest.h"

#include "Api/StagedArrays.h"
#include "Compile/Cache.h"
#include "Core/ChildLaunches.h"
#include "Core/Settings.h"
#include "Host/CpuDevice.h"
#include "Nvidia/Driver.h"
#include "weft/embed.h"

using namespace weft::runtime;

namespace {

/// A fault stops every kernel on a CPU device, so launches take turns: otherwise one could be cut
/// short by a fault that another has already reported and cleared.
std::mutex &cpuTurn() {
  static auto *mutex = new std::mutex();
  return *mutex;
}

bool usesOpenCl() { return settings().backend == Settings::Backend::OpenCl; }

/// Where a launch on the host's arrays runs.
Context &hostContext() {
  if (usesOpenCl())
    return Context::at(0);
  static Context *context = guest().hostContext = new Context(hostOrdinal, openWholeCpu());
  return *context;
}

bool isGpu(Context &context) {
  using enum CompileTarget::Product;
  CompileTarget::Product product = context.device.compileTarget().product;
  return product == GpuBinary || product == Cubin;
}

void requireGpus() {
  static const bool hasGpus = isGpu(Context::at(0));
  if (!hasGpus)
    fail(cudaErrorNoDevice, "no GPU back end is running: WEFT_BACKEND names another, or NVIDIA's "
                            "driver or Triton is missing; 'weft devices' says which");
}

void recover(Context &context) {
  context.forgive();
  if (isGpu(context))
    return;
  // What a kernel printed or asserted before its fault must not be left for the next launch.
  apiCall([&] { context.reports.collectAll(); });
  context.forgive();
  context.clearGridBarriers();
}

/// Makes a device current, and afterwards restores the driver's context: other libraries take that
/// for their current GPU.
class DeviceScope {
public:
  explicit DeviceScope(int device) : context(find(device)) {
    if (device == cudaCpuDeviceId)
      turn = std::unique_lock(cpuTurn());
    else if (Context::count() > 1)
      previous = query(driver().cuCtxGetCurrent);
    context.device.activate();
  }
  ~DeviceScope() {
    if (context.isPoisoned())
      recover(context);
    if (previous)
      driver().cuCtxSetCurrent(previous);
  }

  Context &context;

private:
  static Context &find(int device) {
    if (device == cudaCpuDeviceId)
      return hostContext();
    requireGpus();
    return Context::at(device);
  }

  std::unique_lock<std::mutex> turn;
  DriverContext previous = nullptr;
};

/// The host waits for a GPU in ways that the runtime never sees, so a kernel that may have printed
/// or failed an assertion is waited for at once.
void deliverReports(Context &context, cudaStream_t stream, bool onGpu) {
  try {
    if (!onGpu || (context.reports.anyWatched() && !isCapturedByDriver(stream)))
      context.synchronize();
  } catch (const Failure &failure) {
    context.poison(failure.code);
    throw;
  }
}

__weft_outcome describe(cudaError_t code, MessageCapture &capture) {
  thread_local std::string message;
  message = capture.take();
  if (message.empty() || code == cudaErrorLaunchFailure)
    message += cudaGetErrorString(code);
  return {code, message.c_str()};
}

template <typename Body>
__weft_outcome guestCall(Body body) {
  MessageCapture capture;
  // An extension in the same process checks its own launches by this.
  cudaError_t earlier = lastError();
  cudaError_t code = apiCall(body);
  lastError() = earlier;
  return code == cudaSuccess ? __weft_outcome{} : describe(code, capture);
}

/// Python has no `cudaFuncSetAttribute`, and an error code alone would not say what was wrong.
void admit(Kernel &kernel, const Launch &launch) {
  const LaunchLimits &limits = kernel.context.limits;
  auto refuse = [](const std::string &what, uint64_t value, uint64_t limit) {
    fail(cudaErrorInvalidConfiguration,
         what + " is " + std::to_string(value) + ", but the limit is " + std::to_string(limit));
  };
  for (unsigned axis = 0; axis < 3; ++axis) {
    if (axes(launch.grid)[axis] > limits.grid[axis])
      refuse(std::string("grid.") + "xyz"[axis], axes(launch.grid)[axis], limits.grid[axis]);
    if (axes(launch.block)[axis] > limits.block[axis])
      refuse(std::string("block.") + "xyz"[axis], axes(launch.block)[axis], limits.block[axis]);
  }
  uint32_t mostThreads = std::min(limits.blockThreads, kernel.signature.maxThreadsPerBlock);
  if (launch.blockThreads() > mostThreads)
    refuse("the number of threads in the block", launch.blockThreads(), mostThreads);
  if (launch.sharedBytes > kernel.maxDynamicSharedBytes) {
    size_t mostBytes = limits.sharedBytesOptIn - kernel.signature.staticSharedBytes;
    if (launch.sharedBytes > mostBytes)
      refuse("shared_bytes", launch.sharedBytes, mostBytes);
    kernel.maxDynamicSharedBytes = mostBytes;
  }
  kernel.validate(launch);
}

} // namespace

void __cudaGuestStart(const char *python) {
  guest().python = python;
  guest().survivesFindings = true;
}

__weft_outcome __cudaGuestCacheFolder(const char **folder) {
  return guestCall([&] {
    static const auto *path = new std::string(kernelCache().fileOf(""));
    *folder = path->c_str();
  });
}

__weft_outcome __cudaGuestAddModule(const char *image, size_t bytes, void **module) {
  return guestCall([&] {
    std::string problem;
    if (!weft::parseModuleImage({image, bytes}, problem))
      fail(cudaErrorInvalidKernelImage, problem);
    *module = &registry().addModule((new std::string(image, bytes))->data());
  });
}

const void *__cudaGuestAddKernel(void *module, const char *name) {
  const char *stub = (new std::string(name))->c_str();
  registry().add(stub, *static_cast<Module *>(module), stub);
  return stub;
}

__weft_outcome __cudaGuestFindVariable(void *module, const char *name, int device, void **address) {
  return guestCall([&] {
    Module &owner = *static_cast<Module *>(module);
    const weft::DataSymbol *symbol = owner.findSymbol(name);
    require(symbol != nullptr, cudaErrorInvalidSymbol);
    if (usesOpenCl())
      fail(cudaErrorNotSupported, "Python cannot reach the variables of an OpenCL device");
    *address = DeviceScope(device).context.segment(owner).start() + symbol->offsetBytes;
  });
}

__weft_outcome __cudaGuestLaunch(const void *stub, const __weft_guest_launch *request) {
  return guestCall([&] {
    if (request->isSanitized && (request->device != cudaCpuDeviceId || usesOpenCl()))
      fail(cudaErrorInvalidConfiguration,
           "a module with 'sanitize' runs only on the CPU back end, with the host's arrays");
    DeviceScope scope(request->device);
    Launch launch = {request->grid,        request->block,  request->parameters,
                     request->sharedBytes, request->stream, request->cooperative};
    launch.arrays = {request->arrays, request->arrayCount};
    Kernel &kernel = Kernel::find(scope.context, stub);
    admit(kernel, launch);
    StagedArrays copies(scope.context);
    if (usesOpenCl())
      copies.upload(std::exchange(launch.arrays, {}));
    launchWithChildren(kernel, launch);
    deliverReports(scope.context, launch.stream, request->device != cudaCpuDeviceId);
    copies.download();
    if (request->waits)
      scope.context.device.synchronize(launch.stream);
  });
}

__weft_outcome __cudaGuestUseCpu() {
  return guestCall([&] {
    guest().usesHostMemory = true;
    if (Context::at(0).device.compileTarget().name == "cpu")
      return;
    guest().usesHostMemory = false;
    fail(cudaErrorInvalidDevice, "PyTorch has no GPU, so its extensions need the CPU back end, but "
                                 "another is running; set WEFT_BACKEND=cpu");
  });
}

__weft_outcome __cudaGuestUseGpus() {
  return guestCall([&] {
    requireGpus();
    if (Context::count() > 1)
      guest().currentGpu = [] {
        return query(driver().cuCtxGetCurrent) ? query(driver().cuCtxGetDevice) : 0;
      };
  });
}

__weft_outcome __cudaGuestSupervise(cudaError_t (*launch)(void *), void *state,
                                    cudaStream_t stream) {
  MessageCapture capture;
  bool onGpu = !guest().usesHostMemory, isFatal = false;
  cudaError_t code = cudaSuccess;
  cudaError_t delivery = apiCall([&] {
    Context &context = Context::selected();
    auto turn = onGpu ? std::unique_lock<std::mutex>() : std::unique_lock(cpuTurn());
    code = launch(state);
    if (code == cudaSuccess)
      code = apiCall([&] { deliverReports(context, stream, onGpu); });
    isFatal = context.isPoisoned();
    if (isFatal)
      recover(context);
  });
  if (delivery == cudaSuccess && !isFatal)
    return {code, nullptr};
  lastError() = cudaSuccess;
  return describe(isFatal ? code : delivery, capture);
}
