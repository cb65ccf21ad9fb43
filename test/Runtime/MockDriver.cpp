//===- MockDriver.cpp - A stand-in for NVIDIA's driver --------------------===//
//
// Like the real one, it refuses work from a thread that has no context, and a launch that has not
// asked for its shared memory.
//
//===----------------------------------------------------------------------===//
#include "MockDriver.h"

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>

namespace weft::runtime::mock {

#define WEFT_DRIVER_FUNCTION(name, suffix, ...) cudaError_t name(__VA_ARGS__) __asm__(#name suffix);
#include "Nvidia/DriverFunctions.def"

namespace {

thread_local DriverContext currentContext = nullptr;

cudaError_t inContext() { return currentContext ? cudaSuccess : cudaErrorDeviceUninitialized; }

template <typename T>
cudaError_t answer(T *result, std::type_identity_t<T> value) {
  *result = value;
  return cudaSuccess;
}

template <typename Handle>
cudaError_t newHandle(Handle *handle) {
  static uintptr_t last = 0;
  *handle = reinterpret_cast<Handle>(last += 16);
  return inContext();
}

cudaError_t record(RecordedLaunch launch, void **arguments) {
  if (launch.sharedBytes > static_cast<unsigned>(state().maxDynamicSharedBytes))
    return cudaErrorInvalidValue;
  for (size_t index = 0; index < state().argumentCount; ++index)
    launch.arguments.push_back(*static_cast<uint64_t *>(arguments[index]));
  if (std::getenv("MOCK_DRIVER_LOG"))
    std::fprintf(stderr, "mock: launch on GPU %zu with %u threads\n",
                 reinterpret_cast<size_t>(currentContext) - 1, launch.block[0]);
  state().launches.push_back(std::move(launch));
  return inContext();
}

} // namespace

State &state() {
  static auto *instance = new State();
  return *instance;
}

cudaError_t cuInit(unsigned) {
  return std::getenv("MOCK_DRIVER_NO_GPU") ? cudaErrorNoDevice : cudaSuccess;
}
cudaError_t cuDeviceGetCount(int *count) { return answer(count, 2); }
cudaError_t cuDeviceGet(int *device, int ordinal) { return answer(device, ordinal); }
cudaError_t cuDeviceGetName(char *name, int bytes, int) {
  std::snprintf(name, bytes, "Mock GPU");
  return cudaSuccess;
}

cudaError_t cuDeviceGetAttribute(int *value, int attribute, int) {
  static const std::map<int, int> values = {
      {cudaDevAttrComputeCapabilityMajor, 9},
      {cudaDevAttrMultiProcessorCount, multiprocessors},
      {cudaDevAttrMaxThreadsPerBlock, 1024},
      {cudaDevAttrMaxBlockDimX, 1024},
      {cudaDevAttrMaxBlockDimY, 1024},
      {cudaDevAttrMaxBlockDimZ, 64},
      {cudaDevAttrMaxGridDimX, INT_MAX},
      {cudaDevAttrMaxGridDimY, 65535},
      {cudaDevAttrMaxGridDimZ, 65535},
      {cudaDevAttrMaxSharedMemoryPerBlock, 48 << 10},
      {cudaDevAttrMaxSharedMemoryPerBlockOptin, optInSharedBytes}};
  return answer(value, values.contains(attribute) ? values.at(attribute) : 0);
}

cudaError_t cuDevicePrimaryCtxRetain(DriverContext *context, int device) {
  return answer(context, reinterpret_cast<DriverContext>(uintptr_t{1} + device));
}
cudaError_t cuCtxGetCurrent(DriverContext *context) { return answer(context, currentContext); }
cudaError_t cuCtxGetDevice(int *device) {
  return answer(device, static_cast<int>(reinterpret_cast<uintptr_t>(currentContext)) - 1);
}
cudaError_t cuCtxSetCurrent(DriverContext context) { return answer(&currentContext, context); }
cudaError_t cuCtxSynchronize() { return inContext(); }

cudaError_t cuMemAlloc(void **pointer, size_t bytes) {
  state().allocationSizes.push_back(bytes);
  *pointer = std::aligned_alloc(256, (bytes + 255) / 256 * 256);
  return inContext();
}
cudaError_t cuMemFree(void *pointer) {
  std::free(pointer);
  return inContext();
}
cudaError_t cuMemAllocAsync(void **pointer, size_t bytes, cudaStream_t) {
  *pointer = state().pooled.emplace_back(std::malloc(bytes));
  return inContext();
}
cudaError_t cuMemFreeAsync(void *pointer, cudaStream_t) {
  std::erase(state().pooled, pointer);
  return cuMemFree(pointer);
}
cudaError_t cuMemcpy(void *to, const void *from, size_t bytes) {
  std::memcpy(to, from, bytes);
  return inContext();
}
cudaError_t cuMemcpyAsync(void *to, const void *from, size_t bytes, cudaStream_t) {
  return cuMemcpy(to, from, bytes);
}
cudaError_t cuMemcpy3D(const DriverCopy *copy) { return answer(&state().lastCopy, *copy); }
cudaError_t cuMemsetD8Async(void *to, uint8_t value, size_t bytes, cudaStream_t) {
  std::memset(to, value, bytes);
  return inContext();
}

cudaError_t cuStreamCreateWithPriority(cudaStream_t *stream, unsigned, int) {
  return newHandle(stream);
}
cudaError_t cuStreamDestroy(cudaStream_t) { return inContext(); }
cudaError_t cuStreamQuery(cudaStream_t) { return cudaErrorNotReady; }
cudaError_t cuStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus *status) {
  bool isCaptured = stream && stream == state().capturedStream;
  return answer(status, isCaptured ? cudaStreamCaptureStatusActive : cudaStreamCaptureStatusNone);
}
cudaError_t cuStreamSynchronize(cudaStream_t stream) {
  state().synchronizedStreams.push_back(stream);
  return inContext();
}

cudaError_t cuModuleLoadData(DriverModule *module, const void *code) {
  return std::memcmp(code, "\177ELF", 4) == 0 ? newHandle(module) : cudaErrorInvalidKernelImage;
}
cudaError_t cuModuleGetFunction(DriverFunction *function, DriverModule, const char *) {
  return newHandle(function);
}
cudaError_t cuFuncGetAttribute(int *value, FunctionAttribute, DriverFunction) {
  return answer(value, 0);
}
cudaError_t cuFuncSetAttribute(DriverFunction, FunctionAttribute attribute, int value) {
  if (attribute != FunctionAttribute::MaxDynamicSharedBytes || value > optInSharedBytes)
    return cudaErrorInvalidValue;
  return answer(&state().maxDynamicSharedBytes, value);
}
cudaError_t cuOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, DriverFunction, int, size_t) {
  return answer(blocks, blocksPerMultiprocessor);
}

cudaError_t cuLaunchKernel(DriverFunction, unsigned x, unsigned y, unsigned z, unsigned width,
                           unsigned height, unsigned depth, unsigned sharedBytes,
                           cudaStream_t stream, void **arguments, void **) {
  return record({{x, y, z}, {width, height, depth}, sharedBytes, stream, false, {}}, arguments);
}
cudaError_t cuLaunchCooperativeKernel(DriverFunction, unsigned x, unsigned y, unsigned z,
                                      unsigned width, unsigned height, unsigned depth,
                                      unsigned sharedBytes, cudaStream_t stream, void **arguments) {
  return record({{x, y, z}, {width, height, depth}, sharedBytes, stream, true, {}}, arguments);
}

} // namespace weft::runtime::mock
